#include "remote/target.h"

#include <errno.h>
#include <unistd.h>

#include "base/folder.h"
#include "config/settings.h"
#include "reader/elf_file.h"
#include "remote/process.h"
#include "remote/tracee.h"
#include "util/errors.h"
#include "util/paths.h"

#define GNU_SUFFIX "-gnu"
#define GLIBC_PREFIX "GLIBC_"

enum {
    OLDEST_RUBY = 301,
    NEWEST_RUBY = 400,
    LISTED_PIDS_MAX = 8,
};

/* ---- Which runtime ---- */

static bool is_mono(const sl_address_space *space)
{
    return sl_address_space_image_named(space, "libmonosgen") ||
           sl_address_space_image_named(space, "mono-sgen");
}

static const sl_remote_image *find_ruby(const sl_address_space *space)
{
    SL_FOR_EACH (const sl_remote_image, image, &space->images) {
        if (image->code_start && sl_remote_symbol(space, image, "rb_eval_string"))
            return image;
    }
    return NULL;
}

bool sl_target_has_runtime(int pid)
{
    sl_address_space space;
    sl_address_space_open(&space, pid);
    bool has_runtime =
        sl_address_space_image_named(&space, "libruby") || is_mono(&space) || find_ruby(&space);
    sl_address_space_close(&space);
    return has_runtime;
}

char *sl_list_pids(const sl_vector *pids)
{
    sl_draft list;
    sl_draft_open(&list);
    size_t shown = sl_rows_shown(pids->count, LISTED_PIDS_MAX);
    for (size_t i = 0; i < shown; i++) {
        const char *joint = i + 1 == pids->count ? " and " : ", ";
        fprintf(list.out, "%s%d", i ? joint : "", *(int *)sl_vector_at(pids, i));
    }
    if (shown < pids->count)
        fprintf(list.out, " and %zu more", pids->count - shown);
    return sl_draft_close(&list);
}

/* The pid that users have at hand is often that of a shell or a container's first process. */
static bool refuse_other_program(int pid)
{
    sl_vector descendants = sl_process_descendants(pid);
    sl_vector rubies = SL_VECTOR_OF(int);
    SL_FOR_EACH (const int, descendant, &descendants) {
        if (sl_target_has_runtime(*descendant))
            sl_append(&rubies, descendant);
    }
    char *list = sl_list_pids(&rubies);
    sl_say("process %d is not Ruby; %s%s", pid,
           *list ? "among its descendants, try " : "find the right pid with: pgrep -a ruby", list);
    free(list);
    sl_vector_free(&rubies);
    sl_vector_free(&descendants);
    return false;
}

/* ---- Permission ---- */

static bool refuse_permission(int pid, const sl_process_status *status)
{
    FILE *yama = fopen("/proc/sys/kernel/yama/ptrace_scope", "re");
    int scope = yama ? fgetc(yama) : '0';
    if (yama)
        fclose(yama);
    if (scope == '3')
        return SL_FAIL("cannot trace process %d: kernel.yama.ptrace_scope is 3, which lasts until "
                       "a reboot; start it with slotlight run --idle instead",
                       pid);
    if (geteuid() != 0 && status->user != (long)geteuid())
        return SL_FAIL("cannot trace process %d: it is another user's; use sudo, or get "
                       "CAP_SYS_PTRACE",
                       pid);
    if (geteuid() != 0 && scope != '0')
        return SL_FAIL("cannot trace process %d: kernel.yama.ptrace_scope is %c; use sudo, get "
                       "CAP_SYS_PTRACE, or run: sysctl kernel.yama.ptrace_scope=0",
                       pid, scope);
    return SL_FAIL("cannot trace process %d without CAP_SYS_PTRACE; use sudo, attach from the "
                   "host, or start the container with --cap-add SYS_PTRACE",
                   pid);
}

static bool is_free_to_trace(int pid, const sl_process_status *status)
{
    if (status->tracer)
        return SL_FAIL("process %d is traced by process %d; detach that debugger first", pid,
                       status->tracer);
    if (status->state == 'T')
        return SL_FAIL("process %d is stopped; let it go on first: kill -CONT %d", pid, pid);
    if (status->has_shadow_stack || !sl_tracee_is_supported())
        return SL_FAIL("attaching needs x86-64 with no shadow stack; start the program with "
                       "slotlight run --idle instead");
    return true;
}

static bool allows_control(const sl_target *target)
{
    char *value = sl_process_variable(target->pid, "SLOTLIGHT_CONTROL");
    bool is_allowed = sl_settings_value_allows_control(value) &&
                      !sl_address_space_image_named(&target->space, SL_EXTENSION_NAME) &&
                      !sl_address_space_image_named(&target->space, "libmono-profiler-slotlight");
    free(value);
    return is_allowed || SL_FAIL("process %d has switched Slotlight's control off; start it "
                                 "without SLOTLIGHT_CONTROL=off or control: false",
                                 target->pid);
}

/* ---- The extension ---- */

