// Prints its pid. For each line of its input it works on a deep stack, collects, and prints its address space in kB.
using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

// Its finalizer never returns, so a profiler can leave no work to that thread.
class Stuck {
    public static readonly ManualResetEvent HasBegun = new ManualResetEvent(false);
    ~Stuck() { HasBegun.Set(); Thread.Sleep(Timeout.Infinite); }
}

static class AddressSpace {
    const int ThreadCpuClock = 3;
    struct Timespec { public long Seconds, Nanoseconds; }

    [DllImport("libc")] static extern int clock_gettime(int clock, out Timespec time);

    static double Cpu() { Timespec now; clock_gettime(ThreadCpuClock, out now); return now.Seconds + now.Nanoseconds / 1e9; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Work() {
        for (double end = Cpu() + 0.3; Cpu() < end;) {}
        GC.Collect();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static unsafe void Descend(int levels) {
        byte* padding = stackalloc byte[4000];
        if (levels > 0) Descend(levels - 1); else Work();
        padding[0] = 1;
    }

    static void Main(string[] arguments) {
        // Each of these threads has a malloc arena of its own, unless malloc's settings were changed.
        for (int i = 0; i < 2; i++) new Thread(() => Thread.Sleep(Timeout.Infinite)) { IsBackground = true }.Start();
        if (arguments.Contains("stuck")) do { new Stuck(); GC.Collect(0); } while (!Stuck.HasBegun.WaitOne(10));
        Console.WriteLine(Process.GetCurrentProcess().Id);
        while (Console.ReadLine() != null) {
            Descend(100);
            string line = File.ReadAllLines("/proc/self/status").First(each => each.StartsWith("VmSize:"));
            Console.WriteLine(new string(line.Where(char.IsDigit).ToArray()));
        }
    }
}
