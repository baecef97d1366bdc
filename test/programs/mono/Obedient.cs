// Prints its pid, and then makes as many objects as each line of its input says, on an old thread.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading;

class Widget { }

class Obedient {
    static readonly List<Widget> Kept = new List<Widget>();
    static volatile object sink;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Make(int count) {
        for (int i = 0; i < count; i++) Kept.Add(new Widget());
    }

    static void Obey() {
        Console.WriteLine(Process.GetCurrentProcess().Id);
        for (string line; (line = Console.ReadLine()) != null; Console.WriteLine(Kept.Count)) Make(int.Parse(line));
    }

    static void Churn() {
        for (int i = 0; ; i++) {
            sink = new byte[i % 5000];
            if (i % 2000 == 0) Thread.Sleep(1);
        }
    }

    static void Main(string[] arguments) {
        if (arguments.Length > 0) new Thread(Churn) { IsBackground = true }.Start();
        var worker = new Thread(Obey) { Name = "worker" };
        worker.Start();
        worker.Join();
    }
}
