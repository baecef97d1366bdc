using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Threading;

namespace Shop
{
    class Session { public byte[] Payload = new byte[1000]; }
    class Listener { public void Handle() { } }
    class Entry { }
    class Local { }
    class Handled { }
    class Weak { }
    class Base { public Item Inherited { get; set; } }
    class Item { }
    class Derived : Base { public long Padding = 1; public Pair Both; }
    class Inner { }
    struct Pair { public long First; public Inner Second; }

    static class Events
    {
        public static event Action Changed;
        public static event Action Closed;
        public static bool AreHeard { get { return Changed != null && Closed != null; } }
    }

    static class Program
    {
        static readonly Dictionary<int, Entry> cache = new Dictionary<int, Entry>();
        static readonly List<Derived> derived = new List<Derived>();
        static readonly List<Weak> strong = new List<Weak>();
        static readonly List<WeakReference> weak = new List<WeakReference>();
        [ThreadStatic] static List<Local> locals;

        static void Subscribe()
        {
            var session = new Session(); // sessions
            Events.Changed += () => GC.KeepAlive(session);
        }

        static void Leak()
        {
            for (int i = 0; i < 500; i++) {
                Subscribe();
                Events.Closed += new Listener().Handle;
                cache[i] = new Entry();
                derived.Add(new Derived { Inherited = new Item(), Both = new Pair { Second = new Inner() } });
                GCHandle.Alloc(new Handled());
                strong.Add(new Weak());
                weak.Add(new WeakReference(strong[i]));
                if (i % 100 == 0)
                    GC.Collect(0);
            }
        }

        static int Main(string[] arguments)
        {
            // On a thread that ends, so that no stack holds any of it.
            var worker = new Thread(Leak);
            worker.Start();
            worker.Join();
            locals = new List<Local>();
            for (int i = 0; i < 500; i++)
                locals.Add(new Local());
            if (arguments.Length > 0 && arguments[0] == "exit")
                Environment.Exit(0);
            if (arguments.Length > 0 && arguments[0] == "throw")
                throw new InvalidOperationException();
            return Events.AreHeard ? 0 : 1;
        }
    }
}
