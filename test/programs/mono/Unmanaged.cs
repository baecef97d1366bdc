// Loses 60 MB in each of two ways, and frees as much in two others.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

static class Unmanaged {
    [DllImport("libc")] static extern IntPtr calloc(IntPtr count, IntPtr size);
    [DllImport("libc")] static extern IntPtr strdup(string text);
    [DllImport("libc")] static extern void free(IntPtr block);

    static readonly string Text = new string('x', 20000);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void LoseGlobal() { Marshal.WriteByte(Marshal.AllocHGlobal(20000), 1); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void LoseImported() { Marshal.WriteByte(calloc((IntPtr)1, (IntPtr)20000), 1); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void FreeBoth() {
        Marshal.FreeHGlobal(Marshal.AllocHGlobal(20000));
        free(strdup(Text));
    }

    static void Main() {
        var worker = new Thread(() => {
            for (int i = 0; i < 3000; i++) LoseImported();
        }) { Name = "worker" };
        worker.Start();
        for (int i = 0; i < 3000; i++) {
            LoseGlobal();
            FreeBoth();
            if (i % 100 == 0) GC.Collect();
        }
        worker.Join();
    }
}
