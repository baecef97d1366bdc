/* Names of Ruby's things, read without allocating and without calling a method, so that they can
 * be taken inside a hook. Text that is built here lasts until the next call. */
#ifndef SL_RUBY_VM_NAMES_H
#define SL_RUBY_VM_NAMES_H

#include "adapters/ruby/vm/ruby_api.h"
#include "slotlight/slotlight.h"

/* Interns the symbols that naming needs. Call it outside any hook. */
void sl_text_prepare(void);

sl_text sl_text_of_literal(const char *literal);

/* Returns a String's text. Anything else gives empty text. */
sl_text sl_text_of_string(VALUE string);

/* Names a class: "Net::HTTP", or "(anonymous Struct)" after the nearest superclass that has a name.
 * Call it within the session. */
sl_text sl_text_of_class(VALUE klass);

/* Room to build a name in outside the session, where another Ractor may be building one too. */
typedef struct {
    char bytes[4096];
    size_t size;
    const char *encoding;
} sl_text_room;

/* Names a class as `sl_text_of_class` does, with no session. */
sl_text sl_text_of_class_in(sl_text_room *built, VALUE klass);

/* What comes before a method's name: "Audit." or "Object#". `owner` is as the VM has it. */
sl_text sl_text_of_owner(VALUE owner);

/* Whether the owner's text can still change, by its class being given to a constant. */
bool sl_owner_is_anonymous(VALUE owner);

/* Hashes text, to a number that is never 0. */
uint32_t sl_text_hash(sl_text text);

#endif
