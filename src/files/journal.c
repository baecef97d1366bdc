#include "files/journal.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/os.h"

static void append(const char *journal, const char *entry, size_t size)
{
    int flags = O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    int fd = journal ? open(journal, flags) : -1;
    if (fd < 0)
        return;
    /* Once the launcher has removed its journal, another user could make a file of that name. */
    struct stat status;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid()) {
        fchmod(fd, S_IRUSR | S_IWUSR | SL_JOURNAL_SEEN_MODE);
        if ((uint64_t)status.st_size + size <= sl_os_file_size_limit())
            sl_os_write_all(fd, entry, size);
    }
    close(fd);
}

void sl_journal_add(const char *journal, uint64_t run, const char *recording)
{
    char entry[PATH_MAX + 24];
    snprintf(entry, sizeof entry, "%" PRIx64 " %s", run, recording);
    append(journal, entry, strlen(entry) + 1);
}

void sl_journal_decline(const char *journal)
{
    append(journal, "", 0);
}
