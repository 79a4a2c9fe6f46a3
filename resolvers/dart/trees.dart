import 'harness.dart';
import 'solution.dart' show TreeNode;

TreeNode? readTreeNode() {
  final nodes = readArray(() => int.tryParse(readWord())).map((value) => value == null ? null : TreeNode(value)).toList();
  var child = 1;
  for (final node in nodes.nonNulls) {
    node.left = nodes.elementAtOrNull(child++);
    node.right = nodes.elementAtOrNull(child++);
  }
  return nodes.firstOrNull;
}

Object? treeEntries(Object? root) {
  if (root is! TreeNode?) return root;
  final nodes = <TreeNode?>[root];
  for (var index = 0; index < nodes.length; index++) {
    if (nodes[index] case final node?) nodes.addAll([node.left, node.right]);
  }
  return nodes.take(nodes.lastIndexWhere((node) => node != null) + 1).map((node) => node?.val);
}
