#include <math.h>

#include "diagnosis/finders.h"
#include "diagnosis/leak_charges.h"
#include "diagnosis/leak_groups.h"
#include "heap_graph/last_heap.h"

enum {
    DOUBT_FACTOR = 10, /* what may be garbage is mentioned at this many times a leak */
};

static void print_growth(const sl_finding *finding, const char *class_name, FILE *out)
{
    double objects = finding->amount.count;
    const char *container = *class_name ? class_name : "object";
    if (finding->containers > 1)
        fprintf(out, " adds to %zu containers that keep", finding->containers);
    else if (finding->containers == 1)
        fprintf(out, " adds to one %s that keeps", *class_name ? class_name : "table");
    else if (objects < 1 && finding->buffers + finding->native_bytes == 0)
        fprintf(out, " made one %s that keeps", container);
    else
        fputs(" keeps", out);
    fprintf(out, " growing, by %s: %s so far", sl_format_rate(finding->per_second).text,
            sl_finding_size(finding).text);
    if (finding->containers > 0 || objects + finding->buffers < 1) {
        if (finding->native_bytes > 0)
            fprintf(out, ", in the native memory of its %s objects", class_name);
        return;
    }
    fprintf(out, ", in %s%s%s",
            objects < 1 ? sl_format_counted(round(finding->buffers), "buffer").text
                        : sl_format_counted(objects, "object").text,
            *class_name ? ", mostly " : "", class_name);
    if (finding->native_bytes > 0)
        fprintf(out, "; %s of that is native memory that they hold",
                sl_format_bytes(finding->native_bytes).text);
}

static char *describe(const sl_finding *finding, const sl_profile *profile, const char *who)
{
    sl_draft text;
    sl_draft_open(&text);
    fputs(who, text.out);
    print_growth(finding, sl_profile_text(profile, finding->class_name), text.out);
    if (finding->hidden_bytes > 0)
        fprintf(text.out, "; resident memory grew by %s more, which they may hold unreported",
                sl_format_bytes(finding->hidden_bytes).text);
    if (finding->may_be_garbage)
        fputs("; no major GC has run that would confirm it", text.out);
    return sl_draft_close(&text);
}

static const sl_finding_kind leak_kind = {
    "growth", "Leak",  SL_STAKE_UNBOUNDED, SL_MEASURE_GROWTH, "--view growth --app", true,
    false,    describe};

/* Where a whole request leaks, its page is only a part of it, and the cause is in the action. */
static uint32_t find_biggest_line(const sl_examination *exam, const sl_finding *finding,
                                  const sl_vector *suspects)
{
    bool is_whole_request = sl_charges_sum(suspects).size < finding->amount.size / 2;
    sl_vector code = SL_VECTOR_OF(sl_charge);
    SL_FOR_EACH (const sl_charge, charge, suspects) {
        uint32_t file = sl_stack_table_frame(exam->stacks, charge->line)->file;
        const char *extension = strrchr(sl_profile_text(exam->profile, file), '.');
        if (is_whole_request && extension && strcmp(extension, ".rb") == 0)
            sl_append(&code, charge);
    }
    uint32_t line = sl_find_heaviest(code.count > 0 ? &code : suspects, SL_CHARGE_FIELD(line)).id;
    sl_vector_free(&code);
    return line;
}

/* A block keeps all that its method can reach, so where one leaks with the rest, it is the cause.
 */
static void blame_suspects(const sl_examination *exam, sl_finding *finding, sl_vector *suspects)
{
    finding->other_lines = sl_find_heaviest(suspects, SL_CHARGE_FIELD(line)).rivals;
    size_t nearest = SIZE_MAX;
    uint32_t line = find_biggest_line(exam, finding, suspects);
    SL_FOR_EACH (const sl_charge, charge, suspects) {
        size_t depth = sl_closure_depth(exam, charge);
        line = depth < nearest ? charge->line : line;
        nearest = sl_lesser_of(depth, nearest);
    }
    sl_charges_keep(suspects, SL_CHARGE_FIELD(line), line, true);
    sl_blame_line(exam, finding, suspects);
}

