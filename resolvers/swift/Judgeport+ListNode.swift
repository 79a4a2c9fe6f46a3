extension Judgeport {
    @_optimize(none)
    static func readListNode() -> ListNode? {
        var head: ListNode?
        var values = readArray(readInt)()
        while let value = values.popLast() {
            let node = kept(ListNode(value))
            node.next = head
            head = node
        }
        return head
    }

    @_optimize(none)
    static func writeListNode(_ head: ListNode?) -> String {
        var values: [Int] = []
        var rest = head
        while let node = rest {
            values.append(kept(node).val)
            rest = node.next
        }
        return writeArray(writeInt)(values)
    }
}
