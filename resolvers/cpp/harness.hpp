// Reads arguments and writes a result. What needs a container or a node is a template, so that a
// signature pays only for its own types, and so that the student's source may define the nodes.

#include "words.h"

namespace judgeport {

template <class T> struct As {};
template <class T> using Array = std::vector<T>;
template <class T> using Map = std::unordered_map<std::string, T>;

template <class Node, class = void> constexpr bool is_tree = false;
template <class Node> constexpr bool is_tree<Node, std::void_t<decltype(Node::left)>> = true;
template <class Node> using IfList = std::enable_if_t<!is_tree<Node>, bool>;
template <class Node> using IfTree = std::enable_if_t<is_tree<Node>, bool>;

template <class Node> Node* make(int value) {
    if constexpr (std::is_constructible_v<Node, int>) return new Node(value);
    else if constexpr (std::is_constructible_v<Node, int, Node*>) return new Node(value, nullptr);
    else if constexpr (std::is_constructible_v<Node, int, Node*, Node*>) return new Node(value, nullptr, nullptr);
    else {
        Node* node = new Node();
        node->val = value;
        return node;
    }
}

template <class Node> const void* link(const void* address, int second) {
    const Node* node = static_cast<const Node*>(address);
    if constexpr (is_tree<Node>) return second ? node->right : node->left;
    else return second ? nullptr : node->next;
}

struct Values {
    static int read(As<int>) { return judgeport_read_int(); }
    static long long read(As<long long>) { return judgeport_read_long(); }
    static double read(As<double>) { return judgeport_read_float(); }
    static bool read(As<bool>) { return judgeport_read_bool(); }
    static char read(As<char>) { return judgeport_read_char(); }

    template <class Char> static std::basic_string<Char> read(As<std::basic_string<Char>>) {
        size_t size;
        const Char* bytes = judgeport_read_bytes(&size);
        return {bytes, size};
    }

    template <class T> static std::vector<T> read(As<std::vector<T>>) {
        std::vector<T> items(judgeport_read_int());
        for (size_t i = 0; i < items.size(); i++) items[i] = read(As<T>{});
        return items;
    }

    template <class Key, class T> static std::unordered_map<Key, T> read(As<std::unordered_map<Key, T>>) {
        std::unordered_map<Key, T> entries;
        for (int count = judgeport_read_int(); count > 0; count--) {
            T& value = entries[read(As<Key>{})];
            value = read(As<T>{});
        }
        return entries;
    }

    template <class Node, IfList<Node> = true> static Node* read(As<Node*>) {
        Node *head = nullptr, **end = &head;
        for (int count = judgeport_read_int(); count > 0; count--, end = &(*end)->next) {
            *end = make<Node>(judgeport_read_int());
        }
        *end = nullptr;
        return head;
    }

    template <class Node, IfTree<Node> = true> static Node* read(As<Node*>) {
        int count = judgeport_read_int(), used = 1, value;
        Node *root = nullptr, ***places = new Node**[2 * count + 1]{&root};
        for (int i = 0; i < count; i++) {
            if (!judgeport_read_entry(&value)) continue;
            Node* node = *places[i] = make<Node>(value);
            node->left = node->right = nullptr;
            places[used++] = &node->left;
            places[used++] = &node->right;
        }
        delete[] places;
        return root;
    }

    static void write(int value) { judgeport_write_int(value); }
    static void write(long long value) { judgeport_write_long(value); }
    static void write(double value) { judgeport_write_float(value); }
    static void write(bool value) { judgeport_write_bool(value); }
    static void write(char value) { judgeport_write_char(value); }

    template <class Char> static void write(const std::basic_string<Char>& text) {
        judgeport_write_bytes(text.data(), text.size());
    }

    template <class T> static void write(const std::vector<T>& items) {
        judgeport_put("[");
        for (size_t i = 0; i < items.size(); i++) {
            if (i) judgeport_put(",");
            write(items[i]);
        }
        judgeport_put("]");
    }

    template <class Key, class T> static void write(const std::unordered_map<Key, T>& entries) {
        judgeport_put("{");
        size_t i = 0;
        for (const auto& [key, value] : entries) {
            if (i++) judgeport_put(",");
            write(key);
            judgeport_put(":");
            write(value);
        }
        judgeport_put("}");
    }

    template <class Node, IfList<Node> = true> static void write(Node* node) {
        judgeport_refuse_cycle("list_cycle", node, link<Node>);
        judgeport_put("[");
        for (; node; node = node->next) {
            judgeport_write_long(node->val);
            if (node->next) judgeport_put(",");
        }
        judgeport_put("]");
    }

    template <class Node, IfTree<Node> = true> static void write(Node* root) {
        judgeport_refuse_cycle("tree_cycle", root, link<Node>);
        std::vector<Node*> nodes(1, root);
        size_t shown = 0;
        for (size_t i = 0; i < nodes.size(); i++) {
            if (Node* node = nodes[i]) {
                nodes.push_back(node->left);
                nodes.push_back(node->right);
                shown = i + 1;
            }
        }
        judgeport_put("[");
        for (size_t i = 0; i < shown; i++) {
            if (i) judgeport_put(",");
            if (nodes[i]) judgeport_write_long(nodes[i]->val);
            else judgeport_put("null");
        }
        judgeport_put("]");
    }
};

// These two are used after the student's source, which may have made macros of `read` and `write`.
template <class T> T next_argument() { return Values::read(As<T>{}); }

// A number is not converted to the type that is wanted, as that could make a wrong one right.
template <class Wanted, class T> void put_result(const T& value) {
    judgeport_put("\"result\":");
    if constexpr (std::is_same_v<Wanted, char> && std::is_same_v<T, char>) {
        Values::write(value);
    } else if constexpr (std::is_arithmetic_v<Wanted> && std::is_arithmetic_v<T>) {
        using Number = std::conditional_t<std::is_floating_point_v<T>, double, long long>;
        Values::write(std::conditional_t<std::is_same_v<T, bool>, bool, Number>(value));
    } else if constexpr (std::is_same_v<Wanted, bool> && std::is_pointer_v<T>) {
        judgeport_mistake("type", "pointer");
    } else {
        const Wanted& wanted = value;
        Values::write(wanted);
    }
}

}  // namespace judgeport
