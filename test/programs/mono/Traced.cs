// Prints its pid, and then does a known piece of work for each line of input. With "once" it only works.
using System;
using System.Diagnostics;
using System.Threading;

class Item {}

static class Traced {
    static object sink;

    static void Allocate() {
        for (int i = 0; i < 300; i++) sink = new Item();
        for (int i = 0; i < 20; i++) sink = new Item[5000];
    }

    static void Work() {
        var worker = new Thread(Allocate) { Name = "worker" };
        worker.Start();
        worker.Join();
        GC.Collect(0);
        GC.Collect();
    }

    static void Serve() {
        Console.WriteLine(Process.GetCurrentProcess().Id);
        while (Console.ReadLine() != null) { Work(); Console.WriteLine(); }
    }

    static void Main(string[] args) { if (args.Length > 0) Work(); else Serve(); }
}
