// Fills the nursery with pinned objects as often as its argument says, with half a second of calm
// after each time.
using System;
using System.Runtime.InteropServices;
using System.Threading;

static class Spells {
    static object sink;

    static void Churn(int count) {
        for (int i = 0; i < count; i++)
            sink = new long[2];
    }

    static void Main(string[] arguments) {
        var pins = new GCHandle[60000];
        for (int left = int.Parse(arguments[0]); left > 0; left--) {
            for (int i = 0; i < pins.Length; i++)
                pins[i] = GCHandle.Alloc(new byte[64], GCHandleType.Pinned);
            Churn(20000);
            foreach (var pin in pins)
                pin.Free();
            GC.Collect();
            Churn(400000);
            Thread.Sleep(500);
        }
    }
}
