// finds: gc
// The nursery fills often, and each minor GC looks through the deep stacks of threads that only wait.
using System.Threading;

static class CrowdedRoots
{
    static readonly CountdownEvent Parked = new CountdownEvent(8);
    public static byte[] Reply;

    static int Descend(int depth)
    {
        if (depth > 0)
            return Descend(depth - 1) + 1;
        Parked.Signal();
        Thread.Sleep(Timeout.Infinite);
        return 0;
    }

    static void Main()
    {
        for (int i = 0; i < Parked.InitialCount; i++)
            new Thread(() => Descend(100000), 16 << 20) { IsBackground = true }.Start();
        Parked.Wait();
        for (int i = 0; i < 150000; i++)
            Reply = new byte[7000];
    }
}
