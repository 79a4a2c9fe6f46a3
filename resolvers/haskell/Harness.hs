{-# LANGUAGE OverloadedStrings #-}
{-# OPTIONS_GHC -O0 #-}

-- | Reads a case's arguments, and writes what the student's function returns.
module Harness where

import Control.Exception (Exception, evaluate, handle, throw)
import Data.Bits (popCount)
import Data.ByteString.Builder
import qualified Data.ByteString.Char8 as Bytes
import Data.Char (chr, digitToInt, ord)
import Data.IORef
import Data.List (intersperse)
import qualified Data.Map as Map
import Data.Maybe (fromJust)
import qualified Data.Text as Text
import Data.Text.Encoding (decodeUtf8)
import System.IO.Unsafe (unsafePerformIO)
import System.Mem.StableName (makeStableName)

-- | It takes its words from those that are left.
type Reader a = IORef [Bytes.ByteString] -> IO a

type Writer a = a -> Builder

readInput :: IO (IORef [Bytes.ByteString])
readInput = Bytes.getContents >>= newIORef . Bytes.lines

word :: (Bytes.ByteString -> a) -> Reader a
word parse input = do
  first : rest <- readIORef input
  writeIORef input rest
  evaluate (parse first)

readInt, readLong :: Reader Int
readInt = word (fst . fromJust . Bytes.readInt)
readLong = readInt

readEntry :: Reader (Maybe Int)
readEntry = word (\text -> Bytes.readInt text >>= \(!value, _) -> Just value)

readFloat :: Reader Double
readFloat = word (read . Bytes.unpack)

readBool :: Reader Bool
readBool = word (== "1")

readString :: Reader String
readString = word (Text.unpack . decodeUtf8 . bytes)
  where
    bytes hex = fst (Bytes.unfoldrN (Bytes.length hex `div` 2) (byte hex) 1)
    byte hex !at = Just (chr (16 * digitToInt (Bytes.index hex at) + digitToInt (Bytes.index hex (at + 1))), at + 2)

readChar :: Reader Char
readChar = fmap head . readString

readArray :: Reader a -> Reader [a]
readArray item input = readInt input >>= go []
  where
    go items 0 = pure (reverse items)
    go items left = item input >>= \each -> go (each : items) (left - 1)

readMap :: Reader a -> Reader (Map.Map String a)
readMap item = fmap Map.fromList . readArray (\input -> (,) <$> readString input <*> item input)

writeInt, writeLong :: Writer Int
writeInt = intDec
writeLong = intDec

writeEntry :: Writer (Maybe Int)
writeEntry = maybe "null" intDec

writeFloat :: Writer Double
writeFloat = string7 . show

writeBool :: Writer Bool
writeBool truth = if truth then "true" else "false"

writeString :: Writer String
writeString text = "\"" <> foldMap escape text <> "\""
  where
    escape each
      | each < ' ' || each == '"' || each == '\\' = "\\u" <> word16HexFixed (fromIntegral (ord each))
      | otherwise = charUtf8 each

writeChar :: Writer Char
writeChar each = writeString [each]

commas :: Writer a -> Writer [a]
commas item = mconcat . intersperse (char7 ',') . map item

writeArray :: Writer a -> Writer [a]
writeArray item items = "[" <> commas item items <> "]"

writeMap :: Writer a -> Writer (Map.Map String a)
writeMap item entries = "{" <> commas (\(key, value) -> writeString key <> ":" <> item value) (Map.toList entries) <> "}"

-- | What was returned has no JSON.
newtype Mistake = Mistake String deriving (Show)

instance Exception Mistake

-- | Brent's method, along each path: a cycle comes back to the marked node before the next is marked.
-- A node with two parents is no cycle.
withoutCycles :: String -> (node -> [node]) -> node -> node
withoutCycles name children root = visit [(child, 1 :: Int, root) | child <- children root]
  where
    visit [] = root
    visit ((!node, !depth, !marked) : (!pending))
      | unsafePerformIO ((==) <$> makeStableName node <*> makeStableName marked) = throw (Mistake name)
      | otherwise = visit ([(child, depth + 1, if popCount depth == 1 then node else marked) | child <- children node] ++ pending)

-- | The student's function may be pure, or an action.
class Outcome outcome a where
  perform :: outcome -> IO a

instance {-# INCOHERENT #-} (outcome ~ a) => Outcome outcome a where
  perform = pure

instance (outcome ~ a) => Outcome (IO outcome) a where
  perform = id

-- | Every result is computed before their file exists.
eachCase :: Reader Bytes.ByteString -> IO ()
eachCase run = readInput >>= readArray run >>= Bytes.writeFile "result.json" . Bytes.unlines

line :: Builder -> IO Bytes.ByteString
line = evaluate . Bytes.toStrict . toLazyByteString

lineWith :: Builder -> IO Bytes.ByteString
lineWith result = handle mistake (line ("{\"result\":" <> result <> "}"))
  where
    mistake (Mistake name) = line ("{\"mistake\":" <> writeString name <> "}")

lineVoid :: () -> IO Bytes.ByteString
lineVoid () = line "{}"
