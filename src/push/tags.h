/* The labels that the user gives to every series. */
#ifndef SL_PUSH_TAGS_H
#define SL_PUSH_TAGS_H

#include <stdbool.h>
#include <stddef.h>

enum {
    /* Pyroscope takes 30 labels, and ours and the program's need the rest. */
    SL_TAGS_MAX = 14,
};

/* It owns the keys. The values are the caller's. */
typedef struct {
    char *keys[SL_TAGS_MAX];
    const char *values[SL_TAGS_MAX];
    size_t count;
} sl_tags;

/* Adds a tag, unless Pyroscope would refuse it. */
bool sl_tags_add(sl_tags *tags, const char *key, const char *value);

/* Adds a tag that was typed as KEY=VALUE. */
bool sl_tags_add_pair(sl_tags *tags, const char *pair);

/* A tag's value, or NULL. */
const char *sl_tags_find(const sl_tags *tags, const char *key);

void sl_tags_free(sl_tags *tags);

#endif
