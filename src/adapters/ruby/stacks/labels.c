#include "adapters/ruby/stacks/labels.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/ruby/core/session.h"
#include "adapters/ruby/stacks/requests.h"
#include "adapters/ruby/vm/names.h"
#include "base/characters.h"

#define KEY_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define ESCAPED_COMMA "\\x2C"

enum {
    LABELS_MAX = 1000,
    TEST_LABELS_MAX = 60000,
    OTHER_LABELS = LABELS_MAX + TEST_LABELS_MAX + 1,
    PAIRS_MAX = 8,
    KEY_SIZE_MAX = 40,
    PAIR_SIZE_MAX = 200,
    INDEX_BITS = 17,
};

bool sl_labels_are_used;
bool sl_label_counts_objects[OTHER_LABELS + 1];

static ID local_key;

/* Texts never move or go, so a hook in another Ractor can read one while the next is added. */
static const char *texts[OTHER_LABELS + 1];
static uint16_t index_of_texts[1 << INDEX_BITS];
static uint16_t label_count;
static uint16_t test_count;

/* ---- Texts ---- */

typedef struct {
    char pairs[PAIRS_MAX][PAIR_SIZE_MAX + 1]; /* "key=value" */
    size_t count;
    bool is_past_limit;
} draft;

unsigned sl_labels_look_up(VALUE thread)
{
    VALUE number = rb_thread_local_aref(thread, local_key);
    bool is_ours =
        FIXNUM_P(number) && FIX2ULONG(number) <= OTHER_LABELS && texts[FIX2ULONG(number)];
    return is_ours ? (unsigned)FIX2ULONG(number) : 0;
}

const char *sl_label_text(unsigned label)
{
    return texts[label];
}

static void take_apart(draft *label, unsigned number)
{
    label->count = 0;
    label->is_past_limit = number == OTHER_LABELS;
    for (const char *at = number && !label->is_past_limit ? texts[number] : ""; *at;) {
        size_t size = strcspn(at, ",");
        *(char *)mempcpy(label->pairs[label->count++], at, size) = '\0';
        at += size + (at[size] ? strlen(", ") : 0);
    }
}

static VALUE as_text(VALUE value)
{
    VALUE text = SYMBOL_P(value) ? rb_sym2str(value) : rb_obj_as_string(value);
    return rb_enc_str_asciionly_p(text) ? text : rb_str_conv_enc(text, NULL, rb_utf8_encoding());
}

static bool needs_escape(char byte)
{
    return byte == ',' || byte == '\0';
}

/* A value that is too long is cut, between characters and between escapes. */
static void write_value(char *pair, VALUE text)
{
    const char *bytes = RSTRING_PTR(text);
    size_t length = (size_t)RSTRING_LEN(text);
    size_t size = strlen(pair);
    size_t most = 0;
    for (size_t taken = size; most < length && taken + strlen(ESCAPED_COMMA) <= PAIR_SIZE_MAX;
         most++)
        taken += needs_escape(bytes[most]) ? strlen(ESCAPED_COMMA) : 1;
    length = sl_fitting_size(bytes, length, NULL, most);
    for (size_t i = 0; i < length; i++) {
        if (needs_escape(bytes[i]))
            size += (size_t)snprintf(pair + size, sizeof ESCAPED_COMMA, "\\x%02X", bytes[i]);
        else
            pair[size++] = bytes[i];
    }
    pair[size] = '\0';
    RB_GC_GUARD(text);
}

static int set_pair(VALUE key, VALUE value, VALUE draft_address)
{
    draft *label = (draft *)draft_address;
    VALUE name = as_text(key);
    char start[KEY_SIZE_MAX + 2];
    long size = RSTRING_LEN(name);
    memcpy(mempcpy(start, RSTRING_PTR(name), sl_lesser_of((size_t)size, KEY_SIZE_MAX)), "=", 2);
    if (size == 0 || size > KEY_SIZE_MAX || strspn(start, KEY_LETTERS) != (size_t)size)
        rb_raise(rb_eArgError,
                 "a label's key is up to %d letters, digits and underscores, not %+" PRIsVALUE,
                 KEY_SIZE_MAX, key);
    size_t at = 0;
    while (at < label->count && strncmp(label->pairs[at], start, (size_t)size + 1) != 0)
        at++;
    if (NIL_P(value)) {
        if (at < label->count)
            memmove(label->pairs[at], label->pairs[--label->count], sizeof label->pairs[at]);
    } else if (at == PAIRS_MAX) {
        label->is_past_limit = true;
    } else {
        label->count += at == label->count;
        memcpy(label->pairs[at], start, sizeof start);
        write_value(label->pairs[at], as_text(value));
    }
    return ST_CONTINUE;
}

static int compare_pairs(const void *left, const void *right)
{
    return strcmp(left, right);
}

static unsigned intern(draft *label)
{
    if (label->is_past_limit || label->count == 0)
        return label->is_past_limit ? OTHER_LABELS : 0;
    char text[PAIRS_MAX * (PAIR_SIZE_MAX + 2)];
    char *end = text;
    qsort(label->pairs, label->count, sizeof label->pairs[0], compare_pairs);
    bool is_test = false;
    for (size_t i = 0; i < label->count; i++) {
        end = stpcpy(stpcpy(end, i ? ", " : ""), label->pairs[i]);
        is_test |= strncmp(label->pairs[i], SL_TEST_LABEL_KEY, strlen(SL_TEST_LABEL_KEY)) == 0;
    }
    size_t at = sl_text_hash(sl_text_of_literal(text)) % SL_COUNT_OF(index_of_texts);
    for (; index_of_texts[at]; at = (at + 1) % SL_COUNT_OF(index_of_texts)) {
        if (strcmp(texts[index_of_texts[at]], text) == 0)
            return index_of_texts[at];
    }
    bool is_full = is_test ? test_count == TEST_LABELS_MAX : label_count - test_count == LABELS_MAX;
    if (is_full || !(texts[label_count + 1] = strdup(text)))
        return OTHER_LABELS;
    test_count += is_test;
    sl_label_counts_objects[label_count + 1] = !strstr(text, "=(unrouted)");
    return index_of_texts[at] = ++label_count;
}

