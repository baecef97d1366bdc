#include "adapters/ruby/snapshot/reference_names.h"

#include <dlfcn.h>
#include <string.h>

#include "adapters/ruby/vm/names.h"
#include "base/characters.h"
#include "base/hash.h"
#include "base/table.h"
#include "config/ruby_names.h"

enum {
    LABEL_MAX = 256,
    KEY_TEXT_MAX = 80,
    /* Bounds the memory that names take, however many different keys a heap has. */
    KEYS_MAX = 8192,
    RECENT_BITS = 8,
};

typedef struct {
    uint64_t subject;
    sl_name_id label;
} label_entry;

static sl_recorder *recorder;
static bool keeps_strings;
static sl_table variables; /* by ID */
static sl_table c_types;   /* by address */

/* Apart, so that users' data can't use up the room for the program's own names. */
static sl_table symbol_keys; /* by VALUE */
static sl_table data_keys;   /* by a hash of the label */

/* Nearly every object asks for the same few names, and a table's look-up takes longer. */
static label_entry recent_variables[1 << RECENT_BITS], recent_symbols[1 << RECENT_BITS];

static ID thread_variables;
static void *interpreter;

static label_entry *place_among(label_entry *recent, uint64_t subject)
{
    return &recent[subject * SL_HASH_MULTIPLIER >> (64 - RECENT_BITS)];
}

/* ---- Text ---- */

static sl_text text_of(ID name)
{
    return sl_text_of_string(name ? rb_id2str(name) : Qfalse);
}

/* Text past `most` bytes is cut. It may have NULs, so it is not printed. */
static sl_text enclose(char label[LABEL_MAX], const char *start, sl_text text, size_t most,
                       const char *end)
{
    size_t size = sl_fitting_size(text.bytes, text.size, text.encoding, most);
    char *at = mempcpy(stpcpy(label, start), text.bytes, size);
    at = stpcpy(stpcpy(at, size < text.size ? "..." : ""), end);
    return (sl_text){label, (size_t)(at - label), text.encoding};
}

/* ---- Variables ---- */

/* Ruby's own hidden variables have no text. */
static sl_name_id label_variable(ID name)
{
    uint32_t count_before = variables.count;
    label_entry *entry = sl_table_intern_entry(&variables, &(uint64_t){name});
    if (!entry)
        return 0;
    if (variables.count > count_before) {
        sl_text text =
            name == thread_variables ? sl_text_of_literal("thread variables") : text_of(name);
        bool is_internal = text.size > 2 && memcmp(text.bytes, "__", 2) == 0;
        entry->label = text.size > 0 && !is_internal ? sl_name_create(recorder, text) : 0;
    }
    return entry->label;
}

sl_name_id sl_reference_name_of_variable(ID name)
{
    label_entry *recent = place_among(recent_variables, name);
    if (recent->subject != name)
        *recent = (label_entry){name, label_variable(name)};
    return recent->label;
}

sl_name_id sl_reference_name_of_thread_local(ID name)
{
    char label[LABEL_MAX];
    return sl_name_create(recorder,
                          enclose(label, "[:", text_of(name), LABEL_MAX - sizeof "[:...]", "]"));
}

/* ---- Keys ---- */

/* Empty for a key of another class, or in an encoding such as UTF-16, whose brackets differ. */
static sl_text spell_key(char label[LABEL_MAX], VALUE key)
{
    if (FIXNUM_P(key))
        return (sl_text){label, sl_print(label, LABEL_MAX, "[%ld]", FIX2LONG(key)), NULL};
    bool is_symbol = RB_SYMBOL_P(key);
    VALUE string = is_symbol ? rb_sym2str(key) : key;
    if (!RB_TYPE_P(string, T_STRING) || !RSTRING_PTR(string))
        return (sl_text){0};
    sl_text text = sl_text_of_string(string);
    if (text.encoding && !rb_enc_asciicompat(rb_enc_get(string)))
        return (sl_text){0};
    return enclose(label, is_symbol ? "[:" : "[\"", text, KEY_TEXT_MAX, is_symbol ? "]" : "\"]");
}

static sl_name_id add_key(sl_table *keys, uint64_t subject, VALUE key)
{
    char label[LABEL_MAX];
    label_entry *entry = keys->count < KEYS_MAX ? sl_table_intern_entry(keys, &subject) : NULL;
    if (!entry)
        return 0;
    sl_text text = spell_key(label, key);
    entry->label = text.size > 0 ? sl_name_create(recorder, text) : 0;
    return entry->label;
}

static sl_name_id label_key(sl_table *keys, uint64_t subject, VALUE key)
{
    const label_entry *known = sl_table_find_entry(keys, &subject);
    return known ? known->label : add_key(keys, subject, key);
}

static sl_name_id label_data_key(VALUE key)
{
    char label[LABEL_MAX];
    sl_text text = spell_key(label, key);
    if (text.size == 0)
        return 0;
    uint64_t hash = sl_hash_add(sl_hash_bytes(text.bytes, text.size), (uintptr_t)text.encoding);
    return label_key(&data_keys, hash, key);
}

/* A static Symbol comes from source code. String#to_sym makes a dynamic one of any new text. */
sl_name_id sl_reference_name_of_key(VALUE key)
{
    if (!RB_STATIC_SYM_P(key))
        return keeps_strings ? label_data_key(key) : 0;
    label_entry *recent = place_among(recent_symbols, key);
    if (recent->subject != key)
        *recent = (label_entry){key, label_key(&symbol_keys, key, key)};
    return recent->label;
}

/* A recording that rotates would otherwise keep each snapshot's keys for all later pieces. */
static void retire_keys(sl_table *keys)
{
    SL_FOR_EACH (const label_entry, entry, &keys->entries) {
        if (entry->label)
            sl_name_retire(recorder, entry->label);
    }
    sl_table_free(keys);
}

/* ---- C types ---- */

static void *file_of(const rb_data_type_t *type)
{
    Dl_info file;
    return dladdr(type, &file) ? file.dli_fbase : NULL;
}

/* The class of a Proc or a Mutex says all that the name of its type could. */
sl_name_id sl_reference_name_of_c_type(VALUE object)
{
    if (!RTYPEDDATA_P(object))
        return 0;
    const rb_data_type_t *type = RTYPEDDATA_TYPE(object);
    uint32_t count_before = c_types.count;
    label_entry *entry = sl_table_intern_entry(&c_types, &(uint64_t){(uintptr_t)type});
    if (!entry)
        return 0;
    if (c_types.count > count_before && type->wrap_struct_name && file_of(type) != interpreter) {
        char label[LABEL_MAX];
        sl_print(label, sizeof label, SL_RUBY_C_TYPE_FORMAT,
                 SL_AT_MOST(SL_RUBY_C_TYPE_NAME_MAX, type->wrap_struct_name));
        entry->label = sl_name_create(recorder, sl_text_of_literal(label));
    }
    return entry->label;
}

/* ---- Start and stop ---- */

void sl_reference_names_start(sl_recorder *wanted, bool with_strings)
{
    recorder = wanted;
    keeps_strings = with_strings;
    variables = c_types = symbol_keys = data_keys = SL_TABLE_OF(label_entry, uint64_t);
    memset(recent_variables, 0, sizeof recent_variables);
    memset(recent_symbols, 0, sizeof recent_symbols);
    thread_variables = rb_intern("locals");
    interpreter = file_of(RTYPEDDATA_TYPE(rb_thread_current()));
}

void sl_reference_names_stop(void)
{
    retire_keys(&symbol_keys);
    retire_keys(&data_keys);
    sl_table_free(&variables);
    sl_table_free(&c_types);
}
