{-# OPTIONS_GHC -O0 #-}

module Given where

data ListNode = Nil | ListNode Int ListNode deriving (Eq, Show)

data TreeNode = Leaf | TreeNode Int TreeNode TreeNode deriving (Eq, Show)
