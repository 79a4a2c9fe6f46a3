import 'harness.dart';
import 'solution.dart' show ListNode;

ListNode? readListNode() =>
    readArray(readInt).reversed.fold<ListNode?>(null, (next, value) => ListNode(value)..next = next);

Object? listEntries(Object? head) =>
    head is ListNode? ? [for (ListNode? node = head; node != null; node = node.next) node.val] : head;
