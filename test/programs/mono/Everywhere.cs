// Allocates known numbers from every kind of place. Each class is named for its place.
using System;
using System.Collections.Generic;
using System.Reflection.Emit;
using System.Runtime.InteropServices;
using System.Threading;

public class InThread {}
public class InReflection {}
public class InCatch {}
public class InFinally {}
public class InFilter {}
public class InFinalizer {}
public class InDynamicMethod {}
public class InCallback {}
public class InNativeThread {}
public class InDomain {}
public class InClassConstructor {}
public class InBigFrame {}
public class InRecursion {}

class Finalizable { ~Finalizable() { Everywhere.Sink = new InFinalizer(); } }
class Lazy { public static object Value; static Lazy() { Value = new InClassConstructor(); } }

public static class Everywhere {
    public static object Sink;
    static readonly List<object> kept = new List<object>();

    delegate int Comparer(IntPtr left, IntPtr right);
    delegate IntPtr Start(IntPtr argument);
    [DllImport("libc")] static extern void qsort(int[] items, IntPtr count, IntPtr size, Comparer compare);
    [DllImport("libc")] static extern int pthread_create(out IntPtr thread, IntPtr options, Start start, IntPtr argument);
    [DllImport("libc")] static extern int pthread_join(IntPtr thread, IntPtr result);

    static void Threads() {
        var threads = new List<Thread>();
        for (int i = 0; i < 16; i++)
            threads.Add(new Thread(() => { for (int j = 0; j < 50000; j++) Sink = new InThread(); }) { Name = "maker " + i });
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
    }

    public static void Reflected() { Sink = new InReflection(); }

    static void Reflection() {
        for (int i = 0; i < 1000; i++) {
            typeof(Everywhere).GetMethod("Reflected").Invoke(null, null);
            Sink = Activator.CreateInstance(typeof(InReflection));
        }
    }

    static bool Filter() { Sink = new InFilter(); return true; }

    static void Handlers(string none) {
        for (int i = 0; i < 1000; i++) {
            try {
                try { if (i % 2 == 0) throw new InvalidOperationException(); Sink = none.Length; }
                finally { Sink = new InFinally(); }
            } catch (Exception) when (Filter()) { Sink = new InCatch(); }
        }
    }

    static void Finalizers() {
        var maker = new Thread(() => { for (int i = 0; i < 1000; i++) new Finalizable(); });
        maker.Start();
        maker.Join();
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }

    static void DynamicMethods() {
        for (int i = 0; i < 300; i++) {
            var method = new DynamicMethod("Made" + i, typeof(object), null);
            var code = method.GetILGenerator();
            code.Emit(OpCodes.Newobj, typeof(InDynamicMethod).GetConstructor(Type.EmptyTypes));
            code.Emit(OpCodes.Ret);
            var make = (Func<object>)method.CreateDelegate(typeof(Func<object>));
            for (int j = 0; j < 10; j++) Sink = make();
            if (i % 20 == 0) { GC.Collect(); GC.WaitForPendingFinalizers(); }
        }
    }

    static int Compare(IntPtr left, IntPtr right) { Sink = new InCallback(); return 0; }
    static IntPtr RunNatively(IntPtr unused) { Sink = new InNativeThread(); return unused; }

    static void Callbacks() {
        Start start = RunNatively;
        for (int i = 0; i < 1000; i++) qsort(new int[2], (IntPtr)2, (IntPtr)4, Compare);
        for (int i = 0; i < 100; i++) {
            IntPtr thread;
            pthread_create(out thread, IntPtr.Zero, start, IntPtr.Zero);
            pthread_join(thread, IntPtr.Zero);
        }
        GC.KeepAlive(start);
    }

    static void Visit() {
        for (int i = 0; i < 10000; i++) kept.Add(new InDomain());
        kept.Add(new byte[1000000]);
        GC.Collect();
    }

    static void Domains() {
        for (int i = 0; i < 3; i++) {
            var domain = AppDomain.CreateDomain("guest");
            domain.DoCallBack(Visit);
            AppDomain.Unload(domain);
        }
    }

    unsafe struct Big { public fixed byte Bytes[50000]; }
    unsafe static void Touch(byte* bytes) { bytes[0] = 1; }
    unsafe static void BigFrame() { Big big; Touch(big.Bytes); Sink = new InBigFrame(); }
    unsafe static void GrowingFrame(int size) { byte* bytes = stackalloc byte[size]; Touch(bytes); BigFrame(); }

    static int Recurse(int depth) { Sink = new InRecursion(); return depth == 1 ? 0 : Recurse(depth - 1) + 1; }

    static void Shapes() {
        Sink = new Dictionary<string, List<InThread>>();
        Sink = new InCatch[2, 3];
        Sink = new InCatch[4][];
        Sink = Lazy.Value;
    }

    static void Main() {
        Threads();
        Reflection();
        Handlers(null);
        Finalizers();
        DynamicMethods();
        Callbacks();
        Domains();
        for (int i = 1; i <= 100; i++) GrowingFrame(i * 24);
        Recurse(2000);
        Shapes();
        Console.WriteLine("ok");
    }
}
