// The student's process, as the resolver's side talks to it. Nothing that it sends is trusted.
namespace Judgeport;

using System;
using System.IO;
using System.Linq;

class ProgramEndedException(string message) : Exception(message);

// One of the student's objects. After its process has ended, it is constructed again.
class Instance(int constructor, object[] arguments)
{
    int process = -1, number;

    public int Number
    {
        get
        {
            if (process != Student.Process)
                (number, process) = ((int)Student.Call(constructor, null, arguments)[0], Student.Process);
            return number;
        }
    }
}

static class Student
{
    // Of what the student prints where the script has not redirected it. More could use up the script's own limit.
    static int logRoom = 2000;
    static TextWriter[] logs;
    static bool hasBegun;
    static readonly object oneAtATime = new();

    public static int Process { get; private set; }

    [System.Runtime.CompilerServices.ModuleInitializer]
    internal static void NoteLogs() => logs = [Console.Out, Console.Error];

    public static object[] Refuse(string message) => throw new NotSupportedException(message);

    // Returns the value, and then each argument as the call left it.
    public static object[] Call(int member, Instance target, params object[] arguments)
    {
        lock (oneAtATime)
        {
            while (!hasBegun)
                if (Pipes.Receive().Kind == 'F')
                    Begin();
            var (table, number) = (new Table(), target?.Number ?? -1);
            try
            {
                Pipes.Send('C', table, [member, number, .. arguments]);
            }
            catch (NotSupportedException error)
            {
                File.WriteAllText(Path.Join(AppContext.BaseDirectory, ".judgeport/refused"), error.Message);
                Environment.Exit(1);
            }
            for (; ; )
            {
                var (kind, content) = Pipes.Receive();
                var values = (kind == 'V' ? table : new Table()).Read(content);
                if (kind == 'V')
                    return values;
                Attend(kind, (string)values[0], values);
            }
        }
    }

    static void Begin()
    {
        Pipes.Send('B');
        hasBegun = true;
    }

    static void Attend(char kind, string text, object[] values)
    {
        if (kind == 'F')
        {
            Process++;
            Begin();
            throw new ProgramEndedException(text);
        }
        if (kind == 'X')
            throw Raised(text, (string)values[1]);
        if (kind == 'I')
        {
            Pipes.Send('V', [text switch { "Peek" => Console.In.Peek(), "Read" => Console.In.Read(), "ReadLine" => Console.In.ReadLine(), _ => (object)Console.In.ReadToEnd() }]);
            return;
        }
        var writer = kind == 'O' ? Console.Out : Console.Error;
        if (logs.Contains(writer))
            logRoom -= (text = text[..Math.Min(text.Length, logRoom)]).Length;
        writer.Write(text);
    }

    // One of the runtime's own is of its class.
    static Exception Raised(string name, string message)
    {
        var type = name.All(letter => char.IsAsciiLetterOrDigit(letter) || letter == '.') ? typeof(int).Assembly.GetType(name) : null;
        var constructor = type?.IsAssignableTo(typeof(Exception)) == true ? type.GetConstructor([typeof(string), typeof(Exception)]) : null;
        return constructor?.GetParameters()[0].Name == "message" ? (Exception)constructor.Invoke([message, null]) : new Exception(message);
    }
}
