// Prints its pid, and then makes as many objects as each line of its input says, on an old thread.
// A line that begins with a name moves the work to a new thread of that name, for good.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading;

class Widget { }
class Mayfly { }

class Obedient {
    static readonly List<Widget> Kept = new List<Widget>();
    static volatile object sink;
    static volatile bool isEnding;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Make(int count) {
        for (int i = 0; i < count; i++) Kept.Add(new Widget());
    }

    static void Obey() {
        for (string line; (line = Console.ReadLine()) != null; Console.WriteLine(Kept.Count)) {
            if (char.IsLetter(line[0])) {
                Work(line, Kept.Count);
                return;
            }
            Make(int.Parse(line));
        }
    }

    static void Work(string name, int greeting) {
        var worker = new Thread(() => { Console.WriteLine(greeting); Obey(); }) { Name = name };
        worker.Start();
        worker.Join();
    }

    static void Churn() {
        for (int i = 0; ; i++) {
            sink = new byte[i % 5000];
            if (i % 2000 == 0) Thread.Sleep(1);
        }
    }

    static void Flit() {
        for (int i = 0; i < 1000; i++) sink = new Mayfly();
    }

    static void Swarm() {
        for (; !isEnding; Thread.Sleep(2)) {
            var brief = new Thread(Flit) { IsBackground = true, Name = "brief" };
            brief.Start();
            brief.Join();
        }
    }

    static void Main(string[] arguments) {
        if (arguments.Length > 0) new Thread(Churn) { IsBackground = true }.Start();
        // Mono can abort if a thread starts while it shuts down, so it must wait for this one.
        if (arguments.Length > 1) new Thread(Swarm).Start();
        Work("worker", Process.GetCurrentProcess().Id);
        isEnding = true;
    }
}
