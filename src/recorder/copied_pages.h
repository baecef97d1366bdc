/* Tells why each page of the sample was copied, and writes the sums by cause, class and stack. It
 * needs the recorder's lock, and calls no malloc on a thread that avoids it. */
#ifndef SL_RECORDER_COPIED_PAGES_H
#define SL_RECORDER_COPIED_PAGES_H

#include "recorder/page_owners.h"
#include "recorder/stack_storage.h"

enum {
    SL_COPY_WORDS_MAX = 24,
};

typedef struct {
    sl_stack_import stacks;
    bool is_parent_exact;                /* it tracked every object that it made */
    sl_name_id names[SL_COPY_WORDS_MAX]; /* of causes and kinds of memory, once they are needed */
} sl_copy_writer;

void sl_copied_pages_write(sl_recorder *recorder, sl_copy_writer *writer,
                           const sl_page_owners *owners);

#endif
