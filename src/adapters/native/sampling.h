/* What a hook does for a block that is sampled, or may have been. Callable inside any malloc or
 * free. None of these changes errno. */
#ifndef SL_NATIVE_SAMPLING_H
#define SL_NATIVE_SAMPLING_H

#include "adapters/native/live_blocks.h"
#include "adapters/native/runtime.h"

typedef struct {
    sl_sampled_block block;
    sl_malloc_caller caller;
    uint64_t recording;
} sl_malloc_sample;

/* Starts to take samples, or with NULL stops. */
void sl_sampling_switch(const sl_malloc_runtime *runtime);

/* Takes no samples until the next switch, and still notes frees. For a fork handler. */
void sl_sampling_pause(void);

/* Takes the stacks for a block that is about to be allocated. Returns false if it is not wanted. */
bool sl_sampling_begin(sl_malloc_sample *sample, size_t size);
void sl_sampling_finish(sl_malloc_sample *sample, uintptr_t address);

void sl_sampling_note_free(uintptr_t address);

/* Notes that the allocator has given out an address, and returns that. */
uintptr_t sl_sampling_note_reuse(uintptr_t address);

/* While one is set, it hears of the calling thread's samples instead. */
typedef struct {
    void (*on_allocation)(size_t size);
    void (*on_free)(uintptr_t address);
} sl_sampling_observer;

void sl_sampling_observe(const sl_sampling_observer *observer);

#endif
