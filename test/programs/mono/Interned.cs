static class Program
{
    static void Intern(int count, int length)
    {
        for (int i = 0; i < count; i++)
            string.Intern(i.ToString().PadLeft(length, 'x'));
    }

    static void Main()
    {
        Intern(1000, 13);
        Intern(20, 5000);
        Intern(1, 1000000);
        System.GC.Collect();
    }
}
