#include "heap_graph/heap_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "format/format.h"
#include "heap_graph/dump.h"
#include "reader/input_set.h"
#include "util/alloc.h"
#include "util/progress.h"

/* Takes the error over. */
static bool is_fine(const sl_heap_file *file, char *error)
{
    if (!error)
        return true;
    sl_progress_clear();
    sl_say("%s: %s", file->path, error);
    free(error);
    return false;
}

static char *explain_no_snapshot(const sl_recording *recording)
{
    if (recording->ending == SL_ENDING_COMPLETE || recording->ending == SL_ENDING_ROTATED)
        return sl_format("it has no snapshot; record with --snapshot, or call Slotlight.snapshot");
    if (recording->ending == SL_ENDING_CUT || recording->ending == SL_ENDING_DAMAGED)
        return sl_format("it is %s after byte %zu, and has no whole snapshot before that",
                         recording->ending == SL_ENDING_CUT ? "cut off" : "damaged",
                         recording->good_size);
    return sl_format("it has no snapshot, and %s",
                     recording->ending == SL_ENDING_RUNNING
                         ? "is still being recorded; --snapshot takes one at exit"
                         : "ended before --snapshot could take one");
}

/* A snapshot is soon in an earlier piece than the one whose name was given for it. */
static char *join_earlier_pieces(sl_heap_file *file)
{
    sl_vector paths = SL_VECTOR_OF(char *);
    sl_input_set_find_pieces(file->path, &paths);
    char *error = NULL;
    if (paths.count > 0) {
        sl_need(sl_vector_push(&paths, &(char *){sl_format("%s", file->path)}));
        sl_input_set shelf = sl_input_set_new(paths.items, paths.count);
        const char *last = NULL;
        sl_recording_free(&file->recording);
        error = sl_input_set_open_next(&shelf, &file->recording, &last);
        sl_input_set_free(&shelf);
    }
    sl_free_texts(&paths);
    return error;
}

static char *open_recording(sl_heap_file *file)
{
    sl_input *input = &file->input;
    while (sl_input_read(input))
        continue;
    if (input->error)
        return sl_format("%s", input->error);
    char *error = sl_recording_parse(&file->recording, input->bytes, input->is_being_written);
    input->bytes = SL_VECTOR_OF(char);
    error = error ? error : join_earlier_pieces(file);
    file->marks = sl_snapshots_list(&file->recording);
    return error || file->marks.count ? error : explain_no_snapshot(&file->recording);
}

bool sl_heap_file_open(sl_heap_file *file, const char *path)
{
    *file = (sl_heap_file){.path = path, .input = sl_input_open(path)};
    const sl_vector *start = &file->input.bytes;
    if (!sl_input_read(&file->input))
        return is_fine(
            file, sl_format("%s", file->input.error ? file->input.error : "the file is empty"));
    file->is_dump =
        !memmem(start->items, start->count < SL_MAGIC_SIZE ? start->count : SL_MAGIC_SIZE, "SLOT",
                strlen("SLOT"));
    return file->is_dump || is_fine(file, open_recording(file));
}

bool sl_heap_file_has(const sl_heap_file *file, size_t number)
{
    size_t count = sl_heap_file_count(file);
    return number <= count ||
           is_fine(file, sl_format("there is no snapshot %zu; it has %zu", number, count));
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
        return is_fine(file, sl_dump_read(graph, &file->input));
    pass_warnings_on(&file->recording, graph);
    return sl_snapshot_read(graph, &file->recording, sl_heap_file_mark(file, number), style) ||
           is_fine(file, sl_format("snapshot %zu is damaged", number));
}

void sl_heap_file_close(sl_heap_file *file)
{
    sl_input_close(&file->input);
    sl_recording_free(&file->recording);
    sl_vector_free(&file->marks);
}
