#include "reader/fields.h"

#include <stdio.h>

#include "util/unicode.h"

uint32_t sl_fields_within(sl_fields *fields, uint64_t least, uint64_t most)
{
    uint64_t value = sl_fields_number(fields);
    fields->is_invalid |= value < least || value > most || value > UINT32_MAX;
    return fields->is_invalid ? 0 : (uint32_t)value;
}

static sl_fields take_sized(sl_fields *fields)
{
    uint64_t size = sl_fields_number(fields);
    fields->is_invalid |= size > (uint64_t)(fields->end - fields->at);
    const uint8_t *start = fields->at;
    fields->at += fields->is_invalid ? 0 : size;
    return (sl_fields){start, fields->at, false};
}

sl_tag sl_fields_record(sl_fields *file, sl_fields *record)
{
    if (file->at == file->end || *file->at == SL_TAG_NONE)
        return SL_TAG_NONE;
    sl_fields rest = {file->at + 1, file->end, false};
    *record = take_sized(&rest);
    if (rest.is_invalid)
        return SL_TAG_NONE;
    sl_tag tag = *file->at;
    file->at = rest.at;
    return tag;
}

char *sl_fields_text(sl_fields *fields)
{
    sl_fields bytes = take_sized(fields);
    sl_fields name = take_sized(fields);
    char encoding[64] = "";
    if (name.end - name.at < (long)sizeof encoding)
        snprintf(encoding, sizeof encoding, "%.*s", (int)(name.end - name.at), name.at);
    return sl_unicode_from((const char *)bytes.at, (size_t)(bytes.end - bytes.at), encoding);
}