static void add_blocks(sl_finding *finding, const sl_vector *charges)
{
    double resized = 0;
    sl_table containers = SL_TABLE_OF(const sl_leak *, const sl_leak *);
    SL_FOR_EACH (const sl_charge, charge, charges) {
        sl_leak_kind kind = charge->leak->kind;
        finding->native_bytes += kind == SL_LEAK_WRAPPED ? charge->amount.size : 0;
        if (kind == SL_LEAK_OF_BUFFERS && charge->leak->is_container) {
            resized += charge->amount.size;
            sl_intern(&containers, &charge->leak);
        } else if (kind == SL_LEAK_OF_BUFFERS) {
            finding->buffers += charge->amount.size / charge->block->size;
        }
    }
    bool is_of_containers =
        resized > finding->amount.size * (finding->amount.count < 1 ? 0.5 : 0.9);
    finding->containers = is_of_containers ? containers.count : 0;
    sl_table_free(&containers);
}

/* The line that made what the growing container holds directly is the cause, whatever that keeps.
 */
static void add_holder(const sl_examination *exam, sl_finding *finding, sl_last_heap *heap,
                       const sl_vector *charges)
{
    bool *is_chosen = sl_zeroed(exam->recording->origins.count, sizeof *is_chosen);
    /* A snapshot weighs objects without their native memory, and would favour their neighbours. */
    bool is_of_wrappers = finding->class_name && finding->native_bytes > finding->amount.size / 2;
    SL_FOR_EACH (const sl_charge, charge, charges) {
        if (!charge->block && (!is_of_wrappers || charge->cell.class_name == finding->class_name))
            is_chosen[charge->origin] = finding->amount.count < 1 || !charge->leak->is_container;
    }
    sl_site_holder holder = sl_holder_of_origins(heap, is_chosen);
    if (holder.path) {
        finding->held_by = sl_intern_text(exam->stacks->texts, holder.path);
        finding->held_share = (double)holder.bytes / fmax((double)holder.site_bytes, 1);
    }
    if (holder.entry.origin) {
        sl_charge entry = sl_charge_of_origin(exam, holder.entry.origin - 1, (sl_amount){1, 1});
        if (sl_is_app_line(exam->stacks, entry.line))
            sl_blame_line(exam, finding, &(sl_vector){.items = &entry, .count = 1});
    }
    sl_site_holder_free(&holder);
    free(is_chosen);
}

static void warn_of_doubt(const sl_examination *exam)
{
    uint32_t line = sl_charge_of_origin(exam, exam->leaks->doubtful_origin, (sl_amount){0, 0}).line;
    const char *method =
        sl_profile_text(exam->profile, sl_stack_table_frame(exam->stacks, line)->method);
    const char *doubt = exam->leaks->has_rested
                            ? "but the process then rested, so it may have been loading data; "
                              "record it at work for longer"
                            : "but no major GC has run to show whether it is a leak";
    sl_append_text(exam->warnings,
                   sl_format("%s piled up %s, %s", *method == '<' ? "top-level code" : method,
                             sl_format_bytes(exam->leaks->doubtful_bytes).text, doubt));
}

void sl_find_leaks(const sl_examination *exam)
{
    if (!sl_judges_leaks(exam))
        return;
    double notable = sl_notable_leak_bytes(exam);
    sl_vector charges = sl_leak_charges(exam, false);
    sl_vector groups = sl_group_leaks(exam, &charges);
    sl_last_heap *heap = charges.count > 0 ? sl_last_heap_read(exam->recording) : NULL;
    SL_FOR_EACH (sl_leak_group, group, &groups) {
        if (sl_charges_sum(&group->charges).size >= notable) {
            sl_finding *finding = sl_finding_add(exam, &leak_kind);
            sl_blame(exam, finding, &group->charges);
            if (group->suspects.count > 0)
                blame_suspects(exam, finding, &group->suspects);
            sl_add_leak_history(exam, finding, &group->charges);
            add_blocks(finding, &group->charges);
            if (heap)
                add_holder(exam, finding, heap, &group->charges);
        }
        sl_leak_group_free(group);
    }
    if (exam->findings->count == 0 && exam->leaks->doubtful_bytes >= DOUBT_FACTOR * notable)
        warn_of_doubt(exam);
    else if (exam->findings->count == 0 && exam->leaks->is_unseen && exam->recording->interval > 0)
        sl_append_text(
            exam->warnings,
            sl_format("no GC has run in the later half of its work, so a leak would not show"));
    sl_last_heap_free(heap);
    sl_vector_free(&groups);
    sl_vector_free(&charges);
}
