/* What `slotlight ctl` and a process say to each other. A message is one packet of texts, each
 * ended by a zero byte, so that no path needs escaping:
 *
 *   | "slotlight 1" | verb | name | value | name | value | ...
 *
 * These functions are pure, and any bytes may be parsed. */
#ifndef SL_CONFIG_CONTROL_MESSAGE_H
#define SL_CONFIG_CONTROL_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A process listens on an abstract socket of this name, then its pid, a slash and a random word. */
#define SL_CONTROL_PREFIX "slotlight/"

enum {
    SL_CONTROL_BYTES_MAX = 16384,
    SL_CONTROL_PAIRS_MAX = 48,
};

typedef enum {
    SL_VERB_START,
    SL_VERB_STOP,
    SL_VERB_SNAPSHOT,
    SL_VERB_STATUS,

    /* Answers. SL_VERB_BEGUN is followed by one of the others. */
    SL_VERB_BEGUN,
    SL_VERB_DONE,
    SL_VERB_NEEDLESS, /* there was nothing to stop */
    SL_VERB_FAILED,
    SL_VERB_COUNT,
} sl_verb;

extern const char *const sl_verb_names[SL_VERB_COUNT];

typedef struct {
    size_t size;
    char bytes[SL_CONTROL_BYTES_MAX];
} sl_control_packet;

typedef struct {
    const char *name;
    const char *value;
} sl_control_pair;

typedef struct {
    sl_verb verb;
    size_t count;
    sl_control_pair pairs[SL_CONTROL_PAIRS_MAX];
} sl_control_message;

/* Parses one whole message, which then points into the bytes. */
bool sl_control_parse(sl_control_message *message, const char *bytes, size_t size);

/* The last value of that name, or `fallback`. */
const char *sl_control_value(const sl_control_message *message, const char *name,
                             const char *fallback);
uint64_t sl_control_number(const sl_control_message *message, const char *name);

void sl_control_begin(sl_control_packet *packet, sl_verb verb);

/* Adds a name and a value. Returns false, and adds nothing, if there is no room. */
bool sl_control_add(sl_control_packet *packet, const char *name, const char *value);

/* Adds a name and a number in digits, if there is room. */
bool sl_control_add_number(sl_control_packet *packet, const char *name, uint64_t value);

#endif
