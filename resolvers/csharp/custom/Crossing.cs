// What both sides of a custom resolver share: messages on two pipes, and values as they cross.
namespace Judgeport;

// Inside the namespace, so that they win over a Stack or a File of the student's own.
using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using Microsoft.Win32.SafeHandles;

// A message is a line: a letter, and then its content in base64.
static class Pipes
{
    static readonly StreamReader reader = new(new FileStream(new SafeFileHandle(3, false), FileAccess.Read, 0));
    static readonly FileStream writer = new(new SafeFileHandle(4, false), FileAccess.Write, 0);

    // The first newline ends whatever was left half written.
    public static void Send(char kind, params object[] values) => Send(kind, new Table(), values);

    public static void Send(char kind, Table table, params object[] values)
    {
        var line = System.Text.Encoding.ASCII.GetBytes($"\n{kind}{Convert.ToBase64String(table.Write(values))}.\n");
        lock (writer) writer.Write(line);
    }

    public static (char Kind, byte[] Content) Receive()
    {
        while (reader.ReadLine() is { } line)
            if (line.Length > 1 && line[^1] == '.')
                return (line[0], Convert.FromBase64String(line[1..^1]));
        throw new EndOfStreamException();
    }
}

// The objects of one call, by number. So what is shared or cyclic stays so, and the reply writes back to the arguments.
// Only the types that are Allowed are ever made, whatever a message says.
class Table
{
    const BindingFlags Own = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;
    static readonly Assembly[] libraries =
        [typeof(Table).Assembly, typeof(int).Assembly, typeof(Stack<>).Assembly, typeof(System.Numerics.BigInteger).Assembly];
    static readonly Dictionary<Type, FieldInfo[]> fields = [];

    readonly List<object> objects = [];
    readonly Dictionary<object, int> numbers = new(ReferenceEqualityComparer.Instance);
    readonly List<Type> types = [];
    BinaryWriter writer;
    BinaryReader reader;

    public static string NameOf(Type type) => (type.IsGenericType ? type.GetGenericTypeDefinition() : type).FullName ?? type.Name;

    static bool Crosses(Type type) => type.IsArray
        ? Crosses(type.GetElementType())
        : Allowed.Has(NameOf(type)) && type.GenericTypeArguments.All(Crosses);

    static bool IsCollection(Type type) => type.Namespace == "System.Collections.Generic" && !type.IsValueType;

    static FieldInfo[] FieldsOf(Type type)
    {
        if (type == null || type == typeof(object) || type == typeof(ValueType))
            return [];
        if (!fields.ContainsKey(type))
            fields[type] = Crosses(type)
                ? [.. FieldsOf(type.BaseType), .. type.GetFields(Own).OrderBy(field => field.Name, StringComparer.Ordinal)]
                : throw new NotSupportedException($"A value of type {type.Name} cannot cross between the two sides");
        return fields[type];
    }

    // A subclass becomes its base, and any other sequence a list.
    static (object, Type) Flattened(object value)
    {
        for (var type = value.GetType(); type != typeof(object) && type != null; type = type.BaseType)
            if (Crosses(type) && !type.IsAbstract)
                return (value, type);
        if (value.GetType().GetInterface("IEnumerable`1") is { } sequence && Crosses(sequence))
        {
            var list = typeof(List<>).MakeGenericType(sequence.GenericTypeArguments);
            return (Activator.CreateInstance(list, BindingFlags.DoNotWrapExceptions, null, [value], null), list);
        }
        throw new NotSupportedException($"A value of type {value.GetType().Name} cannot cross between the two sides");
    }

    public byte[] Write(object[] values)
    {
        var bytes = new MemoryStream();
        writer = new(bytes);
        types.Clear();
        PutAll(values);
        for (var at = 0; at < objects.Count; at++)
        {
            var type = Flattened(objects[at]).Item2;
            PutAll(type.IsArray || IsCollection(type) ? ((IEnumerable)objects[at]).Cast<object>() : Values(objects[at], type));
        }
        return bytes.ToArray();
    }

    static IEnumerable<object> Values(object value, Type type) => FieldsOf(type).Select(field => field.GetValue(value));

    void PutAll(IEnumerable<object> values)
    {
        var all = values.ToList();
        writer.Write(all.Count);
        all.ForEach(Put);
    }

    void PutType(Type type)
    {
        var number = types.IndexOf(type);
        writer.Write7BitEncodedInt(number + 1);
        if (number >= 0)
            return;
        writer.Write(type.IsArray ? "" : NameOf(type));
        writer.Write(type.IsArray ? type.GetArrayRank() : 0);
        foreach (var inner in type.IsArray ? [type.GetElementType()] : type.GenericTypeArguments)
            PutType(inner);
        types.Add(type);
    }

