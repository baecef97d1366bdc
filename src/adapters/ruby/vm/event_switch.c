#include "adapters/ruby/vm/event_switch.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/ruby/vm/ruby_api.h"

/* Bits that no event has. A hook that asks for them leaves them in the word. */
#define SIGNATURE 0xa8000000U

typedef struct {
    rb_event_flag_t *words;
    size_t count;
} segment;

static rb_event_flag_t *wanted_events;
static bool is_off;

/* Ruby's global variables are in the last writable segment of the file that has its functions. */
static int find_globals(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    bool is_ruby = false;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &library->dlpi_phdr[i];
        uintptr_t start = library->dlpi_addr + header->p_vaddr;
        if (header->p_type != PT_LOAD)
            continue;
        is_ruby |= (uintptr_t)rb_add_event_hook2 - start < header->p_memsz;
        size_t padding = -start % sizeof(rb_event_flag_t);
        if (is_ruby && header->p_flags & PF_W && header->p_memsz > padding)
            *(segment *)context = (segment){(rb_event_flag_t *)(start + padding),
                                            (header->p_memsz - padding) / sizeof(rb_event_flag_t)};
    }
    return is_ruby;
}

static void ignore(rb_event_flag_t kind, VALUE data, VALUE self, ID method, VALUE klass)
{
    (void)kind, (void)data, (void)self, (void)method, (void)klass;
}

void sl_vm_object_event_find_switch(void)
{
    const rb_event_flag_t test_events = RUBY_INTERNAL_EVENT_GC_EXIT | SIGNATURE;
    segment globals = {0};
    dl_iterate_phdr(find_globals, &globals);
    rb_event_flag_t *hooked = globals.count ? malloc(globals.count * sizeof *hooked) : NULL;
    if (!hooked)
        return;
    rb_add_event_hook(ignore, test_events, Qnil);
    memcpy(hooked, globals.words, globals.count * sizeof *hooked);
    rb_remove_event_hook(ignore);
    size_t matches = 0;
    for (size_t i = 0; i < globals.count; i++) {
        if (!(globals.words[i] & SIGNATURE) && hooked[i] == (globals.words[i] | test_events))
            wanted_events = matches++ ? NULL : &globals.words[i];
    }
    free(hooked);
}

bool sl_vm_object_event_switch_off(void)
{
    if (wanted_events)
        __atomic_fetch_and(wanted_events, ~RUBY_INTERNAL_EVENT_NEWOBJ, __ATOMIC_SEQ_CST);
    is_off = wanted_events != NULL;
    return is_off;
}

void sl_vm_object_event_switch_on(void)
{
    if (is_off)
        __atomic_fetch_or(wanted_events, RUBY_INTERNAL_EVENT_NEWOBJ, __ATOMIC_SEQ_CST);
    is_off = false;
}
