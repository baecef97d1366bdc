#include "analysis/filter.h"

#include "base/message.h"

bool sl_filter_keeps_process(const sl_filter *filter, uint32_t pid)
{
    for (size_t i = 0; i < filter->pid_count; i++) {
        if (filter->pids[i] == pid)
            return true;
    }
    return filter->pid_count == 0;
}

char *sl_filter_describe(const sl_filter *filter)
{
    sl_draft list;
    sl_draft_open(&list);
    for (size_t i = 0; i < filter->pid_count; i++)
        fprintf(list.out, ", pid %u", (unsigned)filter->pids[i]);
    const char *const names[][2] = {{"the thread", filter->thread},
                                    {"the label", filter->label},
                                    {"the class", filter->class_name},
                                    {"what matches", filter->match ? filter->pattern : NULL}};
    for (size_t i = 0; i < SL_COUNT_OF(names); i++) {
        if (names[i][1])
            fprintf(list.out, ", %s %s", names[i][0], names[i][1]);
    }
    if (filter->has_range) {
        fprintf(list.out, ", the time from %.10g s ", (double)filter->range.from_ns / 1e9);
        if (filter->range.to_ns == UINT64_MAX)
            fputs("to the end", list.out);
        else
            fprintf(list.out, "to %.10g s", (double)filter->range.to_ns / 1e9);
    }
    char *text = sl_draft_close(&list);
    return *text ? memmove(text, text + 2, strlen(text) - 1) : text;
}

const char *sl_filter_heading(const sl_filter *filter, const sl_measure *measure)
{
    bool is_narrowed =
        filter->has_range && measure->timing != SL_TIMING_FLOW && measure->meaning_in_range;
    return is_narrowed ? measure->meaning_in_range : measure->heading;
}

bool sl_filter_applies_to(const sl_filter *filter, const sl_measure *measure)
{
    return (!filter->class_name || sl_measure_has_key(measure, SL_KEY_CLASS)) &&
           (!filter->thread || sl_measure_has_key(measure, SL_KEY_THREAD)) &&
           (!filter->label || sl_measure_has_key(measure, SL_KEY_LABEL));
}

bool sl_filter_suits(const sl_filter *filter, const sl_measure *measure)
{
    if (sl_filter_applies_to(filter, measure))
        return true;
    if (filter->class_name && !sl_measure_has_key(measure, SL_KEY_CLASS))
        sl_say("--class picks objects, and %s has none; try --by class --match REGEX",
               measure->name);
    else
        sl_say("%s is not known by %s", measure->name, filter->thread ? "thread" : "label");
    return false;
}

sl_grouping sl_grouping_of(const sl_measure *measure, sl_key key, bool to_app)
{
    bool means_owner = key == SL_KEY_CLASS && !sl_measure_has_key(measure, key);
    return (sl_grouping){means_owner ? SL_KEY_OWNER : key, to_app, measure->subject->has_totals};
}

/* A comma within a value is escaped, so any comma ends a pair. */
const char *sl_label_next_pair(const char *pairs)
{
    pairs += strcspn(pairs, ",");
    return pairs + strspn(pairs, ", ");
}

static bool has_pair(const char *label, const char *pair)
{
    size_t size = strcspn(pair, ",");
    while (*label && (strcspn(label, ",") != size || memcmp(label, pair, size) != 0))
        label = sl_label_next_pair(label);
    return *label;
}

bool sl_label_has_pairs(const char *label, const char *pairs)
{
    while (*pairs && has_pair(label, pairs))
        pairs = sl_label_next_pair(pairs);
    return !*pairs;
}

static bool matches_and_frees(char *text, const regex_t *match)
{
    bool matches = regexec(match, text, 0, NULL, 0) == 0;
    free(text);
    return matches;
}

bool sl_name_matches(const sl_namer *namer, sl_row_name name, const regex_t *match)
{
    return matches_and_frees(sl_namer_spell(namer, name), match) ||
           (name.frame && matches_and_frees(sl_namer_spell_short(namer, name), match));
}

sl_cell_filter sl_cell_filter_new(const sl_filter *filter, const sl_measure *measure,
                                  const sl_stack_table *stacks)
{
    sl_cell_filter test = {
        *filter, measure,
        sl_namer_new(stacks, sl_grouping_of(measure, filter->match_key, filter->match_to_app)),
        SL_VECTOR_OF(uint8_t), SL_VECTOR_OF(bool)};
    /* Requests have no code, and count whatever code is picked. */
    if (!sl_measure_has_key(measure, SL_KEY_SITE) &&
        !sl_measure_has_key(measure, filter->match_key))
        test.filter.match = NULL;
    return test;
}

void sl_cell_filter_free(sl_cell_filter *test)
{
    sl_namer_free(&test->namer);
    sl_vector_free(&test->matches);
    sl_vector_free(&test->is_in_method);
}

/* A cell that has no such name is of a measure that the filter does not apply to. */
static bool is_named(const sl_string_set *texts, uint32_t name, const char *wanted)
{
    return !wanted || !name || strcmp(sl_text_at(texts, name), wanted) == 0;
}

static bool is_in_method(sl_cell_filter *test, uint32_t stack)
{
    const sl_stack_table *stacks = test->namer.methods.source;
    sl_vector *known = &test->is_in_method;
    for (sl_reach(known, 0); known->count <= stack;) {
        uint32_t next = (uint32_t)known->count;
        bool is_in =
            *(bool *)sl_vector_at(known, sl_stack_table_callers(stacks, next)) ||
            is_named(stacks->texts, sl_stack_table_top(stacks, next)->method, test->filter.method);
        sl_append(known, &is_in);
    }
    return *(bool *)sl_vector_at(known, stack);
}

static bool matches(sl_cell_filter *test, const sl_cell *cell)
{
    sl_row_name name = sl_namer_name(&test->namer, cell);
    uint8_t *known = sl_reach(&test->matches, name.id);
    if (!*known)
        *known = sl_name_matches(&test->namer, name, test->filter.match) ? 2 : 1;
    return *known == 2;
}

bool sl_cell_filter_keeps(sl_cell_filter *test, const sl_cell *cell)
{
    const sl_filter *filter = &test->filter;
    const sl_string_set *texts = test->namer.methods.source->texts;
    return is_named(texts, cell->class_name, filter->class_name) &&
           is_named(texts, cell->thread_name, filter->thread) &&
           (!filter->label || !cell->label ||
            sl_label_has_pairs(sl_text_at(texts, cell->label), filter->label)) &&
           (!filter->method || is_in_method(test, cell->stack)) &&
           (!filter->match || matches(test, cell));
}
