// Measures its own methods by the thread's CPU clock, and its nap by the wall clock, and prints the seconds as JSON.
using System;
using System.Collections.Concurrent;
using System.Diagnostics;
using System.Globalization;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

static class Clocks {
    const int ThreadCpuClock = 3;
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;
    struct Timespec { public long Seconds, Nanoseconds; }

    [DllImport("libc")] static extern int clock_gettime(int clock, out Timespec time);
    [DllImport("libc")] static extern int poll(IntPtr descriptors, IntPtr count, int milliseconds);
    [DllImport("libc")] static extern IntPtr memchr(byte[] bytes, int wanted, IntPtr size);

    static readonly ConcurrentDictionary<string, double> spent = new ConcurrentDictionary<string, double>();
    static readonly byte[] zeroes = new byte[50000000];
    static long sink;

    static double Cpu() { Timespec now; clock_gettime(ThreadCpuClock, out now); return now.Seconds + now.Nanoseconds / 1e9; }

    static void Spin(double seconds) {
        for (double end = Cpu() + seconds; Cpu() < end;)
            for (int i = 0; i < 20000; i++) sink += i;
    }

    static void Measure(Action work) {
        double start = Cpu();
        work();
        spent["Clocks." + work.Method.Name] = Cpu() - start;
    }

    [MethodImpl(Apart)] static void InManagedCode() { Spin(1.2); }
    [MethodImpl(Apart)] static void InC() { for (double end = Cpu() + 0.8; Cpu() < end;) memchr(zeroes, 1, (IntPtr)zeroes.Length); }
    [MethodImpl(Apart)] static void Beside() { Spin(0.6); }
    [MethodImpl(Apart)] static void Nap() { if (poll(IntPtr.Zero, IntPtr.Zero, 700) != 0) Environment.Exit(1); }

    static void MeasureNap() {
        var watch = Stopwatch.StartNew();
        Nap();
        spent["nap"] = watch.Elapsed.TotalSeconds;
    }

    // Each poll starts just as the thread has been busy, which is when a signal would be on its way.
    static void PollBetweenWork() {
        for (int i = 0; i < 700; i++) {
            Spin(0.0003);
            if (poll(IntPtr.Zero, IntPtr.Zero, 1) != 0) Environment.Exit(1);
        }
    }

    static void Main() {
        var threads = new[] { new Thread(() => Measure(Beside)) { Name = "beside" }, new Thread(MeasureNap) { Name = "sleeper" } };
        foreach (var thread in threads) thread.Start();
        Measure(InManagedCode);
        Measure(InC);
        PollBetweenWork();
        foreach (var thread in threads) thread.Join();
        var fields = spent.Select(entry => string.Format(CultureInfo.InvariantCulture, "\"{0}\": {1}", entry.Key, entry.Value));
        Console.WriteLine("{" + string.Join(", ", fields) + "}");
    }
}
