// Takes each of the 4^5 routes through four kinds of frame, in a shuffled order. Read as a number in
// base 4, a route makes one object more than its remainder by 7.
using System;
using System.Linq;
using System.Runtime.CompilerServices;

public class Arrival {}

public static unsafe class Routes {
    const int Steps = 5;
    public static object Sink;
    static readonly Random random = new Random(1);
    static readonly Action<int, int>[] ways = { Plain, Twin, Guarded, Growing };

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Next(int route, int left) {
        if (left == 0) Sink = new Arrival();
        else ways[route >> 2 * (left - 1) & 3](route, left - 1);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Touch(byte* bytes) { bytes[0] = 1; }

    // These two put their callees at the same addresses.
    static void Plain(int route, int left) { Next(route, left); }
    static void Twin(int route, int left) { Next(route, left); }

    static void Guarded(int route, int left) {
        try { Next(route, left); } finally { Sink = null; }
    }

    static void Growing(int route, int left) {
        byte* bytes = stackalloc byte[16 * random.Next(1, 4)];
        Touch(bytes);
        Next(route, left);
    }

    static void Main() {
        int[] routes = Enumerable.Range(0, 1 << 2 * Steps).SelectMany(route => Enumerable.Repeat(route, route % 7 + 1)).ToArray();
        foreach (int route in routes.OrderBy(route => route + random.Next(40)).ToArray()) Next(route, Steps);
    }
}
