#include "export/label_pairs.h"

#include <ctype.h>
#include <stdbool.h>

#include "base/characters.h"
#include "util/containers.h"

#define SEPARATOR ", "
#define ESCAPED_COMMA "\\x2C"

size_t sl_label_key_size(const char *text)
{
    return strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
}

static void add_text(sl_vector *texts, const char *text, size_t size)
{
    char *copy = sl_need(strndup(text, sl_fitting_size(text, size, NULL, SL_LABEL_VALUE_MAX)));
    for (char *at = copy; (at = strstr(at, ESCAPED_COMMA)); at++) {
        const char *rest = at + strlen(ESCAPED_COMMA);
        *at = ',';
        memmove(at + 1, rest, strlen(rest) + 1);
    }
    sl_append_text(texts, copy);
}

static bool split(sl_vector *texts, const char *at)
{
    for (size_t pairs = 0; pairs < SL_LABEL_PAIRS_MAX; pairs++) {
        const char *equals = at + sl_label_key_size(at);
        if (equals == at || *equals != '=')
            return false;
        const char *end = strstr(equals, SEPARATOR);
        add_text(texts, at, (size_t)(equals - at));
        add_text(texts, equals + 1, end ? (size_t)(end - equals - 1) : strlen(equals + 1));
        if (!end)
            return true;
        at = end + strlen(SEPARATOR);
    }
    return false;
}

static bool is_free(const sl_vector *texts, size_t index, const char *const *taken)
{
    char *const *all = texts->items;
    for (size_t i = 0; i < index; i += 2) {
        if (strcmp(all[i], all[index]) == 0)
            return false;
    }
    while (*taken && strcmp(*taken, all[index]) != 0)
        taken++;
    return !*taken && !isdigit((unsigned char)*all[index]) && strncmp(all[index], "__", 2) != 0;
}

sl_vector sl_label_pairs(const char *label, const char *const *taken)
{
    sl_vector texts = SL_VECTOR_OF(char *);
    if (!split(&texts, label)) {
        sl_free_texts(&texts);
        add_text(&texts, "label", strlen("label"));
        add_text(&texts, label, strlen(label));
    }
    for (size_t i = 0; i < texts.count; i += 2) {
        for (char **key = sl_vector_at(&texts, i); !is_free(&texts, i, taken);) {
            char *longer = sl_format("label_%s", *key);
            free(*key);
            *key = longer;
        }
    }
    return texts;
}
