#include "push/tags.h"

#include <ctype.h>

#include "base/characters.h"
#include "export/label_pairs.h"
#include "util/errors.h"
#include "util/unicode.h"

enum {
    KEY_MAX = 1024,
};

/* Newer servers take any name, but every version takes these, and a query needs no quotes. */
static bool is_key(const char *key)
{
    size_t size = sl_label_key_size(key);
    return size > 0 && size <= KEY_MAX && !key[size] && !isdigit((unsigned char)*key);
}

static bool is_value(const char *value)
{
    char *unicode = sl_unicode_from(value, strlen(value), "");
    bool is_unicode = strcmp(unicode, value) == 0;
    free(unicode);
    return is_unicode && *value && strlen(value) <= SL_LABEL_VALUE_MAX;
}

static bool refuse(const char *key, const char *reason)
{
    return SL_FAIL("the tag \"%.*s\" %s", SL_AT_MOST(100, key), reason);
}

bool sl_tags_add(sl_tags *tags, const char *key, const char *value)
{
    if (!is_key(key))
        return refuse(key, "needs a name of letters, digits and underscores, with no digit first");
    if (strncmp(key, "__", 2) == 0 || strcmp(key, "pid") == 0 || strcmp(key, "estimated") == 0 ||
        strcmp(key, "incomplete") == 0)
        return refuse(key, "has a name that Pyroscope or Slotlight uses itself");
    if (!is_value(value))
        return refuse(key, "needs a value of 1 to 2048 bytes of UTF-8");
    if (sl_tags_find(tags, key))
        return refuse(key, "is given twice");
    if (tags->count == SL_TAGS_MAX)
        return refuse(key, "is one too many; there can be 14");
    tags->keys[tags->count] = sl_format("%s", key);
    tags->values[tags->count++] = value;
    return true;
}

bool sl_tags_add_pair(sl_tags *tags, const char *pair)
{
    const char *equals = strchr(pair, '=');
    if (!equals)
        return SL_FAIL("--tag must be KEY=VALUE, not \"%s\"", pair);
    char *key = sl_format("%.*s", (int)(equals - pair), pair);
    bool is_added = sl_tags_add(tags, key, equals + 1);
    free(key);
    return is_added;
}

const char *sl_tags_find(const sl_tags *tags, const char *key)
{
    for (size_t i = 0; i < tags->count; i++) {
        if (strcmp(tags->keys[i], key) == 0)
            return tags->values[i];
    }
    return NULL;
}

void sl_tags_free(sl_tags *tags)
{
    while (tags->count > 0)
        free(tags->keys[--tags->count]);
}
