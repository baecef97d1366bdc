/* What is particular to the operating system. Callable from any thread and inside a GC. */
#ifndef SL_BASE_OS_H
#define SL_BASE_OS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

uint64_t sl_os_monotonic_ns(void);
uint64_t sl_os_unix_ns(void);

/* The calling thread's id, as ps and gdb show it. */
uint32_t sl_os_thread_id(void);

/* The CPU time of all threads of this process. */
uint64_t sl_os_process_cpu_ns(void);

/* The CPU time of a thread of this process, or 0 if it has ended. The id 0 is the caller's. */
uint64_t sl_os_thread_cpu_ns(uint32_t thread_id);

/* Whether that thread is on a core or waits for one, rather than for an event. */
bool sl_os_thread_is_runnable(uint32_t thread_id);

/* Starts a thread with a small stack, which takes none of the program's signals. Returns 0 or an
 * errno. The thread should not call malloc: see base/block.h. */
int sl_os_start_thread(pthread_t *thread, void *(*run)(void *));

/* Finds the bounds of the calling thread's stack. Both are 0 if they can't be told. */
void sl_os_find_own_stack(uintptr_t *low, uintptr_t *high);

/* Copies at most a page from an address that may be anything. Returns false if it can't be read. */
bool sl_os_read_safely(void *copy, uintptr_t address, size_t size);

uint64_t sl_os_random(void);

/* A number that this process keeps across exec, and that no other process has. */
uint64_t sl_os_process_identity(void);

enum {
    SL_OS_MINOR_FAULTS = 3,
    SL_OS_MAJOR_FAULTS = 4,
    SL_OS_USAGE_COUNT = 9,
};

/* The fields of getrusage that Linux fills, by their own names. Times are in microseconds. */
extern const char *const sl_os_usage_names[SL_OS_USAGE_COUNT];
void sl_os_usage(int64_t values[SL_OS_USAGE_COUNT]);

/* The process's resident and data bytes, or 0 if they can't be read. Data is what RLIMIT_DATA
 * counts, touched or not. */
int64_t sl_os_resident_bytes(void);
int64_t sl_os_data_bytes(void);

/* Zeroed pages from the kernel, which leave the program's malloc heap as it was. NULL if none. */
void *sl_os_pages_allocate(size_t size);
void *sl_os_pages_grow(void *pages, size_t size, size_t new_size);
void sl_os_pages_free(void *pages, size_t size);

/* The bytes of all such pages that have not been freed. */
size_t sl_os_pages_in_use(void);

/* Sets who is told, on any thread, of the pages and blocks that Slotlight takes or gives back. */
typedef void sl_own_memory_watcher(uintptr_t address, size_t size, bool is_mapping);
void sl_os_watch_own_memory(sl_own_memory_watcher *watcher);
void sl_os_note_own_memory(const void *address, size_t size, bool is_mapping);

/* Marks a file as being written, until it is closed and unmapped or the process dies.
 * Returns false if another writer has it. */
bool sl_os_file_lock(int fd);
bool sl_os_file_is_locked(int fd);

/* Renumbers a descriptor, so that the program's own get the numbers they would have had. */
int sl_os_move_fd_away(int fd);

/* The largest file that the process may make without getting SIGXFSZ. */
uint64_t sl_os_file_size_limit(void);

/* Writes everything at the file's position. Returns 0 or an errno. */
int sl_os_write_all(int fd, const void *bytes, size_t size);

bool sl_os_process_exists(int pid);

/* Runs a program and waits for it, with no SIGCHLD and no child that `wait` could find. It copies
 * no memory. Returns 0, or an errno if the program could not start. */
int sl_os_run_unseen(const char *const *arguments);

/* Has the kernel kill this process when its parent dies. */
void sl_os_die_with_parent(void);

/* Copies the arguments that ps shows, each with a NUL after it. `text` must be zeroed. */
void sl_os_read_command_line(char *text, size_t capacity);

/* Changes the name and the command line that ps shows. `last_arguments` is the tail of argv. */
void sl_os_rename_process(const char *name, char **last_arguments);

/* Gives the calling thread an empty table of descriptors, apart from the process's. If this fails
 * the thread must end, since it may hold copies. */
bool sl_os_leave_descriptors(void);

/* Like readdir, with no malloc. The caller opens and closes `fd`, and zeroes the rest. */
typedef struct {
    int fd;
    size_t at;
    size_t size;
    char entries[2048];
} sl_os_directory;

/* The next name, which lasts until the next call, or NULL. */
const char *sl_os_directory_next(sl_os_directory *directory);

/* Closes every descriptor but these two. */
void sl_os_close_all_but(int kept, int also_kept);

#endif
