object JudgeportListNode {
    fun read(): ListNode? {
        val before = ListNode(0)
        var last = before
        for (index in 1..judgeport.readInt()) {
            val node = ListNode(judgeport.readInt())
            last.next = node
            last = node
        }
        return before.next
    }

    fun entries(head: Any?): Any {
        val values = java.util.ArrayList<Int>()
        var node = head as ListNode?
        while (node != null) {
            values.add(node.`val`)
            node = node.next
        }
        return values
    }
}
