namespace Judgeport
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Reflection;

    static partial class Harness
    {
        /// <summary>Makes an object of the student's class, and calls its methods.</summary>
        public static void Design(string name, string[] parameters, (string Name, string[] Parameters, string Returns)[] wanted)
        {
            Console.OpenStandardInput().CopyTo(input);
            var type = typeof(Harness).Assembly.GetTypes().FirstOrDefault(each => each.Name == name && each.Namespace != nameof(Judgeport))
                ?? Lacks<Type>($"class {name}");
            var constructor = type.GetConstructors(Members & ~BindingFlags.Static).FirstOrDefault(each => Takes(each, parameters))
                ?? Lacks<ConstructorInfo>("constructor");
            var (methods, lines) = (new MethodInfo[wanted.Length], new List<string>());
            for (int cases = Number(Word()); cases > 0; cases--)
            {
                var made = constructor.Invoke(BindingFlags.DoNotWrapExceptions, null, ReadAll(parameters, constructor), null);
                for (int left = Number(Word()); left > 0; left--)
                {
                    int at = Number(Word());
                    var method = methods[at] ??= type.GetMethods(Members)
                        .Where(each => each.Name == wanted[at].Name && Takes(each, wanted[at].Parameters))
                        .MinBy(each => each.IsPublic ? 0 : 1) ?? Lacks<MethodInfo>($"method {wanted[at].Name}");
                    var value = method.Invoke(made, BindingFlags.DoNotWrapExceptions, null, ReadAll(wanted[at].Parameters, method), null);
                    lines.Add(Result.Of(wanted[at].Returns, value));
                }
            }
            Finish(lines);
        }

        static T Lacks<T>(string what)
        {
            Console.Error.WriteLine($"The source lacks the starter's {what}");
            Environment.Exit(1);
            return default;
        }
    }
}