/* ---- The Ruby API ---- */

static VALUE put_label(VALUE number)
{
    VALUE thread = rb_thread_current();
    if (!OBJ_FROZEN(thread))
        rb_thread_local_aset(thread, local_key, number == INT2FIX(0) ? Qnil : number);
    return Qnil;
}

static VALUE run_block(SL_UNUSED VALUE unused)
{
    return rb_yield_values(0);
}

/* Apart, so that the draft is off the stack while the block runs. */
__attribute__((noinline)) static unsigned add_pairs(unsigned outer, VALUE pairs)
{
    draft label;
    take_apart(&label, outer);
    if (!NIL_P(pairs))
        rb_hash_foreach(pairs, set_pair, (VALUE)&label);
    return intern(&label);
}

typedef struct {
    unsigned outer;
    unsigned inner;
    sl_open_request request;
} entry;

/* A router may have changed the label meanwhile. The request is then of the later one, and also
 * counts, with no figures, for the label that it came in under. */
static void note_request(const entry *entered, unsigned last)
{
    sl_request request = {0};
    if (!last || last == entered->outer || !sl_request_end(&entered->request, &request))
        return;
    request.label = sl_label_name(last);
    request.outer = sl_label_name(entered->outer);
    sl_recorder_note_request(sl_session.recorder, &request);
    if (entered->inner && entered->inner != last && entered->inner != entered->outer)
        sl_recorder_note_request(sl_session.recorder,
                                 &(sl_request){sl_label_name(entered->inner), request.label,
                                               request.thread, request.end_ns, request.end_ns,
                                               SL_NOT_MEASURED, SL_NOT_MEASURED});
}

static VALUE leave(VALUE address)
{
    const entry *entered = (const entry *)address;
    if (entered->request.recording && sl_session_enter()) {
        note_request(entered, sl_labels_look_up(rb_thread_current()));
        sl_session_leave();
    }
    return put_label(INT2FIX(entered->outer));
}

static VALUE run_labelled(int argc, const VALUE *argv, bool counts)
{
    rb_check_arity(argc, 0, 1);
    if (!rb_block_given_p() || (argc == 1 && !RB_TYPE_P(argv[0], T_HASH)))
        rb_raise(rb_eArgError, "call it as Slotlight.label(key: value) { ... }");
    entry entered = {.outer = sl_labels_look_up(rb_thread_current())};
    sl_labels_are_used = true;
    entered.inner = add_pairs(entered.outer, argc ? argv[0] : Qnil);
    put_label(INT2FIX(entered.inner));
    if (counts)
        entered.request = sl_request_begin(entered.inner != entered.outer);
    return rb_ensure(run_block, Qnil, leave, (VALUE)&entered);
}

static VALUE label_block(int argc, VALUE *argv, SL_UNUSED VALUE self)
{
    return run_labelled(argc, argv, true);
}

static VALUE with_labels(int argc, VALUE *argv, SL_UNUSED VALUE self)
{
    return run_labelled(argc, argv, false);
}

static VALUE current_labels(SL_UNUSED VALUE self)
{
    draft label;
    take_apart(&label, sl_labels_look_up(rb_thread_current()));
    VALUE pairs = rb_hash_new();
    for (size_t i = 0; i < label.count; i++) {
        const char *value = strchr(label.pairs[i], '=') + 1;
        rb_hash_aset(pairs, ID2SYM(rb_intern2(label.pairs[i], value - 1 - label.pairs[i])),
                     rb_utf8_str_new_cstr(value));
    }
    return pairs;
}

void sl_labels_prepare(void)
{
    /* lib/slotlight/rack.rb carries its value from one part of a request to the next. */
    local_key = rb_intern("__slotlight_label__");
    texts[OTHER_LABELS] = "(other labels)";
    sl_label_counts_objects[OTHER_LABELS] = true;
}

void sl_labels_define(VALUE slotlight)
{
    rb_define_singleton_method(slotlight, "label", label_block, -1);
    rb_define_singleton_method(slotlight, "with_labels", with_labels, -1);
    rb_define_singleton_method(slotlight, "labels", current_labels, 0);
}

/* ---- Recordings ---- */

static sl_name_id names[OTHER_LABELS + 1];

void sl_labels_start(void)
{
    memset(names, 0, (label_count + 1U) * sizeof *names);
    names[OTHER_LABELS] = 0;
}

SL_SLOW_PATH static sl_name_id name_label(unsigned label)
{
    if (label == OTHER_LABELS) {
        char text[160];
        snprintf(text, sizeof text,
                 "there were over %d labels, or %d keys in one, so some are counted as %s",
                 LABELS_MAX, PAIRS_MAX, texts[label]);
        sl_recorder_warn(sl_session.recorder, "labels", text);
    }
    return names[label] = sl_name_create(sl_session.recorder, sl_text_of_literal(texts[label]));
}

sl_name_id sl_label_name(unsigned label)
{
    return names[label] || !label ? names[label] : name_label(label);
}

sl_stack_id sl_labels_put_on(unsigned label, sl_stack_id stack)
{
    return label ? sl_stack_with_label(sl_session.recorder, stack, sl_label_name(label)) : stack;
}
