// Reads a case's arguments, calls the student's method, and writes what it returns.
namespace Judgeport;

// Inside the namespace, these win over the student's own classes of the same names.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text;
using System.Threading;

static class Harness
{
    const BindingFlags Members = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;
    static readonly MemoryStream input = new();
    static readonly StringBuilder json = new();
    static int position;

    public static void Run(string name, string[] parameters, string returns) =>
        new Thread(() => Call(name, parameters, returns), maxStackSize: 32 << 20).Start();

    static void Call(string name, string[] parameters, string returns)
    {
        Console.OpenStandardInput().CopyTo(input);
        var method = Find(name, parameters.Length);
        var arguments = method.GetParameters()
            .Select((each, index) => index < parameters.Length ? Read(parameters[index], each.ParameterType) : Type.Missing)
            .ToArray();
        var solution = method.IsStatic ? null : Activator.CreateInstance(method.ReflectedType, nonPublic: true);
        var result = method.Invoke(solution, BindingFlags.DoNotWrapExceptions, null, arguments, null);
        Console.Out.Flush();
        if (returns != "void") Write(returns, result);
        File.WriteAllText("result.json", returns == "void" ? "{}" : $"{{\"result\":{json}}}");
    }

    static MethodInfo Find(string name, int count)
    {
        var pascal = string.Concat(name.Split('_').Select(word => word == "" ? "" : char.ToUpperInvariant(word[0]) + word[1..]));
        var method = typeof(Harness).Assembly.GetTypes()
            .Where(type => type.Name == "Solution")
            .SelectMany(type => type.GetMethods(Members))
            .Where(each => each.Name == name || each.Name == pascal)
            .Where(each => each.DeclaringType != typeof(object))
            .Where(each => each.GetParameters() is var all && all.Length >= count && all.Skip(count).All(rest => rest.IsOptional))
            .MinBy(each => (each.IsPublic ? 0 : 2) + (each.Name == name ? 0 : 1));
        if (method == null)
        {
            Console.Error.WriteLine($"There is no class Solution with a method {name} that takes {count} parameter(s)");
            Environment.Exit(1);
        }
        return method;
    }

    static ReadOnlySpan<byte> Word()
    {
        var rest = input.GetBuffer().AsSpan(position, (int)input.Length - position);
        var word = rest.IndexOf((byte)'\n') is >= 0 and var end ? rest[..end] : rest;
        position += word.Length + 1;
        return word;
    }

    static int Number(ReadOnlySpan<byte> word) => int.Parse(word, CultureInfo.InvariantCulture);

    static (string Kind, string Item) Split(string id) => id.IndexOf('_') is > 0 and var at ? (id[..at], id[(at + 1)..]) : (id, "");

    /// <summary>The next argument, as the type that the student declared: an array may be a list.</summary>
    static object Read(string id, Type type) => Split(id) switch
    {
        ("int", _) => Number(Word()),
        ("long", _) => long.Parse(Word(), CultureInfo.InvariantCulture),
        ("float", _) => double.Parse(Word(), CultureInfo.InvariantCulture),
        ("bool", _) => Word()[0] == '1',
        ("string", _) => Encoding.UTF8.GetString(Convert.FromHexString(Word()[1..])),
        ("array", var item) when type.IsArray => ReadArray(item, type.GetElementType()),
        ("array", var item) when type.GenericTypeArguments is [var element] =>
            Activator.CreateInstance(typeof(List<>).MakeGenericType(element), [ReadArray(item, element)]),
        ("map", var item) when type.GenericTypeArguments is [_, var element] => ReadMap(item, element),
        ("ListNode", _) when type.GetField("next", Members) != null => ReadList(type),
        ("TreeNode", _) when type.GetField("left", Members) != null => ReadTree(type),
        (var kind, _) => throw new ArgumentException($"A parameter declared as {type} cannot hold this {kind}"),
    };

    static Array ReadArray(string item, Type element)
    {
        var array = Array.CreateInstance(element, Number(Word()));
        for (int index = 0; index < array.Length; index++) array.SetValue(Read(item, element), index);
        return array;
    }

    static IDictionary ReadMap(string item, Type element)
    {
        var map = (IDictionary)Activator.CreateInstance(typeof(Dictionary<,>).MakeGenericType(typeof(string), element));
        for (int left = Number(Word()); left > 0; left--) map.Add(Read("string", typeof(string)), Read(item, element));
        return map;
    }

    // Nodes are reached by reflection, since their class may be the student's own, in any namespace.
    static object Get(object node, string field) => node.GetType().GetField(field, Members).GetValue(node);

    static object Set(object node, string field, object value)
    {
        node.GetType().GetField(field, Members).SetValue(node, value);
        return node;
    }

    static object Node(Type type, int value) => Set(RuntimeHelpers.GetUninitializedObject(type), "val", value);

    static object ReadList(Type type)
    {
        var values = (int[])ReadArray("int", typeof(int));
        object head = null;
        for (int index = values.Length - 1; index >= 0; index--) head = Set(Node(type, values[index]), "next", head);
        return head;
    }

    static object ReadTree(Type type)
    {
        var nodes = new List<object>();
        for (int count = Number(Word()), index = 0; index < count; index++)
        {
            var word = Word();
            var node = word[0] == 'n' ? null : Node(type, Number(word));
            if (index > 0) Set(nodes[(index - 1) / 2], index % 2 == 1 ? "left" : "right", node);
            if (node != null) nodes.Add(node);
        }
        return nodes.FirstOrDefault();
    }

    static IEnumerable ListEntries(object node)
    {
        for (; node != null; node = Get(node, "next")) yield return Get(node, "val");
    }

    static IEnumerable TreeEntries(object root)
    {
        List<object> nodes = [root];
        for (int index = 0; index < nodes.Count; index++)
        {
            if (nodes[index] is not { } node) continue;
            nodes.Add(Get(node, "left"));
            nodes.Add(Get(node, "right"));
        }
        return nodes.Take(nodes.FindLastIndex(node => node != null) + 1).Select(node => node == null ? null : Get(node, "val"));
    }

    /// <summary>A value of the wrong type is written as what it is, to be judged so.</summary>
    static void Write(string id, object value)
    {
        if (id is "ListNode" or "TreeNode" && (value == null || value.GetType().Name == id))
            value = id == "ListNode" ? ListEntries(value) : TreeEntries(value);
        string item = Split(id).Item, separator = "";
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
            case IDictionary map:
                json.Append('{');
                foreach (DictionaryEntry entry in map)
                {
                    json.Append(separator);
                    Write("string", entry.Key.ToString());
                    json.Append(':');
                    Write(item, entry.Value);
                    separator = ",";
                }
                json.Append('}');
                break;
            case IEnumerable items:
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
                Write("map_string", new Hashtable { ["csharp"] = value.GetType().Name });
                break;
        }
    }
}
