extension Judgeport {
    @_optimize(none)
    static func readTreeNode() -> TreeNode? {
        var nodes: [TreeNode] = []
        for index in 0..<readInt() {
            guard let value = Int(readWord()) else { continue }
            let node = kept(TreeNode(value))
            if index % 2 == 1 {
                nodes[index / 2].left = node
            } else if index > 0 {
                nodes[index / 2 - 1].right = node
            }
            nodes.append(node)
        }
        return nodes.first
    }

    @_optimize(none)
    static func writeTreeNode(_ root: TreeNode?) -> String {
        var nodes = [root]
        var index = 0
        while index < nodes.count {
            if let node = nodes[index] {
                nodes.append(kept(node).left)
                nodes.append(node.right)
            }
            index += 1
        }
        while case .some(nil) = nodes.last { nodes.removeLast() }
        return writeArray { (node: TreeNode?) in node?.val.description ?? "null" }(nodes)
    }
}
