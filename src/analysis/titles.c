#include "analysis/titles.h"

#include "base/folder.h"
#include "util/containers.h"

const char *const sl_role_names[] = {
    [SL_ROLE_ONE_OFF] = "one-off", [SL_ROLE_PARENT] = "parent", [SL_ROLE_WORKER] = "worker"};

/* ---- Recordings that have no title ---- */

static const sl_source_frame *top_of(const sl_recording *recording, sl_stack_id stack)
{
    return sl_frame_at(recording, sl_stack_at(recording, stack)->frame);
}

/* The file that `bundle exec` ran in its own process, or NULL. */
static const char *loaded_by_bundler(const sl_recording *recording)
{
    SL_FOR_EACH (const sl_stack_node, node, &recording->stacks) {
        const sl_source_frame *frame = sl_frame_at(recording, node->frame);
        const sl_source_frame *caller = top_of(recording, node->callers);
        sl_stack_id below = sl_stack_at(recording, node->callers)->callers;
        if (frame->file && strcmp(caller->method, "load") == 0 &&
            strcmp(top_of(recording, below)->method, "kernel_load") == 0)
            return sl_file_at(recording, frame->file)->path;
    }
    return NULL;
}

/* A child's first stack is still within the call that made it. */
static bool begins_in_fork(const sl_recording *recording)
{
    for (sl_stack_id stack = 1;
         stack < recording->stacks.count && sl_stack_at(recording, stack)->callers == stack - 1;
         stack++) {
        const sl_source_frame *frame = top_of(recording, stack);
        if (!frame->file && (!strcmp(frame->method, "fork") || !strcmp(frame->method, "_fork")))
            return true;
    }
    return false;
}

/* ---- Titles ---- */

static void replace(char **text, char *with)
{
    free(*text);
    *text = with;
}

/* The size of a title without the number at its end. */
static size_t size_of_kind(const char *title)
{
    size_t size = strlen(title);
    while (size > 0 && title[size - 1] >= '0' && title[size - 1] <= '9')
        size--;
    return size > 1 && title[size] && strchr(" .-_", title[size - 1]) ? size - 1 : strlen(title);
}

/* A number belongs to the last word, so "puma cluster worker 1" needs no "cluster". */
static char *shorten(const char *title)
{
    size_t size = size_of_kind(title);
    const char *first = memchr(title, ' ', size);
    const char *last = memrchr(title, ' ', size);
    if (!title[size] || first == last)
        return sl_format("%s", title);
    return sl_format("%.*s%s", (int)(first - title), title, last);
}

static void set_title(sl_process *process, char *title)
{
    replace(&process->title, title);
    replace(&process->kind_title, sl_format("%.*s", (int)size_of_kind(title), title));
}

void sl_titles_read(sl_process *process, const sl_recording *recording)
{
    const char *title = sl_recording_property(recording, "title", NULL);
    const char *parent = sl_recording_property(recording, "forked from", NULL);
    process->is_forked = parent || (!title && begins_in_fork(recording));
    process->is_daemon = sl_recording_property(recording, "daemon", NULL) != NULL;
    process->forked_from = parent               ? (uint32_t)strtoul(parent, NULL, 10)
                           : process->is_forked ? recording->parent_pid
                                                : 0;
    if (!title || !*title) {
        const char *loaded = loaded_by_bundler(recording);
        title = sl_path_name(loaded ? loaded : process->program);
    }
    const char *runtime = process->runtime;
    if (*title == '-')
        set_title(process, sl_format("%.*s %s", (int)strcspn(runtime, " "), runtime, title));
    else
        set_title(process, *title ? shorten(title) : sl_format("%s", runtime));
}

/* ---- Roles ---- */

/* After an exec a pid has several processes, and the parent is the last that began in time. */
static sl_process *find_parent(const sl_vector *processes, const sl_process *child)
{
    sl_process *parent = NULL;
    SL_FOR_EACH (sl_process, other, processes) {
        if (other != child && other->run == child->run && other->pid == child->forked_from &&
            other->first_unix_ns <= child->first_unix_ns &&
            (!parent || other->start_unix_ns > parent->start_unix_ns))
            parent = other;
    }
    return parent;
}

/* As after `exit if fork`: an only child that outlives its parent has taken that one's place. */
static bool has_taken_over(const sl_vector *processes, const sl_process *child,
                           const sl_process *parent)
{
    if (!parent || parent->ending != SL_ENDING_COMPLETE ||
        sl_process_end_ns(parent) >= sl_process_end_ns(child))
        return false;
    SL_FOR_EACH (const sl_process, other, processes) {
        if (other->run == child->run && other->forked_from == parent->pid &&
            other->pid != child->pid)
            return false;
    }
    return true;
}

static bool is_titled_as_worker_of(const sl_process *worker, const sl_process *parent)
{
    size_t size = strlen(parent->title);
    return strncmp(worker->kind_title, parent->title, size) == 0 &&
           strcmp(worker->kind_title + size, " worker") == 0;
}

/* The parent of a "puma worker" is the "puma master", and a worker that has kept its parent's title
 * is told apart from it. */
static void name_after_roles(sl_vector *processes)
{
    enum {
        KEEPS,
        MASTER,
        WORKER
    } *changes = sl_zeroed(processes->count + 1, sizeof *changes);
    sl_process *all = processes->items;
    SL_FOR_EACH (sl_process, child, processes) {
        sl_process *parent = child->role == SL_ROLE_WORKER ? find_parent(processes, child) : NULL;
        if (parent && strcmp(child->title, parent->title) == 0 && !strstr(child->title, " worker"))
            changes[child - all] = WORKER;
        else if (parent && parent->role == SL_ROLE_PARENT && is_titled_as_worker_of(child, parent))
            changes[parent - all] = MASTER;
    }
    for (size_t i = 0; i < processes->count; i++) {
        if (changes[i] != KEEPS)
            set_title(&all[i],
                      sl_format("%s %s", all[i].title, changes[i] == MASTER ? "master" : "worker"));
    }
    free(changes);
}

void sl_titles_assign_roles(sl_vector *processes)
{
    SL_FOR_EACH (sl_process, child, processes) {
        sl_process *parent = child->is_forked ? find_parent(processes, child) : NULL;
        if (!child->is_forked || child->is_daemon || has_taken_over(processes, child, parent))
            continue;
        child->role = SL_ROLE_WORKER;
        if (parent && parent->role != SL_ROLE_WORKER)
            parent->role = SL_ROLE_PARENT;
    }
    name_after_roles(processes);
}
