// finds: nothing
// A table of 200,000 names is built in one step, past the middle of the run.
using System.Text;

static class Program
{
    static string[] names;

    static void Build()
    {
        names = new string[200000];
        for (int i = 0; i < names.Length; i++)
            names[i] = "name " + i;
    }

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
            if (id == 350000)
                Build();
            Render(id);
        }
    }
}
