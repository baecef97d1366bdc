#include <math.h>

#include "diagnosis/finders.h"
#include "diagnosis/leak_charges.h"

/* A function that has no name is called by its library and offset. */
static void print_function(const sl_finding *finding, const sl_profile *profile, FILE *out)
{
    const char *function = sl_profile_text(profile, finding->function);
    const char *library = sl_profile_text(profile, finding->library);
    fprintf(out, " from %s", function);
    if (finding->gem)
        fprintf(out, " in the %s gem", sl_profile_text(profile, finding->gem));
    else if (strncmp(function, library, strlen(library)) != 0)
        fprintf(out, " in %s", library);
}

static char *describe(const sl_finding *finding, const sl_profile *profile, const char *who)
{
    sl_draft text;
    sl_draft_open(&text);
    fprintf(text.out,
            finding->is_lost ? "%s leaks native memory, by %s: %s lost so far"
                             : "%s takes native memory that keeps growing, by %s: %s so far",
            who, sl_format_rate(finding->per_second).text, sl_finding_size(finding).text);
    fprintf(text.out, ", in blocks of %s", sl_format_bytes(finding->block_bytes).text);
    if (finding->function)
        print_function(finding, profile, text.out);
    if (finding->hidden_bytes > 0)
        fprintf(text.out, "; resident memory grew by %s more",
                sl_format_bytes(finding->hidden_bytes).text);
    if (finding->may_be_garbage)
        fputs("; no major GC has run that would confirm it", text.out);
    else if (finding->may_be_wrapped)
        fputs("; objects that the sample missed may hold it, as --alloc exact would show",
              text.out);
    return sl_draft_close(&text);
}

// clang-format off
static const sl_finding_kind library_kind = {
    "native", "Native leak", SL_STAKE_UNBOUNDED, SL_MEASURE_NATIVE, "--view native --app", true, false, describe};
/* Only a scan for pointers puts the runtime's own blocks in the native view. */
static const sl_finding_kind runtime_kind = {
    "native", "Native leak", SL_STAKE_UNBOUNDED, SL_MEASURE_GROWTH, "--view growth --app", true, false, describe};
// clang-format on

/* A block's C frames alone, which it has even if it is the runtime's own. */
static const sl_call_stack *c_stack_of(const sl_examination *exam, const sl_malloc_block *block)
{
    return sl_stack_table_stack(exam->stacks, exam->aggregation->stacks[block->native_stack]);
}

static void blame_function(const sl_examination *exam, sl_finding *finding,
                           const sl_vector *charges)
{
    finding->function = sl_find_heaviest(charges, SL_CHARGE_FIELD(function)).id;
    SL_FOR_EACH (const sl_charge, charge, charges) {
        if (!charge->function || charge->function != finding->function)
            continue;
        const sl_call_stack *stack = c_stack_of(exam, charge->block);
        const sl_code_frame *gem = sl_stack_table_top(exam->stacks, stack->gem);
        finding->gem = gem->kind == SL_CODE_BUILTIN ? 0 : gem->package;
        finding->library = sl_intern_owned_text(
            exam->stacks->texts,
            sl_frame_short_name(exam->stacks, sl_stack_table_top(exam->stacks, stack->function),
                                SL_KEY_LIBRARY));
        return;
    }
}

/* Whether the heap's objects pile up too, though a sample of them names no leak. */
static bool has_unseen_objects(const sl_examination *exam)
{
    if (exam->recording->interval == 1 && exam->recording->watches.count == 0)
        return false;
    sl_vector marked = sl_gauge_read(exam->recording, "heap_marked_slots");
    sl_levels levels = sl_levels_of(&marked, &exam->leaks->clock);
    sl_slices rises = sl_lasting_rises(&levels);
    sl_vector_free(&marked);
    return sl_trend_of(&rises, NULL, SL_SLICES).is_steady;
}

static double find_median_size(const sl_vector *charges)
{
    sl_vector sizes = SL_VECTOR_OF(double);
    SL_FOR_EACH (const sl_charge, charge, charges)
        sl_append(&sizes, &charge->block->size);
    sl_vector_sort(&sizes, sl_compare_doubles);
    double median = *(double *)sl_vector_at(&sizes, sizes.count / 2);
    sl_vector_free(&sizes);
    return median;
}

/* The native view counts blocks, where the view of growth counts objects. */
static void count_blocks(sl_finding *finding, const sl_vector *charges)
{
    SL_FOR_EACH (const sl_charge, charge, charges) {
        finding->amount.count += charge->amount.size / charge->block->size;
        finding->variance.count += charge->variance.size / pow(charge->block->size, 2);
    }
}

static void add_finding(const sl_examination *exam, const sl_vector *charges)
{
    double lost = 0;
    double in_runtime = 0;
    SL_FOR_EACH (const sl_charge, charge, charges) {
        lost += charge->leak->is_lost ? charge->amount.size : 0;
        in_runtime += charge->leak->kind == SL_LEAK_IN_RUNTIME ? charge->amount.size : 0;
    }
    double half = sl_charges_sum(charges).size / 2;
    sl_finding *finding = sl_finding_add(exam, in_runtime > half ? &runtime_kind : &library_kind);
    sl_blame(exam, finding, charges);
    if (finding->kind == &library_kind)
        count_blocks(finding, charges);
    finding->block_bytes = find_median_size(charges);
    finding->other_lines = sl_find_heaviest(charges, SL_CHARGE_FIELD(line)).rivals;
    finding->is_lost = lost > half;
    finding->may_be_wrapped = lost + in_runtime <= half && has_unseen_objects(exam);
    blame_function(exam, finding, charges);
    sl_add_leak_history(exam, finding, charges);
}

/* Moves to `group` the biggest leak, and those that have its line or its C function. */
static void take_group(sl_vector *charges, sl_vector *group)
{
    uint32_t function = sl_find_heaviest(charges, SL_CHARGE_FIELD(function)).id;
    sl_table leaks = SL_TABLE_OF(const sl_leak *, const sl_leak *);
    SL_FOR_EACH (const sl_charge, charge, charges) {
        if (charge->function == function)
            sl_append(group, charge);
    }
    uint32_t line = sl_find_heaviest(group, SL_CHARGE_FIELD(line)).id;
    SL_FOR_EACH (const sl_charge, charge, charges) {
        if (charge->function == function || charge->line == line)
            sl_intern(&leaks, &charge->leak);
    }
    sl_charge *rest = charges->items;
    group->count = 0;
    SL_FOR_EACH (const sl_charge, charge, charges) {
        if (sl_table_find(&leaks, &charge->leak))
            sl_append(group, charge);
        else
            *rest++ = *charge;
    }
    charges->count -= group->count;
    sl_table_free(&leaks);
}

void sl_find_native_leaks(const sl_examination *exam)
{
    sl_vector charges = sl_leak_charges(exam, true);
    SL_FOR_EACH (sl_charge, charge, &charges) {
        if (charge->block->native_stack)
            charge->function =
                sl_stack_table_top(exam->stacks, c_stack_of(exam, charge->block)->function)->method;
    }
    while (sl_charges_sum(&charges).size >= sl_notable_leak_bytes(exam)) {
        sl_vector group = SL_VECTOR_OF(sl_charge);
        take_group(&charges, &group);
        if (sl_charges_sum(&group).size >= sl_notable_leak_bytes(exam))
            add_finding(exam, &group);
        sl_vector_free(&group);
    }
    sl_vector_free(&charges);
}
