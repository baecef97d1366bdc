#include "launch/journal.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os.h"

void sl_journal_add(const char *journal, const char *recording_or_empty)
{
    int flags = O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    int fd = journal ? open(journal, flags) : -1;
    if (fd < 0)
        return;
    /* Once the launcher has removed its journal, another user could make a file of that name. */
    struct stat status;
    size_t size = strlen(recording_or_empty) + 1;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid() &&
        (uint64_t)status.st_size + size <= sl_os_file_size_limit())
        sl_os_write_all(fd, recording_or_empty, size);
    close(fd);
}
