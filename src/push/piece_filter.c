#include "push/piece_filter.h"

#include <inttypes.h>

#include "push/digest.h"

bool sl_piece_filter_fit(sl_filter *filter, const sl_recording *piece, uint64_t run_start_unix_ns)
{
    uint64_t own_start_ns = sl_recording_identity(piece).start_unix_ns;
    uint64_t shift_ns = own_start_ns - sl_lesser_of(run_start_unix_ns, own_start_ns);
    sl_range range = filter->has_range ? filter->range : SL_ALL_TIME;
    uint64_t from_ns = range.from_ns - sl_lesser_of(shift_ns, range.from_ns);
    uint64_t to_ns = range.to_ns - sl_lesser_of(shift_ns, range.to_ns);
    uint64_t start_ns = piece->piece.start_ns / 1000 * 1000;
    uint64_t end_ns = start_ns + sl_lesser_of(piece->wall_ns, UINT64_MAX - start_ns);
    bool is_inside = !filter->has_range || (from_ns <= end_ns && to_ns > start_ns);
    bool cuts_end = filter->has_range && to_ns < end_ns;
    filter->range = (sl_range){from_ns > start_ns ? from_ns : 0, cuts_end ? to_ns : UINT64_MAX};
    filter->has_range = filter->range.from_ns > 0 || cuts_end;
    filter->pid_count = 0;
    return is_inside && !(filter->class_name && piece->interval == 0);
}

uint64_t sl_piece_filter_digest(const sl_filter *filter)
{
    sl_draft text;
    sl_draft_open(&text);
    const char *names[] = {filter->thread, filter->label, filter->class_name, filter->pattern};
    for (size_t i = 0; i < SL_COUNT_OF(names); i++) {
        if (names[i])
            fprintf(text.out, "%zu %zu %s", i, strlen(names[i]), names[i]);
    }
    if (filter->has_range)
        fprintf(text.out, " %" PRIu64 " %" PRIu64, filter->range.from_ns, filter->range.to_ns);
    char *whole = sl_draft_close(&text);
    uint64_t digest = *whole ? sl_digest(whole) | 1 : 0;
    free(whole);
    return digest;
}
