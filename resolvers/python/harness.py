"""Reads a case's arguments, calls the student's function, and writes what it returns."""

import json
import os
import sys
import types

RESULT = os.path.abspath("result.json")  # the student may change directory


class ListNode:
    def __init__(self, val=0, next=None):  # noqa: A002
        self.val, self.next = val, next


class TreeNode:
    def __init__(self, val=0, left=None, right=None):
        self.val, self.left, self.right = val, left, right


def read_list(words):
    head = tail = ListNode()
    for value in read("array_int", words):
        tail.next = tail = ListNode(value)
    return head.next


def read_tree(words):
    entries = [next(words) for _ in range(int(next(words)))]
    nodes = [None if entry == b"null" else TreeNode(int(entry)) for entry in entries]
    children = iter(nodes[1:])
    for node in filter(None, nodes):
        node.left, node.right = next(children, None), next(children, None)
    return nodes[0] if nodes else None


def read(type_id, words):
    kind, _, item = type_id.partition("_")
    if kind == "array":
        return [read(item, words) for _ in range(int(next(words)))]
    if kind == "map":
        return {read("string", words): read(item, words) for _ in range(int(next(words)))}
    if kind in ("ListNode", "TreeNode"):
        return read_list(words) if kind == "ListNode" else read_tree(words)
    word = next(words)
    if kind == "string":
        return bytes.fromhex(word[1:].decode()).decode()
    return word == b"1" if kind == "bool" else float(word) if kind == "float" else int(word)


class MistakeError(Exception):
    """What was returned has no JSON. Its argument is what to write instead."""


def list_entries(node):
    entries, marked = [], None
    while node is not None:
        if not hasattr(node, "next"):
            raise MistakeError({"mistake": "type", "type": type(node).__name__})
        if node is marked:
            raise MistakeError({"mistake": "list_cycle"})
        entries.append(node.val)
        if len(entries).bit_count() == 1:  # Brent's method: a cycle comes back to this node before the next is marked
            marked = node
        node = node.next
    return entries


def check_tree(root):
    """A node may be shared by two parents, but may not be on the path to itself."""
    path, pending = [], [(root, 0)]
    while pending:
        node, depth = pending.pop()
        if node is not None:
            if not hasattr(node, "left"):
                raise MistakeError({"mistake": "type", "type": type(node).__name__})
            if depth and node is path[(1 << (depth.bit_length() - 1)) - 1]:
                raise MistakeError({"mistake": "tree_cycle"})
            path[depth:] = [node]
            pending += (node.left, depth + 1), (node.right, depth + 1)


def tree_entries(root):
    check_tree(root)
    nodes = [root]
    for node in nodes:
        if node is not None:
            nodes += node.left, node.right
    while nodes and nodes[-1] is None:
        nodes.pop()
    return [None if node is None else node.val for node in nodes]


def wrong_type(value):
    raise MistakeError({"mistake": "type", "type": type(value).__name__})


ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=wrong_type)


def plain(type_id, value):
    """Lists and trees become arrays. A value of the wrong type must not pass for one of the right type."""
    kind, _, item = type_id.partition("_")
    if kind in ("ListNode", "TreeNode"):
        return list_entries(value) if kind == "ListNode" else tree_entries(value)
    if kind == "map" and isinstance(value, dict):
        for key in value:
            if not isinstance(key, str):
                raise MistakeError({"mistake": "type", "type": f"dict with {type(key).__name__} keys"})
        return {key: plain(item, each) for key, each in value.items()}
    if kind == "array" and isinstance(value, list | tuple) and ("map" in item or "Node" in item):
        return [plain(item, each) for each in value]
    return value


def load(name, usual_names):
    """The student's module, and what it has under the name, unless that is from the usual names."""
    solution = sys.modules["solution"] = types.ModuleType("solution")
    with open("solution.py", "rb") as file:
        code = compile(file.read(), "solution.py", "exec")
    vars(solution).update(usual_names(code), ListNode=ListNode, TreeNode=TreeNode)
    provided = vars(solution).get(name)
    exec(code, vars(solution))
    return solution, None if vars(solution).get(name) is provided else getattr(solution, name)


def report(kind, error, trace):
    """Prints a traceback that starts in the student's code."""
    while trace and trace.tb_frame.f_code.co_filename != "solution.py":
        trace = trace.tb_next
    traces = [trace]
    while traces[-1]:
        traces.append(traces[-1].tb_next)
    if len(traces) > 100:  # formatting a runaway recursion's would take seconds
        traces[1].tb_next = traces[-7]
    sys.__excepthook__(kind, error.with_traceback(trace), trace)


def start():
    sys.excepthook = report
    sys.setrecursionlimit(250_000)
    return iter(sys.stdin.buffer.read().split())


def line_of(type_id, value):
    try:
        return ENCODER.encode({} if type_id == "void" else {"result": plain(type_id, value)}) + "\n"
    except MistakeError as mistake:
        return json.dumps(mistake.args[0]) + "\n"


def save(lines):
    with open(RESULT, "w", encoding="utf-8", errors="backslashreplace") as file:
        file.writelines(lines)


def call(name, parameter_types, result_type, changed, usual_names):
    words, lines = start(), []
    cases = [[read(type_id, words) for type_id in parameter_types] for _ in range(read("int", words))]
    del words
    solution, function = load(name, usual_names)
    is_method = hasattr(getattr(solution, "Solution", None), name)
    if function is None and not is_method:
        sys.exit(f"There is no function named {name}, on its own or in a class Solution")
    for arguments in cases:
        value = (getattr(solution.Solution(), name) if is_method else function)(*arguments)
        lines.append(line_of(result_type, value if changed < 0 else arguments[changed]))
    save(lines)


def design(name, parameter_types, methods, usual_names):
    words, lines = start(), []
    make = load(name, usual_names)[1] or sys.exit(f"The source lacks the starter's class {name}")
    for _ in range(read("int", words)):
        made = make(*[read(type_id, words) for type_id in parameter_types])
        for _ in range(read("int", words)):
            name, type_ids, result_type = methods[read("int", words)]
            if not hasattr(made, name):
                sys.exit(f"The source lacks the starter's method {name}")
            lines.append(line_of(result_type, getattr(made, name)(*[read(type_id, words) for type_id in type_ids])))
    save(lines)
