#include "adapters/common/threshold.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/vfs.h>

#include "adapters/common/poller.h"
#include "base/container.h"
#include "base/memory_status.h"
#include "base/os.h"
#include "config/threshold_names.h"

#define TOPIC "snapshot at"

/* From the kernel's headers, which a system with musl may lack. */
#define TMPFS_MAGIC 0x01021994
#define RAMFS_MAGIC 0x858458f6

enum {
    /* A process is filling its container if it has lately taken this part of the room that the
     * threshold leaves. */
    ROOM_SHARE = 3,
    /* The biggest process waits so many polls for another to say that it is filling the container.
     */
    POLLS_OF_PATIENCE = 3,
    /* A child that is forked above the size is due once it has grown by this part. */
    CHILD_GROWTH_SHARE = 4,
    /* The container's use is recorded in steps of this part of its limit. */
    USE_STEPS = 100,
};

typedef enum {
    BELOW,
    DUE,
    TAKING,
    OVER,
} stage;

/* The poller's thread holds this only within its own lock, so no fork finds it held. A thread of
 * the program holds it only while it can't fork. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sl_threshold_setting setting;
static sl_container container;
static sl_memory_status status;
static bool has_said;

static sl_recorder *recorder; /* or NULL */
static void (*request)(unsigned repeats);
static stage progress;
static unsigned repeats;
static bool has_warned;
static uint64_t threshold_bytes;
static uint64_t resident_bytes;   /* as last read, which in a new child is the parent's */
static uint64_t earlier_bytes[2]; /* the least resident in each of the last two seconds below */
static uint64_t second_start_ns;
static unsigned polls_as_biggest;
static uint64_t written_use;
static uint64_t written_ns;

static void describe(const char *key, uint64_t bytes)
{
    char text[24];
    int size = bytes ? snprintf(text, sizeof text, "%" PRIu64, bytes) : 0;
    sl_recorder_describe(recorder, key, (sl_text){text, (size_t)size, NULL});
}

/* ---- Watching ---- */

/* A fall is written once a second at most, which bounds the rises too. */
static void note_use(uint64_t used)
{
    uint64_t step = container.limit.bytes / USE_STEPS;
    uint64_t now_ns = sl_os_monotonic_ns();
    bool has_fallen = used + 2 * step < written_use && now_ns - written_ns >= SL_SECOND_NS;
    if (!used || (used < written_use + step && !has_fallen))
        return;
    describe(SL_CONTAINER_USE_PROPERTY, used);
    written_use = used;
    written_ns = now_ns;
}

/* The growth since a second or two before the container passed the threshold. */
static uint64_t find_growth(bool is_past)
{
    uint64_t now_ns = sl_os_monotonic_ns();
    if (!is_past && now_ns - second_start_ns >= SL_SECOND_NS) {
        earlier_bytes[0] = earlier_bytes[1];
        earlier_bytes[1] = resident_bytes;
        second_start_ns = now_ns;
    }
    earlier_bytes[1] = sl_lesser_of(earlier_bytes[1], resident_bytes);
    return resident_bytes - sl_lesser_of(earlier_bytes[0], earlier_bytes[1]);
}

/* The kernel kills the biggest process, but another may be the one that fills the container. That
 * one tells the others that it is as big as the limit. */
static bool is_to_blame(uint64_t used)
{
    uint64_t limit = container.limit.bytes;
    bool is_past = used >= threshold_bytes;
    bool is_filling = find_growth(is_past) >= (limit - threshold_bytes) / ROOM_SHARE && is_past;
    bool is_biggest = sl_container_is_biggest(&container, is_filling ? limit : resident_bytes);
    polls_as_biggest = is_past && is_biggest ? polls_as_biggest + 1 : 0;
    return is_filling || polls_as_biggest > POLLS_OF_PATIENCE;
}

static bool is_past_threshold(void)
{
    resident_bytes = sl_memory_status_read(&status).resident_bytes;
    uint64_t used = container.limit.bytes ? sl_container_used_bytes(&container) : 0;
    note_use(used);
    return setting.percent && used ? is_to_blame(used) : resident_bytes >= threshold_bytes;
}

