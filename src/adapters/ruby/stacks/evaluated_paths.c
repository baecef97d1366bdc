#include "adapters/ruby/stacks/evaluated_paths.h"

#include "adapters/ruby/core/session.h"
#include "adapters/ruby/vm/names.h"
#include "base/hash.h"
#include "base/table.h"

enum {
    WHOLE_PATHS_MAX = 10000,
    ALL_PATHS_MAX = 2 * WHOLE_PATHS_MAX,
};

static sl_table kept; /* their hashes */
static bool has_warned;

void sl_evaluated_paths_reset(void)
{
    sl_table_free(&kept);
    kept = SL_TABLE_OF(uint64_t, uint64_t);
    has_warned = false;
}

static bool keep(sl_text path, uint32_t limit)
{
    uint64_t hash = sl_hash_bytes(path.bytes, path.size);
    return sl_table_find(&kept, &hash) || (kept.count < limit && sl_table_add(&kept, &hash));
}

/* Each word with a digit becomes a star, since the letters of an id change as its digits do. */
static sl_text without_numbers(sl_text path)
{
    static char bytes[PATH_MAX];
    size_t size = 0;
    for (size_t at = 0, end = 0; at < path.size && size < sizeof bytes; at = end) {
        bool has_digit = false;
        for (; end < path.size && rb_isalnum(path.bytes[end]); end++)
            has_digit |= rb_isdigit(path.bytes[end]);
        end += end == at;
        size_t added = has_digit ? 1 : sl_lesser_of(end - at, sizeof bytes - size);
        memcpy(bytes + size, has_digit ? "*" : path.bytes + at, added);
        size += added;
    }
    return (sl_text){bytes, size, path.encoding};
}

sl_text sl_evaluated_path(sl_text path)
{
    if (keep(path, WHOLE_PATHS_MAX))
        return path;
    sl_text pattern = without_numbers(path);
    if (!keep(pattern, ALL_PATHS_MAX))
        pattern = sl_text_of_literal("(evaluated code)");
    if (!has_warned)
        sl_recorder_warn(sl_session.recorder, "evaluated paths",
                         "the program evaluated code under more than 10,000 file names, so later "
                         "ones share names, such as *.erb for page12.erb");
    has_warned = true;
    return pattern;
}
