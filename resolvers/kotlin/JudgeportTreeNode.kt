object JudgeportTreeNode {
    fun read(): TreeNode? {
        val nodes = java.util.ArrayList<TreeNode>()
        for (index in 0..<judgeport.readInt()) {
            val node = TreeNode(judgeport.readWord().toIntOrNull() ?: continue)
            if (index % 2 == 1) nodes[index / 2].left = node else if (index > 0) nodes[index / 2 - 1].right = node
            nodes.add(node)
        }
        return if (nodes.isEmpty()) null else nodes[0]
    }

    fun entries(root: Any?): Any {
        val values = java.util.ArrayList<Int?>()
        val queue = java.util.LinkedList<TreeNode?>()
        queue.add(root as TreeNode?)
        while (!queue.isEmpty()) {
            val node = queue.poll()
            values.add(node?.`val`)
            if (node == null) continue
            queue.add(node.left)
            queue.add(node.right)
        }
        return values.subList(0, values.indexOfLast { it != null } + 1)
    }
}
