/* Names of Ruby's things, read without allocating and without calling a method, so that they can
 * be taken inside a hook. Text that is built here lasts until the next call. */
#ifndef SL_RUBY_VM_NAMES_H
#define SL_RUBY_VM_NAMES_H

#include "adapters/ruby/vm/ruby_api.h"
#include "slotlight/slotlight.h"

void sl_text_prepare(void);

sl_text sl_text_of_literal(const char *literal);

/* Anything but a String gives empty text. */
sl_text sl_text_of_string(VALUE string);

/* "Net::HTTP", or "(anonymous Struct)" after the nearest superclass that has a name. */
sl_text sl_text_of_class(VALUE klass);

/* The same outside the session, where another Ractor may be building text too. */
typedef struct {
    char bytes[4096];
    size_t size;
    const char *encoding;
} sl_text_room;

sl_text sl_text_of_class_in(sl_text_room *built, VALUE klass);

/* What comes before a method's name: "Audit." or "Object#". `owner` is as the VM has it. */
sl_text sl_text_of_owner(VALUE owner);

/* Whether the owner's text can still change, by its class being given to a constant. */
bool sl_owner_is_anonymous(VALUE owner);

/* Never 0. */
uint32_t sl_text_hash(sl_text text);

#endif
