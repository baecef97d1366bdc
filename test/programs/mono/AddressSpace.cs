using System;
using System.IO;
using System.Linq;
using System.Threading;

// Prints its address space in kB, once a profiler's threads have had time to start.
class AddressSpace
{
    static void Main()
    {
        GC.Collect();
        Thread.Sleep(500);
        string line = File.ReadAllLines("/proc/self/status").First(each => each.StartsWith("VmSize:"));
        Console.WriteLine(new string(line.Where(char.IsDigit).ToArray()));
    }
}
