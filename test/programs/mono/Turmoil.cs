// Many threads that come and go, allocate 240,000 Nodes, collect, throw and make code, all at once.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Linq.Expressions;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

class Node { public Node Next; public byte[] Payload; }

static class Turmoil {
    static readonly Node[] kept = new Node[4096];

    static void Work(int seed) {
        var random = new Random(seed);
        Node list = null;
        for (int i = 0; i < 5000; i++) {
            list = new Node { Next = i % 100 == 0 ? null : list, Payload = new byte[random.Next(i % 200 == 0 ? 40000 : 400)] };
            if (i % 7 == 0) kept[random.Next(kept.Length)] = list;
            if (i % 1000 == 0) GCHandle.Alloc(list.Payload, GCHandleType.Pinned).Free();
            if (i % 1000 == 1) try { throw new FormatException(string.Intern("n" + i)); } catch (FormatException) {}
        }
        if (seed % 8 == 0) GC.Collect();
        if (seed % 6 == 0) Expression.Lambda<Func<object>>(Expression.New(typeof(List<int>))).Compile()();
    }

    static void Visit() { GC.KeepAlive(Enumerable.Range(0, 2000).Select(i => i.ToString()).ToList()); }

    static void Main() {
        var pool = Enumerable.Range(0, 16).Select(seed => Task.Run(() => Work(seed))).ToArray();
        var threads = Enumerable.Range(16, 32).Select(seed => new Thread(() => Work(seed))).ToList();
        threads.ForEach(thread => thread.Start());
        var domain = AppDomain.CreateDomain("guest");
        domain.DoCallBack(Visit);
        AppDomain.Unload(domain);
        threads.ForEach(thread => thread.Join());
        Task.WaitAll(pool);
        Console.WriteLine("ok");
    }
}