/* The warning is written first and withdrawn later, since a kill leaves no time to write one. */
static void watch(void)
{
    pthread_mutex_lock(&lock);
    bool is_past = is_past_threshold();
    repeats = progress == DUE ? repeats + 1 : 0;
    if (progress == BELOW || progress == DUE)
        progress = is_past ? DUE : BELOW;
    bool is_due = progress == DUE;
    if (is_due && !has_warned)
        sl_recorder_warn(recorder, TOPIC,
                         "memory passed --snapshot-at, but the process came to no safe point while "
                         "it was its turn, so there is no snapshot; try a lower threshold");
    has_warned |= is_due;
    pthread_mutex_unlock(&lock);
    if (is_due)
        request(repeats);
}

/* ---- Start and stop ---- */

void sl_threshold_attach(sl_threshold_setting wanted)
{
    setting = wanted;
    has_said = false;
    resident_bytes = 0;
    if (sl_threshold_is_set(wanted))
        sl_memory_limit_find("/proc/self", &container.limit);
}

static bool is_in_memory(const char *path)
{
    struct statfs volume;
    return statfs(path, &volume) == 0 &&
           (volume.f_type == TMPFS_MAGIC || (uint32_t)volume.f_type == RAMFS_MAGIC);
}

static const char *find_obstacle(const char *path)
{
    uint64_t limit = container.limit.bytes;
    if (setting.percent && !limit)
        return "this process has no memory limit to take a share of; give a size such as 800MB";
    if (limit && setting.bytes >= limit)
        return "the size is not below the container's limit; give a share such as 80%";
    if (limit && threshold_bytes > limit / 2 && is_in_memory(path))
        return "the recording is in a tmpfs, where a snapshot could fill the container; record to "
               "a disk";
    return NULL;
}

/* A forked child says nothing that its parent has said. */
static void give_up(sl_recorder *told, const char *reason)
{
    char text[256];
    snprintf(text, sizeof text, "--snapshot-at takes no snapshot: %s", reason);
    if (!has_said)
        sl_say("%s", text);
    has_said = true;
    sl_recorder_warn(told, TOPIC, text);
}

void sl_threshold_open(sl_recorder *opened, void (*wanted)(unsigned repeats), const char *obstacle)
{
    if (!sl_threshold_is_set(setting))
        return;
    threshold_bytes = setting.bytes + container.limit.bytes / 100 * setting.percent;
    obstacle = obstacle ? obstacle : find_obstacle(sl_recorder_path(opened));
    if (obstacle) {
        give_up(opened, obstacle);
        return;
    }
    if (setting.bytes && resident_bytes >= setting.bytes)
        threshold_bytes = resident_bytes + resident_bytes / CHILD_GROWTH_SHARE;
    recorder = opened;
    request = wanted;
    progress = BELOW;
    has_warned = false;
    written_use = 0;
    earlier_bytes[0] = earlier_bytes[1] = UINT64_MAX;
    polls_as_biggest = 0;
    /* This opens the files, and tells the others of this process before any of them is due. */
    is_past_threshold();
    sl_poller_start(SL_POLL_THRESHOLD, watch);
}

void sl_threshold_close(void)
{
    if (!recorder)
        return;
    sl_poller_stop(SL_POLL_THRESHOLD);
    recorder = NULL;
    progress = OVER;
    sl_container_close(&container);
    sl_memory_status_close(&status);
}

/* ---- The snapshot ---- */

bool sl_threshold_begin(void)
{
    pthread_mutex_lock(&lock);
    bool begins = progress == DUE && (!container.limit.bytes || sl_container_take_turn(&container));
    if (begins) {
        progress = TAKING;
        describe(SL_THRESHOLD_PROPERTY, resident_bytes);
        sl_recorder_warn(recorder, TOPIC,
                         "the snapshot of --snapshot-at was begun, but not finished");
    }
    pthread_mutex_unlock(&lock);
    return begins;
}

/* A finalizer may have ended the recording meanwhile, or forked. */
void sl_threshold_end(const char *failure)
{
    pthread_mutex_lock(&lock);
    if (progress == TAKING) {
        progress = OVER;
        describe(SL_THRESHOLD_PROPERTY, 0);
        if (failure)
            give_up(recorder, failure);
        else
            sl_recorder_warn(recorder, TOPIC, "");
        if (container.limit.bytes)
            sl_container_end_turn(&container);
    }
    pthread_mutex_unlock(&lock);
}
