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

static partial class Harness
{
    const BindingFlags Members = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;
    static readonly MemoryStream input = new();
    static int position;

    public static void Run(string name, string[] parameters, string result, int changed)
    {
        Console.OpenStandardInput().CopyTo(input);
        var method = Find(name, parameters);
        var lines = new List<string>();
        for (int cases = Number(Word()); cases > 0; cases--)
        {
            var arguments = ReadAll(parameters, method);
            var solution = method.IsStatic ? null : Activator.CreateInstance(method.ReflectedType, nonPublic: true);
            var value = method.Invoke(solution, BindingFlags.DoNotWrapExceptions, null, arguments, null);
            lines.Add(Result.Of(result, changed < 0 ? value : arguments[changed]));
        }
        Finish(lines);
    }

    static object[] ReadAll(string[] parameters, MethodBase callee) => callee.GetParameters()
        .Select((each, index) => index < parameters.Length ? Read(parameters[index], each.ParameterType) : Type.Missing)
        .ToArray();

    static void Finish(List<string> lines)
    {
        Console.Out.Flush();
        File.WriteAllLines("result.json", lines);
    }

    /// <summary>Looks in the class Solution, and failing that in the source's other classes.</summary>
    static MethodInfo Find(string name, string[] parameters)
    {
        var pascal = string.Concat(name.Split('_').Select(word => word == "" ? "" : char.ToUpperInvariant(word[0]) + word[1..]));
        var named = typeof(Harness).Assembly.GetTypes()
            .Where(type => type.Namespace != nameof(Judgeport) && !type.IsInterface)
            .SelectMany(type => type.GetMethods(Members))
            .Where(each => (each.Name == name || each.Name == pascal) && each.DeclaringType.Assembly == typeof(Harness).Assembly)
            .ToList();
        if (named.Exists(each => each.ReflectedType.Name == "Solution")) named.RemoveAll(each => each.ReflectedType.Name != "Solution");
        var method = named.Where(each => Takes(each, parameters)).MinBy(each => (each.IsPublic ? 0 : 2) + (each.Name == name ? 0 : 1));
        if (method == null)
        {
            Console.Error.WriteLine(named.Count > 0 ? $"The method {name} has other parameters" : $"There is no method named {name}");
            Environment.Exit(1);
        }
        return method;
    }

    static bool Takes(MethodBase callee, string[] parameters) => callee.GetParameters() is var all && all.Length >= parameters.Length
        && all.All(one => one.Position < parameters.Length ? Fits(parameters[one.Position], one.ParameterType) : one.IsOptional);

    static bool Fits(string id, Type type) => Split(id) switch
    {
        ("array", var item) when type.IsSZArray => Fits(item, type.GetElementType()),
        ("array", var item) => type.GenericTypeArguments is [var element] && Fits(item, element)
            && type.IsAssignableFrom(typeof(List<>).MakeGenericType(element)),
        ("map", var item) => type.GenericTypeArguments is [_, var element] && Fits(item, element)
            && type.IsAssignableFrom(typeof(Dictionary<,>).MakeGenericType(typeof(string), element)),
        ("int", _) => type.IsAssignableFrom(typeof(int)) || type == typeof(long) || type == typeof(double),
        ("long", _) => type.IsAssignableFrom(typeof(long)),
        ("float", _) => type.IsAssignableFrom(typeof(double)),
        ("bool", _) => type.IsAssignableFrom(typeof(bool)),
        ("char", _) => type.IsAssignableFrom(typeof(char)),
        ("string", _) => type.IsAssignableFrom(typeof(string)),
        _ => Field(type, id == "ListNode" ? "next" : "left") != null,
    };

    static ReadOnlySpan<byte> Word()
    {
        var rest = input.GetBuffer().AsSpan(position, (int)input.Length - position);
        var word = rest.IndexOf((byte)'\n') is >= 0 and var end ? rest[..end] : rest;
        position += word.Length + 1;
        return word;
    }

    static int Number(ReadOnlySpan<byte> word) => int.Parse(word, CultureInfo.InvariantCulture);

    public static (string Kind, string Item) Split(string id) => id.IndexOf('_') is > 0 and var at ? (id[..at], id[(at + 1)..]) : (id, "");

    /// <summary>The next argument, as the type that the student declared: an array may be a list.</summary>
    static object Read(string id, Type type) => Split(id) switch
    {
        ("int", _) => Number(Word()),
        ("long", _) => long.Parse(Word(), CultureInfo.InvariantCulture),
        ("float", _) => double.Parse(Word(), CultureInfo.InvariantCulture),
        ("bool", _) => Word()[0] == '1',
        ("char", _) => (char)Convert.FromHexString(Word()[1..])[0],
        ("string", _) => Encoding.UTF8.GetString(Convert.FromHexString(Word()[1..])),
        ("array", var item) when type.IsArray => ReadArray(item, type.GetElementType()),
        ("array", var item) when type.GenericTypeArguments is [var element] =>
            Activator.CreateInstance(typeof(List<>).MakeGenericType(element), [ReadArray(item, element)]),
        ("map", var item) => ReadMap(item, type.GenericTypeArguments[1]),
        ("ListNode", _) => ReadList(type),
        _ => ReadTree(type),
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
    static FieldInfo Field(Type type, string name) =>
        type.GetField(name, Members) ?? type.GetField(name, Members | BindingFlags.IgnoreCase)
        ?? type.GetField($"<{name}>k__BackingField", Members | BindingFlags.IgnoreCase);

    public static object Get(object node, string field) => Field(node.GetType(), field).GetValue(node);

    static object Set(object node, string field, object value)
    {
        Field(node.GetType(), field).SetValue(node, value);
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
}
