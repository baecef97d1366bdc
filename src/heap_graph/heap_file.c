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

/* The number of the last snapshot in a range of the recording's time, or 0. */
static size_t find_last(const sl_vector *marks, sl_range range)
{
    size_t number = marks->count;
    while (number > 0 &&
           !sl_range_has(range, ((sl_snapshot_mark *)marks->items)[number - 1].wall_ns))
        number--;
    return number;
}

static bool has_snapshot(const sl_recording *recording, sl_range range)
{
    sl_vector marks = sl_snapshots_list(recording);
    bool has_one = find_last(&marks, range);
    sl_vector_free(&marks);
    return has_one;
}

static const sl_sought snapshot = {"snapshot", "recording or dump",
                                   "record with --snapshot, or call Slotlight.snapshot",
                                   has_snapshot};

/* A snapshot is soon in an earlier piece than the one whose name was given for it. */
static bool open_among_files(sl_heap_file *file, const sl_heap_source *source)
{
    sl_vector paths = SL_VECTOR_OF(char *);
    if (source->count == 1)
        sl_input_set_find_pieces(source->paths[0], &paths);
    for (size_t i = 0; i < source->count; i++)
        sl_append_format(&paths, "%s", source->paths[i]);
    bool is_open =
        sl_one_process_open(&file->process, paths.items, paths.count, &source->filter, &snapshot);
    file->path = file->process.path;
    sl_free_texts(&paths);
    return is_open;
}

/* For what can be read only once, or only through gzip, or is a dump. */
static bool open_stream(sl_heap_file *file, const sl_filter *filter)
{
    sl_input *input = &file->input;
    *input = sl_input_open(file->path);
    if (!sl_input_read(input))
        return SL_FAIL("%s: %s", file->path, input->error ? input->error : "the file is empty");
    file->is_dump = !memmem(input->bytes.items, sl_lesser_of(input->bytes.count, SL_MAGIC_SIZE),
                            "SLOT", strlen("SLOT"));
    if (file->is_dump)
        return !(filter->pid_count || filter->has_range) ||
               SL_FAIL("%s: a dump has no pid or time for --pid, --from or --to to pick by",
                       file->path);
    while (sl_input_read(input))
        continue;
    if (input->error)
        return SL_FAIL("%s: %s", file->path, input->error);
    sl_recording *recording = &file->process.recording;
    sl_vector bytes = input->bytes;
    input->bytes = SL_VECTOR_OF(char);
    if (!sl_recording_parse(recording, file->path, bytes, input->is_being_written))
        return false;
    file->process.offset_ns = recording->piece.start_ns;
    return sl_filter_keeps_process(filter, recording->pid) ||
           SL_FAIL("--pid %u is in none of these recordings", (unsigned)filter->pids[0]);
}

static sl_short_text time_of(const sl_heap_file *file, size_t number)
{
    return sl_format_duration(
        (double)(file->process.offset_ns + sl_heap_file_mark(file, number)->wall_ns));
}

static bool choose_snapshot(sl_heap_file *file, const sl_heap_source *source)
{
    file->marks = sl_snapshots_list(&file->process.recording);
    if (file->marks.count == 0)
        return explain_no_snapshot(file->path, &file->process.recording);
    sl_range range = sl_one_process_range(&file->process, &source->filter);
    file->number = source->number ? source->number : find_last(&file->marks, range);
    if (!file->number)
        return SL_FAIL(
            "%s: it has no snapshot in that time; its first is at %s, and its last at %s",
            file->path, time_of(file, 1).text, time_of(file, file->marks.count).text);
    return sl_heap_file_has(file, file->number) &&
           (!source->filter.has_range ||
            sl_range_has(range, sl_heap_file_mark(file, file->number)->wall_ns) ||
            SL_FAIL("%s: snapshot %zu is at %s, which is not in that time", file->path,
                    file->number, time_of(file, file->number).text));
}

bool sl_heap_file_open(sl_heap_file *file, const sl_heap_source *source)
{
    *file = (sl_heap_file){.path = source->paths[0], .number = 1};
    if (!sl_filter_suits_whole_heap(&source->filter, &snapshot))
        return false;
    bool is_stream = source->count == 1 && !sl_file_identity(file->path).pid;
    if (is_stream ? !open_stream(file, &source->filter) : !open_among_files(file, source))
        return false;
    return file->is_dump ? sl_heap_file_has(file, source->number) : choose_snapshot(file, source);
}

bool sl_heap_file_has(const sl_heap_file *file, size_t number)
{
    size_t count = sl_heap_file_count(file);
    return number <= count ||
           SL_FAIL("%s: there is no snapshot %zu; it has %zu", file->path, number, count);
}

static void pass_warnings_on(const sl_recording *recording, sl_graph *graph)
{
    SL_FOR_EACH (const sl_note, warning, &recording->warnings) {
        if (*warning->text)
            sl_append_format(&graph->warnings, "%s", warning->text);
    }
    if (recording->ending == SL_ENDING_CUT || recording->ending == SL_ENDING_DAMAGED)
        sl_append_format(&graph->warnings,
                         "the file can't be read after byte %zu, so later snapshots "
                         "may be missing",
                         recording->good_size);
}

bool sl_heap_file_read(sl_heap_file *file, size_t number, sl_grouping style, sl_graph *graph)
{
    if (file->is_dump)
        return sl_dump_read(graph, &file->input);
    pass_warnings_on(&file->process.recording, graph);
    return sl_snapshot_read(graph, &file->process.recording, sl_heap_file_mark(file, number),
                            style) ||
           SL_FAIL("%s: snapshot %zu is damaged", file->path, number);
}

void sl_heap_file_close(sl_heap_file *file)
{
    sl_input_close(&file->input);
    sl_one_process_free(&file->process);
    sl_vector_free(&file->marks);
}