/* Keeps only what a version or a platform can have, since it goes into a path. */
static void read_word(const sl_target *target, const char *symbol, char *word, size_t capacity)
{
    uintptr_t address = sl_remote_symbol(&target->space, target->ruby, symbol);
    if (!sl_address_space_read(&target->space, address, word, capacity))
        word[0] = '\0';
    word[capacity - 1] = '\0';
    word[strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789._-")] = '\0';
}

static char *find_extension(const char *name)
{
    char *folder = sl_path_beside_command(name);
    char *path = sl_format("%s/" SL_EXTENSION_NAME, folder);
    free(folder);
    if (access(path, R_OK) == 0)
        return path;
    free(path);
    return NULL;
}

static bool choose_extension(sl_target *target)
{
    char engine[16];
    char platform[48];
    read_word(target, "ruby_engine", engine, sizeof engine);
    read_word(target, "ruby_version", target->version, sizeof target->version);
    read_word(target, "ruby_platform", platform, sizeof platform);
    char *rest = NULL;
    long major = strtol(target->version, &rest, 10);
    long minor = *rest ? strtol(rest + 1, NULL, 10) : 0;
    if (strcmp(engine, "ruby") != 0 || major * 100 + minor < OLDEST_RUBY ||
        major * 100 + minor > NEWEST_RUBY)
        return SL_FAIL("process %d is %s %s, and Slotlight knows only CRuby 3.1 to 4.0",
                       target->pid, engine, target->version);
    /* Debian calls a platform x86_64-linux-gnu that others call x86_64-linux. */
    char *suffix = strstr(platform, GNU_SUFFIX);
    if (suffix)
        *suffix = '\0';
    char *name = sl_format("ruby-%ld.%ld-%s", major, minor, platform);
    target->extension = find_extension(name);
    if (!target->extension)
        sl_say("process %d needs Slotlight's extension for %s; install the gem with such a Ruby, "
               "and use that slotlight",
               target->pid, name);
    free(name);
    return target->extension;
}

/* A container's glibc can be older than the one that the extension was built with. */
static bool has_needed_glibc(const sl_target *target)
{
    sl_elf_file file;
    if (!sl_elf_open(&file, target->extension))
        return SL_FAIL("cannot read %s; install Slotlight again", target->extension);
    size_t needed_size = 0;
    size_t offered_size = 0;
    char *needed = sl_elf_dynamic_names(&file, &needed_size);
    char *offered = sl_remote_names(&target->space, target->libc, &offered_size);
    const char *missing = NULL;
    for (size_t at = 0; offered && at < needed_size; at += strlen(needed + at) + 1) {
        const char *name = needed + at;
        if (strncmp(name, GLIBC_PREFIX, strlen(GLIBC_PREFIX)) == 0 &&
            !memmem(offered, offered_size, name, strlen(name) + 1))
            missing = name;
    }
    if (missing)
        sl_say("process %d has a C library without %s, which this extension needs; install "
               "Slotlight in its container, and use that slotlight",
               target->pid, missing);
    free(offered);
    free(needed);
    sl_elf_close(&file);
    return !missing;
}

/* ---- What is called in it ---- */

static bool find_entry_points(sl_target *target)
{
    const sl_address_space *space = &target->space;
    target->register_job = sl_remote_symbol(space, target->ruby, "rb_postponed_job_register_one");
    target->load_extension = sl_remote_symbol(space, target->ruby, "dln_load");
    target->program_name = sl_remote_symbol(space, target->ruby, "rb_argv0");
    SL_FOR_EACH (const sl_remote_image, image, &space->images) {
        if (!target->libc && image->code_start &&
            sl_remote_symbol(space, image, "__libc_start_main"))
            target->libc = image;
    }
    target->sigreturn = target->libc ? sl_tracee_find_sigreturn(space, target->libc) : 0;
    return (target->register_job && target->load_extension && target->program_name &&
            target->sigreturn) ||
           SL_FAIL("process %d is a Ruby that can't load an extension from outside; start it with "
                   "slotlight run --idle instead",
                   target->pid);
}

bool sl_target_open(sl_target *target, int pid)
{
    *target = (sl_target){.pid = pid};
    int error = sl_address_space_open(&target->space, pid);
    sl_process_status status = sl_process_status_of(pid);
    if (!sl_process_is_alive(pid))
        return SL_FAIL("there is no process %d", pid);
    if (status.leader != pid)
        return SL_FAIL("%d is a thread of process %d; attach to that", pid, status.leader);
    if (!allows_control(target))
        return false;
    if (is_mono(&target->space))
        return SL_FAIL(
            "process %d is Mono, which loads a profiler only at its start; start it with "
            "slotlight run --idle, and attach then",
            pid);
    if (error == EACCES || error == EPERM)
        return refuse_permission(pid, &status);
    target->ruby = find_ruby(&target->space);
    if (!target->ruby)
        return refuse_other_program(pid);
    return choose_extension(target) && is_free_to_trace(pid, &status) &&
           find_entry_points(target) && has_needed_glibc(target);
}

void sl_target_close(sl_target *target)
{
    sl_address_space_close(&target->space);
    free(target->extension);
    target->extension = NULL;
}
