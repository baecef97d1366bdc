// Makes 1,000 Items, prints its pid, and ends as its argument says.
using System;
using System.Diagnostics;
using System.Threading;

class Item {}

static class Endings {
    static readonly object[] kept = new object[1000];

    static void Main(string[] args) {
        for (int i = 0; i < kept.Length; i++) kept[i] = new Item();
        GC.Collect();
        new Thread(() => { while (true) GC.KeepAlive(new byte[100]); }) { IsBackground = true }.Start();
        Console.WriteLine(Process.GetCurrentProcess().Id);
        if (args[0] == "throw") throw new InvalidOperationException("unhandled");
        if (args[0] == "exit") Environment.Exit(3);
        if (args[0] == "wait") Thread.Sleep(Timeout.Infinite);
        if (args[0] == "spawn") Process.Start(args[1], "Endings.exe return").WaitForExit();
    }
}
