// Reads arguments and writes a result. What needs a container or a node is a template, so that a
// signature pays only for its own types, and so that the student's source may define the nodes.

#include "words.h"

struct ListNode;
struct TreeNode;

namespace judgeport {

template <class T> struct As {};
template <class T, class U> using Is = std::enable_if_t<std::is_same_v<T, U>, bool>;

struct Values {
    static int read(As<int>) { return judgeport_read_int(); }
    static long long read(As<long long>) { return judgeport_read_long(); }
    static double read(As<double>) { return judgeport_read_float(); }
    static bool read(As<bool>) { return judgeport_read_bool(); }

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

    template <class Node, Is<Node, ListNode> = true> static Node* read(As<Node*>) {
        Node *head = nullptr, **end = &head;
        for (int count = judgeport_read_int(); count > 0; count--, end = &(*end)->next) {
            *end = new Node(judgeport_read_int());
        }
        *end = nullptr;
        return head;
    }

    template <class Node, Is<Node, TreeNode> = true> static Node* read(As<Node*>) {
        int count = judgeport_read_int(), used = 1, value;
        Node *root = nullptr, ***places = new Node**[2 * count + 1]{&root};
        for (int i = 0; i < count; i++) {
            if (!judgeport_read_entry(&value)) continue;
            Node* node = *places[i] = new Node(value);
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

    template <class Node, Is<Node, ListNode> = true> static void write(Node* node) {
        judgeport_put("[");
        for (; node; node = node->next) {
            judgeport_write_long(node->val);
            if (node->next) judgeport_put(",");
        }
        judgeport_put("]");
    }

    template <class Node, Is<Node, TreeNode> = true> static void write(Node* root) {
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

template <class T> void put_result(const T& value) {
    judgeport_put("\"result\":");
    Values::write(value);
}

}  // namespace judgeport
