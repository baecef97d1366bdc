// finds: growth Program.Remember
// objects: 200_000
// From a third of the run on, every fourth edit is linked to a history that is never cut.
using System.Text;

class Edit
{
    public Edit Before;
    public char[] Text;
}

static class Program
{
    static Edit last;

    static void Remember() { last = new Edit { Before = last, Text = new char[80] }; }

    static string Render(int id)
    {
        var page = new StringBuilder();
        for (int row = 0; row < 28; row++)
            page.Append((id + row).ToString());
        return page.ToString();
    }

    public static void Main()
    {
        for (int id = 0; id < 600000; id++) {
            Render(id);
            if (id >= 200000 && id % 4 == 0)
                Remember();
        }
    }
}
