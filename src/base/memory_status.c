#include "base/memory_status.h"

sl_memory_figures sl_memory_status_read(sl_memory_status *status)
{
    sl_proc_file_read_text(&status->file, "/proc/self/status", status->text, sizeof status->text);
    return (sl_memory_figures){sl_proc_text_bytes(status->text, "\nVmRSS:"),
                               sl_proc_text_bytes(status->text, "\nVmHWM:")};
}

void sl_memory_status_close(sl_memory_status *status)
{
    sl_proc_file_close(&status->file);
}
