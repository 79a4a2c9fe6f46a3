readListNode :: Reader ListNode
readListNode input = foldr ListNode Nil <$> readArray readInt input

writeListNode :: Writer ListNode
writeListNode = writeArray writeInt . unfoldr step
  where
    step Nil = Nothing
    step (ListNode value next) = Just (value, next)
