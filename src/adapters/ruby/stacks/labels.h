/* Slotlight.label: what a fiber is working on, such as a request's route. A label is a text of
 * sorted pairs, "endpoint=users#show, plan=free", and a fiber has its number in a fiber-local. */
#ifndef SL_RUBY_STACKS_LABELS_H
#define SL_RUBY_STACKS_LABELS_H

#include "adapters/ruby/vm/ruby_api.h"
#include "base/compiler.h"
#include "slotlight/slotlight.h"

extern bool sl_labels_are_used;

/* Call it once, when the extension loads. */
void sl_labels_prepare(void);

/* Defines the methods for labels, when the extension loads. */
void sl_labels_define(VALUE slotlight);

/* The slow half of `sl_label_of`. */
unsigned sl_labels_look_up(VALUE thread);

/* The label of the fiber that the thread is running, or 0. It fits 16 bits. */
static inline unsigned sl_label_of(VALUE thread)
{
    return SL_UNLIKELY(sl_labels_are_used) ? sl_labels_look_up(thread) : 0;
}

/* Whether objects under a label count towards the request that ends. Those of a request that is
 * not yet routed have a row of their own. */
extern bool sl_label_counts_objects[];

/* The text of a label that is not 0. It needs no session. */
const char *sl_label_text(unsigned label);

/* Forgets the labels' names in the last recording. Call it within the session. */
void sl_labels_start(void);

/* A label's name in the recording, or 0 for 0. Call it within the session. */
sl_name_id sl_label_name(unsigned label);

/* Returns the stack with this label on it. Call it within the session. */
sl_stack_id sl_labels_put_on(unsigned label, sl_stack_id stack);

#endif
