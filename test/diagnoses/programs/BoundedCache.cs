// finds: nothing
// A cache of 30,000 pages fills early, and from then on drops its oldest for each new one.
using System.Collections.Generic;
using System.Text;

static class Program
{
    static readonly Dictionary<int, string> pages = new Dictionary<int, string>();
    static readonly Queue<int> order = new Queue<int>();

    static string Render(int id)
    {
        var page = new StringBuilder();
        for (int row = 0; row < 12; row++)
            page.Append((id + row).ToString());
        return page.ToString();
    }

    public static void Main()
    {
        for (int id = 0; id < 1200000; id++) {
            pages[id] = Render(id);
            order.Enqueue(id);
            if (order.Count > 30000)
                pages.Remove(order.Dequeue());
        }
    }
}
