/* Short ways to build json-c objects, for the JSON writers alone. */
#ifndef SL_REPORT_JSON_FIELDS_H
#define SL_REPORT_JSON_FIELDS_H

#include <errno.h>
#include <json-c/json.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

static inline json_object *put(json_object *object, const char *key, json_object *value)
{
    return sl_need(json_object_object_add(object, key, sl_need(value)) == 0 ? value : NULL);
}

static inline json_object *append(json_object *array, json_object *value)
{
    return sl_need(json_object_array_add(array, sl_need(value)) == 0 ? value : NULL);
}

static inline void put_text(json_object *object, const char *key, const char *text)
{
    put(object, key, json_object_new_string(text));
}

static inline void put_owned_text(json_object *object, const char *key, char *text)
{
    put_text(object, key, text);
    free(text);
}

static inline void put_count(json_object *object, const char *key, double count)
{
    put(object, key, json_object_new_int64(llround(fmax(fmin(count, 9e18), -9e18))));
}

/* It lasts as long as the object. Returns NULL if it is too big, where json-c itself may only leave
 * something out. */
static inline const char *text_of(json_object *object)
{
    errno = 0;
    const char *text = json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE);
    return errno == ENOMEM || errno == EFBIG ? NULL : text;
}

#endif
