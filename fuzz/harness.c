#include "harness.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/os.h"
#include "cli/dispatch.h"
#include "cli/options.h"

enum {
    WORDS_MAX = 16,
};

static char *hold_in_file(const uint8_t *bytes, size_t size)
{
    static int fd = -1;
    static char path[32];
    if (fd < 0) {
        fd = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    }
    FUZZ_REQUIRE(ftruncate(fd, 0) == 0 && lseek(fd, 0, SEEK_SET) == 0 &&
                 sl_os_write_all(fd, bytes, size) == 0);
    return path;
}

void fuzz_command(const char *line, const uint8_t *bytes, size_t size)
{
    char *path = hold_in_file(bytes, size);
    char *copy = strdup(line);
    char *words[WORDS_MAX + 1] = {strtok(copy, " ")};
    int count = 1;
    for (char *word = NULL; count < WORDS_MAX && (word = strtok(NULL, " "));)
        words[count++] = strcmp(word, "INPUT") == 0 ? path : word;
    int status = sl_command_run(sl_command_named(sl_commands, words[0]), count, words);
    FUZZ_REQUIRE(status >= 0 && status <= SL_EXIT_BAD_USAGE);
    free(copy);
}
