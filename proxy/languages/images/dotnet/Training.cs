using System;
using System.Collections.Generic;
using System.Linq;

public class Program
{
    static long Gcd(long a, long b) => b == 0 ? a : Gcd(b, a % b);

    public static void Main(string[] args)
    {
        int[] values = Console.ReadLine().Split(' ').Select(word => int.Parse(word)).ToArray();
        var places = new Dictionary<int, List<int>>();
        for (int i = 0; i < values.Length; i++)
        {
            if (!places.TryGetValue(values[i], out var list)) places[values[i]] = list = new List<int>();
            list.Add(i);
        }
        foreach (var (value, list) in places) Console.WriteLine($"{value} {Gcd(value, list.Count)}" + "!");
    }
}
