// Objects that die young, die old, peak and leak. It prints the GC's own counts.
using System;
using System.Collections.Generic;
using System.Threading;

class Brief { public long A; }
class Kept { public long A; }
class Peak { public long A, B, C, D, E, F; }
class Leaked { public long A, B, C, D, E, F, G, H; }

static class Lives {
    static object sink;
    static readonly List<object> kept = new List<object>();
    static readonly List<object> leak = new List<object>();

    static void Churn() { for (int i = 0; i < 200000; i++) sink = new Brief(); sink = null; }

    static void Swell() {
        // It never grows, since its old arrays could put the peak at a minor collection.
        var all = new List<object>(1500050);
        for (int i = 0; i < 1500000; i++) {
            all.Add(new Peak());
            // One in a hundred stays, so that later collections move these out of sparse blocks.
            if (i % 100 == 0) kept.Add(new Peak());
        }
        for (int i = 0; i < 50; i++) all.Add(new Brief[5000]);
        Collect(1);
        GC.KeepAlive(all);
    }

    static void Keep() {
        for (int i = 0; i < 5000; i++) kept.Add(new Kept());
        for (int i = 0; i < 7; i++) kept.Add(new Kept[5000]);
    }

    static void Leak() { for (int i = 0; i < 1000; i++) leak.Add(new Leaked()); }

    static void Collect(int times) { for (int i = 0; i < times; i++) GC.Collect(); }

    // SGen takes any word on a stack for a reference, so the work gets a stack that ends.
    static void Apart(ThreadStart work) { var thread = new Thread(work); thread.Start(); thread.Join(); }

    static void Main() {
        Apart(Keep);
        Apart(Swell);
        Collect(16);
        for (int i = 0; i < 100; i++) { Apart(Churn); Leak(); }
        Console.WriteLine("{0} {1}", GC.CollectionCount(0), GC.CollectionCount(1));
    }
}
