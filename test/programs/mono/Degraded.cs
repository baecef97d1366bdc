// Makes 100,000 Cells and 200 large arrays. With "pin" it first fills the nursery with pinned arrays.
using System;
using System.Runtime.InteropServices;
using System.Threading;

class Cell { public long A, B; }

static class Degraded {
    static object sink;

    static void Work() {
        for (int i = 0; i < 100000; i++) {
            sink = new Cell { A = i, B = i };
            if (i % 500 == 0) sink = new double[2000];
        }
    }

    static void Pin(GCHandle[] pins) {
        for (int i = 0; i < pins.Length; i++) pins[i] = GCHandle.Alloc(new byte[64], GCHandleType.Pinned);
    }

    static void Main(string[] args) {
        var pins = new GCHandle[args.Length > 0 && args[0] == "pin" ? 60000 : 0];
        Pin(pins);
        var worker = new Thread(Work);
        worker.Start();
        worker.Join();
        foreach (var pin in pins) pin.Free();
        Console.WriteLine("ok");
    }
}
