// Allocates in bursts with rests between them, and prints when each was. No collection runs meanwhile.
using System;
using System.Diagnostics;
using System.Globalization;
using System.Threading;

class Item { }

class Phases
{
    public static object Last;

    static string Now()
    {
        return (DateTime.UtcNow - new DateTime(1970, 1, 1)).TotalSeconds.ToString("F3", CultureInfo.InvariantCulture);
    }

    static void Main(string[] arguments)
    {
        foreach (int count in new[] { 3000, 0, 500 })
        {
            Thread.Sleep(1500);
            string from = Now();
            for (int i = 0; i < count; i++)
                Last = new Item();
            Console.WriteLine("{0} {1} {2}", count, from, Now());
        }
        if (arguments.Length > 0)
            Process.GetCurrentProcess().Kill();
    }
}
