/* glibc keeps a thread's arena in a private thread-local variable, and picks one only while that is
 * NULL. To share an arena it sets the variable and adds one to the arena's count of threads, which
 * it lowers when the thread ends or moves. This file takes the same two steps. */
#include "adapters/mono/malloc_arena.h"

#include <errno.h>
#include <link.h>
#include <string.h>

#include "base/compiler.h"
#include "base/os.h"

/* The end of an arena, from glibc 2.23 on. */
typedef struct {
    uintptr_t last_bin[2]; /* never used, so both point two words before themselves */
    uint32_t bin_map[4];
    uintptr_t next_arena; /* in a ring */
    uintptr_t next_free_arena;
    uintptr_t threads;
} arena_end;

enum {
    ARENA_WORDS_MAX = 288,
    /* Each recording has a new thread. glibc only asks whether the count is 0, so it may be high.
     */
    PLACES = 1 << 30,
};

static uintptr_t arena;
static uintptr_t distance_from_errno; /* of the variable, which is the same on every thread */

/* Only an arena that is the process's only one, with one user, will do. No other thread has called
 * malloc then, so none is changing the count. */
static arena_end *find_end(uintptr_t address)
{
    uintptr_t words[ARENA_WORDS_MAX];
    if (address <= UINT16_MAX || !sl_os_read_safely(words, address, sizeof words))
        return NULL;
    for (size_t i = 0; i + sizeof(arena_end) / sizeof *words <= ARENA_WORDS_MAX; i++) {
        arena_end end;
        memcpy(&end, &words[i], sizeof end);
        uintptr_t at = address + i * sizeof *words;
        if (end.last_bin[0] == at - sizeof end.last_bin && end.last_bin[1] == end.last_bin[0] &&
            end.next_arena == address && !end.next_free_arena && end.threads == 1)
            return (arena_end *)at;
    }
    return NULL;
}

/* libc is the library whose thread-local variables include errno. */
static int search_library(struct dl_phdr_info *library, SL_UNUSED size_t size,
                          SL_UNUSED void *unused)
{
    const uintptr_t *words = library->dlpi_tls_data;
    size_t bytes = 0;
    for (size_t i = 0; words && i < library->dlpi_phnum; i++)
        bytes += library->dlpi_phdr[i].p_type == PT_TLS ? library->dlpi_phdr[i].p_memsz : 0;
    bool is_libc = (uintptr_t)&errno - (uintptr_t)words < bytes;
    for (size_t i = 0; is_libc && !arena && i < bytes / sizeof *words; i++) {
        arena_end *end = find_end(words[i]);
        if (!end)
            continue;
        end->threads += PLACES;
        distance_from_errno = (uintptr_t)&words[i] - (uintptr_t)&errno;
        arena = words[i];
    }
    return is_libc;
}

void sl_malloc_arena_reserve(void)
{
    dl_iterate_phdr(search_library, NULL);
}

void sl_malloc_arena_join(void)
{
    uintptr_t *variable = (uintptr_t *)((uintptr_t)&errno + distance_from_errno);
    if (arena && !*variable)
        *variable = arena;
}
