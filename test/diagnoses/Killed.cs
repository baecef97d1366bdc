// Runs a program, and ends it with SIGKILL once its work is done.
using System.Runtime.InteropServices;

static class Killed
{
    const int SIGKILL = 9;

    [DllImport("libc")]
    static extern int raise(int signal);

    static void Main()
    {
        Program.Main();
        raise(SIGKILL);
    }
}
