#include "heap_graph/heap_file.h"

#include "format/format.h"
#include "heap_graph/dump.h"
#include "reader/input_set.h"
#include "util/errors.h"

static bool explain_no_snapshot(const char *path, const sl_recording *recording)
{
    if (recording->ending == SL_ENDING_COMPLETE || recording->ending == SL_ENDING_ROTATED)
        return SL_FAIL("%s: it has no snapshot; record with --snapshot, or call Slotlight.snapshot",
                       path);
    if (recording->ending == SL_ENDING_CUT || recording->ending == SL_ENDING_DAMAGED)
        return SL_FAIL("%s: it is %s after byte %zu, and has no whole snapshot before that", path,
                       recording->ending == SL_ENDING_CUT ? "cut off" : "damaged",
                       recording->good_size);
    return SL_FAIL("%s: it has no snapshot, and %s", path,
                   recording->ending == SL_ENDING_RUNNING
                       ? "is still being recorded; --snapshot takes one at exit"
                       : "ended before --snapshot could take one");
}

/* A snapshot is soon in an earlier piece than the one whose name was given for it. */
static bool join_earlier_pieces(sl_heap_file *file)
{
    sl_vector paths = SL_VECTOR_OF(char *);
    sl_input_set_find_pieces(file->path, &paths);
    bool is_open = true;
    if (paths.count > 0) {
        sl_append_text(&paths, sl_format("%s", file->path));
        sl_input_set pieces = sl_input_set_new(paths.items, paths.count);
        const char *last = NULL;
        sl_recording_free(&file->recording);
        is_open = sl_input_set_open_next(&pieces, &file->recording, &last);
        sl_input_set_free(&pieces);
    }
    sl_free_texts(&paths);
    return is_open;
}

static bool open_recording(sl_heap_file *file)
{
    sl_input *input = &file->input;
    while (sl_input_read(input))
        continue;
    if (input->error)
        return SL_FAIL("%s: %s", file->path, input->error);
    sl_vector bytes = input->bytes;
    input->bytes = SL_VECTOR_OF(char);
    if (!sl_recording_parse(&file->recording, file->path, bytes, input->is_being_written) ||
        !join_earlier_pieces(file))
        return false;
    file->marks = sl_snapshots_list(&file->recording);
    return file->marks.count > 0 || explain_no_snapshot(file->path, &file->recording);
}

bool sl_heap_file_open(sl_heap_file *file, const char *path)
{
    *file = (sl_heap_file){.path = path, .input = sl_input_open(path)};
    const sl_vector *start = &file->input.bytes;
    if (!sl_input_read(&file->input))
        return SL_FAIL("%s: %s", path, file->input.error ? file->input.error : "the file is empty");
    file->is_dump =
        !memmem(start->items, sl_lesser_of(start->count, SL_MAGIC_SIZE), "SLOT", strlen("SLOT"));
    return file->is_dump || open_recording(file);
}

bool sl_heap_file_has(const sl_heap_file *file, size_t number)
{
    size_t count = sl_heap_file_count(file);
    return number <= count ||
           SL_FAIL("%s: there is no snapshot %zu; it has %zu", file->path, number, count);
}

static void pass_warnings_on(const sl_recording *recording, sl_graph *graph)
{
    for (size_t i = 0; i < recording->warnings.count; i++) {
        const sl_note *warning = sl_vector_at(&recording->warnings, i);
        if (*warning->text)
            sl_graph_warn(graph, sl_format("%s", warning->text));
    }
    if (recording->ending == SL_ENDING_CUT || recording->ending == SL_ENDING_DAMAGED)
        sl_graph_warn(graph, sl_format("the file can't be read after byte %zu, so later snapshots "
                                       "may be missing",
                                       recording->good_size));
}

bool sl_heap_file_read(sl_heap_file *file, size_t number, sl_grouping style, sl_graph *graph)
{
    if (file->is_dump)
        return sl_dump_read(graph, &file->input);
    pass_warnings_on(&file->recording, graph);
    return sl_snapshot_read(graph, &file->recording, sl_heap_file_mark(file, number), style) ||
           SL_FAIL("%s: snapshot %zu is damaged", file->path, number);
}

void sl_heap_file_close(sl_heap_file *file)
{
    sl_input_close(&file->input);
    sl_recording_free(&file->recording);
    sl_vector_free(&file->marks);
}
