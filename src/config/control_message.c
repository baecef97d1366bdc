#include "config/control_message.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GREETING "slotlight 1"

const char *const sl_verb_names[SL_VERB_COUNT] = {"start", "stop", "snapshot", "status",
                                                  "begun", "done", "needless", "failed"};

/* The byte before `end` is a zero. Returns NULL at the end. */
static const char *take_text(const char **at, const char *end)
{
    const char *text = *at;
    if (text == end)
        return NULL;
    *at += strlen(text) + 1;
    return text;
}

static sl_verb find_verb(const char *name)
{
    sl_verb verb = 0;
    while (verb < SL_VERB_COUNT && strcmp(sl_verb_names[verb], name) != 0)
        verb++;
    return verb;
}

bool sl_control_parse(sl_control_message *message, const char *bytes, size_t size)
{
    message->count = 0;
    if (size <= sizeof GREETING || size > SL_CONTROL_BYTES_MAX || bytes[size - 1] != '\0' ||
        memcmp(bytes, GREETING, sizeof GREETING) != 0)
        return false;
    const char *end = bytes + size;
    const char *at = bytes + sizeof GREETING;
    message->verb = find_verb(take_text(&at, end));
    for (const char *name = NULL; (name = take_text(&at, end));) {
        const char *value = take_text(&at, end);
        if (!value || message->count == SL_CONTROL_PAIRS_MAX)
            return false;
        message->pairs[message->count++] = (sl_control_pair){name, value};
    }
    return message->verb < SL_VERB_COUNT;
}

const char *sl_control_value(const sl_control_message *message, const char *name,
                             const char *fallback)
{
    for (size_t i = message->count; i-- > 0;) {
        if (strcmp(message->pairs[i].name, name) == 0)
            return message->pairs[i].value;
    }
    return fallback;
}

uint64_t sl_control_number(const sl_control_message *message, const char *name)
{
    return strtoull(sl_control_value(message, name, "0"), NULL, 10);
}

bool sl_control_add(sl_control_packet *packet, const char *name, const char *value)
{
    size_t name_size = strlen(name) + 1;
    size_t value_size = strlen(value) + 1;
    if (name_size + value_size > sizeof packet->bytes - packet->size)
        return false;
    memcpy(packet->bytes + packet->size, name, name_size);
    memcpy(packet->bytes + packet->size + name_size, value, value_size);
    packet->size += name_size + value_size;
    return true;
}

bool sl_control_add_number(sl_control_packet *packet, const char *name, uint64_t value)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, value);
    return sl_control_add(packet, name, digits);
}

void sl_control_begin(sl_control_packet *packet, sl_verb verb)
{
    packet->size = 0;
    sl_control_add(packet, GREETING, sl_verb_names[verb]);
}
