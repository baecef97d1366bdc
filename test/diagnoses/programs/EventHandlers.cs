// finds: growth Program.Open or View..ctor
// objects: 225_000
// Every eighth view is added to a static list of handlers, and never taken off.
using System;
using System.Collections.Generic;
using System.Text;

class View
{
    readonly byte[] state = new byte[200];

    public void Refresh() { state[0]++; }
}

static class Program
{
    static readonly List<Action> handlers = new List<Action>();

    static void Open() { handlers.Add(new View().Refresh); }

    static string Render(int id)
    {
        var page = new StringBuilder();
        for (int row = 0; row < 24; row++)
            page.Append((id + row).ToString());
        return page.ToString();
    }

    public static void Main()
    {
        for (int id = 0; id < 600000; id++) {
            Render(id);
            if (id % 8 == 0)
                Open();
        }
    }
}
