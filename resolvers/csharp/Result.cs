namespace Judgeport;

// Inside the namespace, these win over the student's own classes of the same names.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;
using static Harness;

/// <summary>A returned value as JSON, or the mistake for which it has none.</summary>
static class Result
{
    static readonly StringBuilder json = new();

    class Mistake(string kind, string type = "") : Exception($"{{\"mistake\":\"{kind}\",\"type\":\"{type}\"}}");

    public static string Of(string id, object value)
    {
        if (id == "void") return "{}";
        json.Clear();
        try { Write(id, value); }
        catch (Mistake mistake) { return mistake.Message; }
        return $"{{\"result\":{json}}}";
    }

    static Mistake WrongType(object value) => new("type", value.GetType().Name.Split('`')[0]);

    record Visit(object Node, int Depth, object Marked);

    /// <summary>Brent's method on each path from the root: a cycle comes back to a marked node before the next is marked.</summary>
    static void RefuseCycle(string mistake, object root, params string[] links)
    {
        var pending = new Stack<Visit>();
        for (pending.Push(new(root, 1, null)); pending.TryPop(out var visit);)
        {
            if (visit.Node == null) continue;
            if (visit.Node == visit.Marked) throw new Mistake(mistake);
            var marked = int.IsPow2(visit.Depth) ? visit.Node : visit.Marked;
            foreach (var link in links) pending.Push(new(Get(visit.Node, link), visit.Depth + 1, marked));
        }
    }

    static IEnumerable ListEntries(object node)
    {
        RefuseCycle("list_cycle", node, "next");
        for (; node != null; node = Get(node, "next")) yield return Get(node, "val");
    }

    static IEnumerable TreeEntries(object root)
    {
        RefuseCycle("tree_cycle", root, "left", "right");
        List<object> nodes = [root];
        for (int index = 0; index < nodes.Count; index++)
        {
            if (nodes[index] is not { } node) continue;
            nodes.Add(Get(node, "left"));
            nodes.Add(Get(node, "right"));
        }
        return nodes.Take(nodes.FindLastIndex(node => node != null) + 1).Select(node => node == null ? null : Get(node, "val"));
    }

    static void Write(string id, object value)
    {
        if (id is "ListNode" or "TreeNode")
        {
            if (value != null && value.GetType().Name != id) throw WrongType(value);
            Write("array_int", id == "ListNode" ? ListEntries(value) : TreeEntries(value));
            return;
        }
        var (kind, item) = Split(id);
        var separator = "";
        switch (value)
        {
            case null:
                json.Append("null");
                break;
            case bool truth:
                json.Append(truth ? "true" : "false");
                break;
            case string or char:
                json.Append('"');
                foreach (char each in value.ToString())
                    _ = each is < ' ' or '"' or '\\' or > '~' ? json.Append($"\\u{(int)each:x4}") : json.Append(each);
                json.Append('"');
                break;
            case int or long or double or uint or ulong or short or byte or float or decimal:
                json.Append(Convert.ToString(value, CultureInfo.InvariantCulture));
                break;
            case IDictionary map when kind == "map":
                json.Append('{');
                foreach (DictionaryEntry entry in map)
                {
                    json.Append(separator);
                    Write("string", entry.Key is string or char ? entry.Key : throw new Mistake("type", "Dictionary with keys that are not strings"));
                    json.Append(':');
                    Write(item, entry.Value);
                    separator = ",";
                }
                json.Append('}');
                break;
            case IEnumerable items when kind == "array" && value is not IDictionary && !value.GetType().Name.EndsWith("Set`1", StringComparison.Ordinal):
                json.Append('[');
                foreach (var each in items)
                {
                    json.Append(separator);
                    Write(item, each);
                    separator = ",";
                }
                json.Append(']');
                break;
            default:
                throw WrongType(value);
        }
    }
}
