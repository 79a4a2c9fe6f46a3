"""What a custom resolver in C# can do with the student's Solution, which runs in another sandbox."""

import pytest

from contracts.plan import File
from proxy.grading.resolver.csharp_stand_in import authors_types
from tests.grading.client import post

SHARED = """
public class Node { public int Value; public Node Next; }
public enum Colour { Red, Green }
namespace Shapes { public record struct Point(double X, double Y); }
"""
SOURCE = """
class Mine : Node { }
class Stack<T> { }
class File { }
public class Solution(int start)
{
    public Solution() : this(0) { }
    public int Count { get; set; } = start;
    public int Add(int n, int times = 1) => Count += n * times;
    public static void Sort(int[] items, List<string> log) { Array.Sort(items); log.Add("é"); }
    public static bool Split(long n, out (char, Colour?) part)
    { part = ('x', Colour.Green); return n == long.MaxValue; }
    public static Node Reverse(Node head, Node done)
    { while (head != null) (head.Next, done, head) = (done, head, head.Next); return new Mine { Next = done }; }
    public static IEnumerable<Shapes.Point> Points(Dictionary<string, HashSet<int>> given) =>
        given["a"].Select(n => new Shapes.Point(n, double.NaN));
    public static object Same(object value) => value;
    public void Greet() => Console.WriteLine($"Hello, {Console.ReadLine()}");
    public void Fail() => throw new InvalidOperationException("no");
    public void Loop() { Console.WriteLine("before"); while (true) { } }
    static object Same(Mine value) => null;
    public static void Each(Action<int> action) { }
}
"""
SCRIPT = """
var seen = new List<object>();
void Note(Action action)
{ try { action(); } catch (Exception error) { seen.Add($"{error.GetType().Name}: {error.Message}"); } }
var solution = new Solution(5);
solution.Count++;
seen.Add(solution.Add(2, 2) + solution.Add(1));
var (items, log) = (new[] { 2, 1 }, new List<string>());
Solution.Sort(items, log);
seen.AddRange([items, log, Solution.Split(long.MaxValue, out var part), part.ToString()]);
var nodes = Enumerable.Range(0, 5000).Select(n => new Node { Value = n }).ToArray();
for (var at = 1; at < nodes.Length; at++) nodes[at - 1].Next = nodes[at];
var head = Solution.Reverse(nodes[0], null);
seen.Add(head.GetType() == typeof(Node) && head.Next == nodes[^1] && nodes[1].Next == nodes[0]);
seen.Add(Solution.Points(new() { ["a"] = [7] }).Single().ToString());
seen.Add(((Stack<int>)Solution.Same(new Stack<int>([1, 2]))).Pop()
    + ((int[,])Solution.Same(new[,] { { 1, 2 }, { 3, 4 } }))[1, 0]);
seen.Add(Solution.Same(System.Numerics.BigInteger.Pow(10, 30)).ToString().Length);
var printed = new StringWriter();
Console.SetOut(printed);
Console.SetIn(new StringReader("Ada"));
solution.Greet();
Note(solution.Fail);
Note(solution.Loop);
Note(() => Solution.Each(null));
seen.AddRange([solution.Count, printed.ToString(), File.ReadAllText("UserCode.cs").Contains("class Mine")]);
File.WriteAllText("_output.json", System.Text.Json.JsonSerializer.Serialize(seen));
"""


@pytest.mark.all
async def test_members_forward_over_ordinary_and_authors_types(server):
    files = {"_resolve.cs": SCRIPT, "Shared.cs": SHARED}
    reply = await post(server, "grade/resolver", language="csharp", source=SOURCE, files=files, limits={"cpu_ms": 1500})
    assert reply == [
        *(21, [1, 2], ["é"], True, "(x, Green)", True, "Point { X = 7, Y = NaN }", 5, 31),
        "InvalidOperationException: no",
        "ProgramEndedException: Time limit exceeded",
        "NotSupportedException: Solution.Each uses System.Action, a type that cannot cross",
        *(5, "Hello, Ada\nbefore\n", True),
    ]


def test_the_authors_types_are_named_as_the_runtime_names_them():
    source = """namespace A.B; // class Not
        record class Pair<K, V>(K Key) where K : class where V : struct;
        class Outer { string text = "class No {"; char brace = '}'; void F() { } enum Inner { } } struct Last { }"""
    assert authors_types([File("a.cs", source.encode())]) == ["A.B.Pair`2", "A.B.Outer", "A.B.Outer+Inner", "A.B.Last"]
