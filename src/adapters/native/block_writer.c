#include "adapters/native/block_writer.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "adapters/native/c_stacks.h"
#include "adapters/native/live_blocks.h"
#include "adapters/native/lock.h"

/* It keeps batches in their order, and is taken before the sampler's lock and the recorder's. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Each vector of ids has the recorder's, by the sampler's own. */
static struct writer {
    sl_recorder *recorder;
    const sl_malloc_runtime *runtime;
    sl_vector stacks;
    sl_vector frames;
    sl_vector names;
    sl_vector changes; /* sl_sampled_block */
    bool has_failed;
} writer;

/* Texts are copied here, since the sampler's lock can't be held while the recorder's is awaited. */
static struct {
    char path[PATH_MAX];
    char real_path[PATH_MAX];
    char build_id[SL_BUILD_ID_SIZE];
    char name[1024];
} copies;

static uint32_t *slot_of(sl_vector *ids, uint32_t id)
{
    static uint32_t spare;
    if (id < ids->count || sl_vector_extend(ids, id + 1 - ids->count))
        return sl_vector_at(ids, id);
    writer.has_failed = true;
    spare = 0;
    return &spare;
}

static sl_text text_of(const char *string)
{
    return (sl_text){string, strlen(string), NULL};
}

static sl_frame_id write_frame(uint32_t id)
{
    if (!sl_malloc_lock())
        return 0;
    sl_call_site site = *sl_call_site_at(id);
    snprintf(copies.path, sizeof copies.path, "%s", sl_call_site_text(site.path));
    snprintf(copies.build_id, sizeof copies.build_id, "%s", sl_call_site_text(site.build_id));
    snprintf(copies.name, sizeof copies.name, "%s", sl_call_site_text(site.symbol));
    sl_malloc_unlock();
    bool is_plain = copies.path[0] == '/' && strcmp(copies.path, SL_OWN_PROGRAM) != 0;
    const char *path = is_plain ? NULL : realpath(copies.path, copies.real_path);
    sl_file_info info = writer.runtime->classify(text_of(path ? path : copies.path));
    sl_file_id library = sl_library_intern(writer.recorder, &info, text_of(copies.build_id));
    uintptr_t function = site.rule.function ? site.rule.function : site.address - 1;
    return sl_library_frame_intern(writer.recorder, library, text_of(copies.name),
                                   (uint32_t)(function - site.library_base),
                                   (uint32_t)(site.address - site.library_base));
}

static sl_stack_id write_stack(uint32_t id)
{
    uint32_t sites[SL_C_STACK_DEPTH_MAX];
    if (!sl_malloc_lock())
        return 0;
    size_t depth = sl_c_stack_read(id, sites);
    sl_malloc_unlock();
    sl_stack_id stack = 0;
    while (depth-- > 0) {
        sl_frame_id *frame = slot_of(&writer.frames, sites[depth]);
        *frame = *frame ? *frame : write_frame(sites[depth]);
        stack = *frame ? sl_stack_push(writer.recorder, stack, *frame) : stack;
    }
    return stack;
}

static sl_name_id write_name(uint32_t id)
{
    if (!sl_malloc_lock())
        return 0;
    snprintf(copies.name, sizeof copies.name, "%s", sl_live_blocks_name_at(id));
    sl_malloc_unlock();
    return sl_name_create(writer.recorder, text_of(copies.name));
}

static uint32_t translate(sl_vector *ids, uint32_t id, uint32_t (*write)(uint32_t id))
{
    uint32_t *known = slot_of(ids, id);
    if (id && !*known)
        *known = write(id);
    return *known;
}

static void write_changes(void)
{
    if (!sl_malloc_lock())
        return;
    sl_live_blocks_take_changes(&writer.changes);
    writer.has_failed |= sl_live_blocks_have_failed();
    sl_malloc_unlock();
    SL_FOR_EACH (sl_sampled_block, block, &writer.changes) {
        block->native_stack = translate(&writer.stacks, block->native_stack, write_stack);
        block->owner = translate(&writer.names, block->owner, write_name);
        if (block->thread & SL_UNRECORDED_NAME)
            block->thread =
                translate(&writer.names, block->thread ^ SL_UNRECORDED_NAME, write_name);
    }
    if (writer.has_failed)
        sl_recorder_fail(writer.recorder, strerror(ENOMEM));
    else if (writer.changes.count > 0)
        sl_native_add(writer.recorder, writer.changes.items, writer.changes.count);
    writer.changes.count = 0;
}

void sl_block_writer_flush(void)
{
    pthread_mutex_lock(&lock);
    if (writer.recorder)
        write_changes();
    pthread_mutex_unlock(&lock);
}

void sl_block_writer_open(sl_recorder *recorder, const sl_malloc_runtime *runtime)
{
    pthread_mutex_lock(&lock);
    writer = (struct writer){recorder,
                             runtime,
                             SL_VECTOR_OF(uint32_t),
                             SL_VECTOR_OF(uint32_t),
                             SL_VECTOR_OF(uint32_t),
                             SL_VECTOR_OF(sl_sampled_block),
                             false};
    pthread_mutex_unlock(&lock);
}

void sl_block_writer_close(void)
{
    pthread_mutex_lock(&lock);
    sl_vector_free(&writer.stacks);
    sl_vector_free(&writer.frames);
    sl_vector_free(&writer.names);
    sl_vector_free(&writer.changes);
    writer.recorder = NULL;
    pthread_mutex_unlock(&lock);
}

void sl_block_writer_after_fork(void)
{
    if (pthread_mutex_trylock(&lock) == 0) {
        writer.recorder = NULL;
        pthread_mutex_unlock(&lock);
    } else {
        writer = (struct writer){0};
        pthread_mutex_init(&lock, NULL);
    }
}
