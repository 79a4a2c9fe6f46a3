// The student's side of a custom resolver: it describes their Solution, or does what the resolver asks of it.
// The student's code can do anything to this process, so the resolver trusts nothing that comes from here.
namespace Judgeport;

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.Json.Nodes;

static class Serve
{
    const BindingFlags Any = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;
    const int PromptLines = 50, BufferLength = 8192, FileSizeSignal = 25;
    static readonly Type solution = typeof(Serve).Assembly.GetTypes().OrderBy(type => type.FullName.Length).FirstOrDefault(type => type.Name == "Solution");
    static readonly Printer[] printers = [new('O'), new('E')];
    static long outputBytes;

    [DllImport("libc")] static extern nint signal(int number, nint handler);
    [DllImport("libc")] static extern int raise(int number);

    // A call's first lines are sent at once, so that they outlive a crash. Later ones are gathered.
    class Printer(char kind) : TextWriter
    {
        readonly StringBuilder waiting = new();
        public long Size, Lines;

        public override Encoding Encoding => Encoding.UTF8;

        public override void Write(char letter)
        {
            waiting.Append(letter);
            if (++Size > outputBytes)
                _ = signal(FileSizeSignal, 0) + raise(FileSizeSignal);
            if (waiting.Length > BufferLength || (letter == '\n' && ++Lines <= PromptLines))
                Flush();
        }

        public override void Flush()
        {
            if (waiting.Length > 0)
                Pipes.Send(kind, waiting.ToString());
            waiting.Clear();
        }
    }

    class Reader : TextReader
    {
        static object Ask(string what)
        {
            Console.Out.Flush();
            Pipes.Send('I', what);
            return new Table().Read(Pipes.Receive().Content)[0];
        }

        public override int Peek() => (int)Ask("Peek");
        public override int Read() => (int)Ask("Read");
        public override string ReadLine() => (string)Ask("ReadLine");
        public override string ReadToEnd() => (string)Ask("ReadToEnd");
    }

    static JsonNode Described(Type type) => type.IsArray
        ? new JsonObject { ["rank"] = type.GetArrayRank(), ["of"] = new JsonArray(Described(type.GetElementType())) }
        : new JsonObject { ["name"] = Table.NameOf(type), ["of"] = new JsonArray([.. type.GenericTypeArguments.Select(Described)]) };

    static JsonNode Described(ParameterInfo parameter) => new JsonObject
    {
        ["name"] = parameter.Name,
        ["type"] = Described(parameter.ParameterType.IsByRef ? parameter.ParameterType.GetElementType() : parameter.ParameterType),
        ["passing"] = parameter.IsDefined(typeof(ParamArrayAttribute)) ? "params" : !parameter.ParameterType.IsByRef || parameter.IsIn ? "" : parameter.IsOut ? "out" : "ref",
    };

    static ParameterInfo[] ParametersOf(MemberInfo member) =>
        (member as MethodBase)?.GetParameters() ?? (member as PropertyInfo)?.GetIndexParameters() ?? [];

    static JsonNode Entry(MemberInfo member, int number) => new JsonObject
    {
        ["number"] = number,
        ["kind"] = member.MemberType.ToString(),
        ["name"] = member.Name,
        ["static"] = member is FieldInfo { IsStatic: true } || ((member as PropertyInfo)?.GetAccessors(true)[0] ?? member as MethodBase)?.IsStatic == true,
        ["type"] = Described((member as MethodInfo)?.ReturnType ?? (member as PropertyInfo)?.PropertyType ?? (member as FieldInfo)?.FieldType ?? typeof(void)),
        ["parameters"] = new JsonArray([.. ParametersOf(member).Select(Described)]),
        ["optional"] = ParametersOf(member).Count(parameter => parameter.IsOptional),
    };

    static MemberInfo[] Members() => solution == null ? [] : [.. solution.GetMembers(Any).Where(member =>
        member.DeclaringType != typeof(object) && !member.Name.Contains('<') && member switch
        {
            ConstructorInfo constructor => !constructor.IsStatic,
            MethodInfo method => !method.IsSpecialName && method.Name != "Finalize",
            FieldInfo field => !field.IsPrivate,
            _ => member is PropertyInfo,
        })];

    static object Perform(MemberInfo member, object target, object[] given) => member switch
    {
        ConstructorInfo constructor => constructor.Invoke(BindingFlags.DoNotWrapExceptions, null, given, null),
        MethodInfo method => method.Invoke(target, BindingFlags.DoNotWrapExceptions, null, given, null),
        PropertyInfo property => Perform(given.Length > property.GetIndexParameters().Length ? property.SetMethod : property.GetMethod, target, given),
        FieldInfo field when given.Length == 0 => field.GetValue(target),
        FieldInfo field => Set(field, target, given[0]),
        _ => throw new MissingMemberException("The property cannot be used in this way"),
    };

    static object Set(FieldInfo field, object target, object value)
    {
        field.SetValue(target, value);
        return null;
    }

    static void Main(string[] args)
    {
        var members = Members();
        if (args.Length == 0)
        {
            File.WriteAllText(".judgeport/members", new JsonArray([.. members.Select(Entry)]).ToJsonString());
            Environment.Exit(0);
        }
        outputBytes = long.Parse(args[0]);
        Pipes.Send('F', args[1]);
        while (Pipes.Receive().Kind != 'B') { } // the rest was meant for the process before
        File.WriteAllText(".judgeport/asked", "");
        Console.SetOut(printers[0]);
        Console.SetError(printers[1]);
        Console.SetIn(new Reader());
        AppDomain.CurrentDomain.ProcessExit += (_, _) => Console.Out.Flush();
        for (var instances = new List<object>(); ;)
            Answer(members, instances, Pipes.Receive().Content);
    }

    static void Answer(MemberInfo[] members, List<object> instances, byte[] request)
    {
        var table = new Table();
        var values = table.Read(request);
        var (member, given, value) = (members[(int)values[0]], values[2..], default(object));
        given = [.. given, .. ParametersOf(member).Skip(given.Length).Select(_ => Type.Missing)];
        try
        {
            try
            {
                value = Perform(member, (int)values[1] < 0 ? null : instances[(int)values[1]], given);
            }
            finally
            {
                Console.Out.Flush();
                Console.Error.Flush();
                Array.ForEach(printers, printer => printer.Size = printer.Lines = 0);
            }
            if (member is ConstructorInfo)
                instances.Add(value);
            Pipes.Send('V', table, [member is ConstructorInfo ? instances.Count - 1 : value, .. given[..(values.Length - 2)]]);
        }
        catch (Exception error)
        {
            var type = error.GetType();
            while (type.Assembly == typeof(Serve).Assembly)
                type = type.BaseType;
            Pipes.Send('X', type.FullName, type == error.GetType() ? error.Message : $"{error.GetType().Name}: {error.Message}");
        }
    }
}
