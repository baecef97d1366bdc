// finds: gc
// The nursery fills often, and each minor GC looks through one big array that is written to all over.
static class Program
{
    static readonly object[] Owners = new object[8000000];
    public static byte[] Reply;

    public static void Main()
    {
        int at = 0;
        for (int request = 0; request < 80000; request++) {
            Reply = new byte[7000];
            var owner = new object();
            for (int i = 0; i < 250; i++, at = (at + 64) % Owners.Length)
                Owners[at] = owner;
        }
    }
}
