#include "remote/process.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "util/containers.h"

typedef struct {
    char text[64];
} proc_path;

static proc_path path_of(int pid, const char *name)
{
    proc_path path;
    snprintf(path.text, sizeof path.text, "/proc/%d/%s", pid, name);
    return path;
}

int sl_process_open(int pid, const char *name, int flags)
{
    return open(path_of(pid, name).text, flags | O_CLOEXEC);
}

static void read_status_line(sl_process_status *status, const char *key, const char *value)
{
    long number = strtol(value, NULL, 10);
    if (strcmp(key, "State") == 0)
        status->state = value[1];
    else if (strcmp(key, "Tgid") == 0)
        status->leader = (int)number;
    else if (strcmp(key, "PPid") == 0)
        status->parent = (int)number;
    else if (strcmp(key, "TracerPid") == 0)
        status->tracer = (int)number;
    else if (strcmp(key, "Threads") == 0)
        status->threads = (int)number;
    else if (strcmp(key, "NSpid") == 0)
        status->inner_pid = (int)strtol(strrchr(value, '\t'), NULL, 10);
    else if (strcmp(key, "Uid") == 0)
        status->user = number;
    else if (strcmp(key, "Gid") == 0)
        status->group = number;
    else if (strcmp(key, "VmRSS") == 0)
        status->resident_bytes = (uint64_t)number * 1024;
    else if (strcmp(key, "x86_Thread_features") == 0)
        status->has_shadow_stack = strstr(value, "shstk");
}

sl_process_status sl_process_status_of(int pid)
{
    sl_process_status status = {.inner_pid = pid, .user = -1, .group = -1};
    FILE *file = fopen(path_of(pid, "status").text, "re");
    char line[256];
    while (file && fgets(line, sizeof line, file)) {
        char *colon = strstr(line, ":\t");
        if (!colon)
            continue;
        *colon = '\0';
        read_status_line(&status, line, colon + 1);
    }
    if (file)
        fclose(file);
    return status;
}

bool sl_process_is_alive(int pid)
{
    sl_process_status status = sl_process_status_of(pid);
    return status.threads > 1 || (status.state && status.state != 'Z' && status.state != 'X');
}

bool sl_process_shares(int pid, const char *name)
{
    char own_path[64];
    snprintf(own_path, sizeof own_path, "/proc/self/%s", name);
    struct stat own;
    struct stat other;
    return stat(own_path, &own) == 0 && stat(path_of(pid, name).text, &other) == 0 &&
           own.st_dev == other.st_dev && own.st_ino == other.st_ino;
}

typedef struct {
    int pid;
    int parent;
} kinship;

static sl_vector list_processes(void)
{
    sl_vector all = SL_VECTOR_OF(kinship);
    DIR *folder = opendir("/proc");
    for (const struct dirent *entry = NULL; folder && (entry = readdir(folder));) {
        int pid = (int)strtol(entry->d_name, NULL, 10);
        if (pid > 0)
            sl_append(&all, &(kinship){pid, sl_process_status_of(pid).parent});
    }
    if (folder)
        closedir(folder);
    return all;
}

static bool has_pid(const sl_vector *pids, int wanted)
{
    SL_FOR_EACH (const int, pid, pids) {
        if (*pid == wanted)
            return true;
    }
    return false;
}

void sl_process_add_descendants(sl_vector *pids)
{
    sl_vector all = list_processes();
    for (size_t i = 0; i < pids->count; i++) {
        SL_FOR_EACH (const kinship, each, &all) {
            if (each->parent == *(int *)sl_vector_at(pids, i) && !has_pid(pids, each->pid))
                sl_append(pids, &each->pid);
        }
    }
    sl_vector_free(&all);
}

sl_vector sl_process_descendants(int pid)
{
    sl_vector pids = SL_VECTOR_OF(int);
    sl_append(&pids, &pid);
    sl_process_add_descendants(&pids);
    memmove(pids.items, sl_vector_at(&pids, 1), --pids.count * sizeof pid);
    return pids;
}

char *sl_process_variable(int pid, const char *name)
{
    FILE *file = fopen(path_of(pid, "environ").text, "re");
    size_t size = strlen(name);
    char *value = NULL;
    char *entry = NULL;
    size_t capacity = 0;
    while (file && !value && getdelim(&entry, &capacity, '\0', file) > 0) {
        if (strncmp(entry, name, size) == 0 && entry[size] == '=')
            value = sl_format("%s", entry + size + 1);
    }
    free(entry);
    if (file)
        fclose(file);
    return value;
}

uint64_t sl_process_cpu_ns(int pid)
{
    clockid_t clock = 0;
    struct timespec used;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return 0;
    return (uint64_t)used.tv_sec * SL_SECOND_NS + (uint64_t)used.tv_nsec;
}