    void Put(object value)
    {
        if (value == null || numbers.ContainsKey(value))
        {
            writer.Write7BitEncodedInt(value == null ? 0 : numbers[value] + 2);
            return;
        }
        (value, var type) = value is int or long or double or string ? (value, value.GetType()) : Flattened(value);
        writer.Write7BitEncodedInt(1);
        PutType(type);
        if (value is string text)
        {
            writer.Write(text.Length);
            writer.Write(System.Runtime.InteropServices.MemoryMarshal.AsBytes(text.AsSpan()));
        }
        else if (value is double or float)
            writer.Write(Convert.ToDouble(value));
        else if (type.IsPrimitive || type.IsEnum || value is decimal)
            writer.Write(value is char letter ? letter + 0m : Convert.ToDecimal(value));
        else if (type.IsValueType)
            PutAll(Values(value, type));
        else
        {
            for (var rank = 0; rank < (value as Array)?.Rank; rank++)
                writer.Write(((Array)value).GetLength(rank));
            Add(value);
        }
    }

    object Add(object value)
    {
        numbers[value] = objects.Count;
        objects.Add(value);
        return value;
    }

    // Sets and dictionaries are filled last, as they may hash an object by its fields.
    public object[] Read(byte[] bytes)
    {
        reader = new(new MemoryStream(bytes));
        types.Clear();
        var values = TakeAll();
        var contents = new List<(object Value, object[] Items)>();
        while (contents.Count < objects.Count)
            contents.Add((objects[contents.Count], TakeAll()));
        foreach (var (value, items) in contents.OrderBy(each => IsCollection(each.Value.GetType())))
            Fill(value, items);
        return values;
    }

    int TakeCount() =>
        reader.ReadInt32() is var count && count >= 0 && count <= reader.BaseStream.Length ? count : throw new InvalidDataException();

    object[] TakeAll()
    {
        RuntimeHelpers.EnsureSufficientExecutionStack();
        var values = new object[TakeCount()];
        for (var at = 0; at < values.Length; at++)
            values[at] = Take();
        return values;
    }

    Type TakeType()
    {
        RuntimeHelpers.EnsureSufficientExecutionStack();
        if (reader.Read7BitEncodedInt() is var number && number > 0)
            return types[number - 1];
        var (name, rank) = (reader.ReadString(), reader.ReadInt32());
        var type = rank > 0 ? TakeType()
            : Allowed.Has(name) ? libraries.Select(library => library.GetType(name)).First(found => found != null)
            : throw new InvalidDataException();
        if (rank > 0)
            type = rank == 1 ? type.MakeArrayType() : type.MakeArrayType(rank);
        else if (type.IsGenericTypeDefinition)
            type = type.MakeGenericType([.. type.GetGenericArguments().Select(_ => TakeType())]);
        types.Add(type);
        return type;
    }

    object Take()
    {
        if (reader.Read7BitEncodedInt() is var number && number != 1)
            return number == 0 ? null : objects[number - 2];
        var type = TakeType();
        if (type == typeof(string))
            return new string(System.Runtime.InteropServices.MemoryMarshal.Cast<byte, char>(reader.ReadBytes(2 * TakeCount())));
        if (type == typeof(double) || type == typeof(float))
            return Convert.ChangeType(reader.ReadDouble(), type);
        if (type == typeof(char))
            return (char)reader.ReadDecimal();
        if (type.IsEnum)
            return Enum.ToObject(type, Convert.ChangeType(reader.ReadDecimal(), Enum.GetUnderlyingType(type)));
        if (type.IsPrimitive || type == typeof(decimal))
            return Convert.ChangeType(reader.ReadDecimal(), type);
        if (type.IsArray)
            return Add(Array.CreateInstance(type.GetElementType(), [.. new int[type.GetArrayRank()].Select(_ => TakeCount())]));
        var value = IsCollection(type) ? Activator.CreateInstance(type) : RuntimeHelpers.GetUninitializedObject(type);
        return type.IsValueType ? Fill(value, TakeAll()) : Add(value);
    }

    static object Fill(object value, object[] items)
    {
        var type = Flattened(value).Item2;
        if (value is Array array)
        {
            var place = new int[array.Rank];
            foreach (var item in items)
            {
                array.SetValue(item, place);
                for (var rank = array.Rank - 1; rank >= 0 && ++place[rank] == array.GetLength(rank); rank--)
                    place[rank] = 0;
            }
        }
        else if (IsCollection(type))
        {
            type.GetMethod("Clear").Invoke(value, null);
            var add = type.GetInterface("ICollection`1")?.GetMethod("Add") ?? type.GetMethod("Enqueue") ?? type.GetMethod("Push");
            foreach (var item in add.Name == "Push" ? Enumerable.Reverse(items) : items)
                add.Invoke(value, [item]);
        }
        else
        {
            foreach (var (field, item) in FieldsOf(type).Zip(items))
                field.SetValue(value, item);
        }
        return value;
    }
}
