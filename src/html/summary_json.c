#include "html/summary_json.h"

#include "html/packing.h"
#include "report/gc_json.h"
#include "report/json.h"
#include "report/memory_view.h"

static void put_cycles(sl_json_writer *json, const sl_cycle_model *model)
{
    sl_json_fraction(json, "cycle_count", model->count);
    sl_json_fraction(json, "unseen", model->unseen);
    sl_json_open(json, "cycles", '[');
    SL_FOR_EACH (const sl_cycle_terms, cycle, &model->cycles) {
        sl_json_open(json, NULL, '{');
        sl_json_amount(json, "number", (double)cycle->number);
        sl_json_fraction(json, "objects", cycle->objects);
        sl_json_fraction(json, "unwatched", cycle->unwatched);
        sl_json_fraction(json, "share", cycle->share);
        sl_json_fraction(json, "slope", cycle->slope);
        sl_json_close(json, '}');
    }
    sl_json_close(json, ']');
}

static void put_processes(sl_json_writer *json, const sl_profile *profile,
                          const sl_cycle_model *models)
{
    sl_json_open(json, "processes", '[');
    SL_FOR_EACH (const sl_process, process, &profile->processes) {
        sl_json_open(json, NULL, '{');
        sl_json_amount(json, "start_unix_ns", (double)process->start_unix_ns);
        sl_json_amount(json, "longest_spread_ns", (double)process->longest_spread_ns);
        sl_json_bool(json, "replaced", process->is_replaced);
        sl_json_amount(json, "requests", process->timeline.request_count);
        put_cycles(json, models++);
        sl_json_put_resident_history(json, process);
        sl_json_close(json, '}');
    }
    sl_json_close(json, ']');
}

static void put_memory_parts(sl_json_writer *json)
{
    sl_json_open(json, "memory_parts", '[');
    for (sl_resident_part part = 0; part < SL_RESIDENT_PARTS; part++) {
        const sl_resident_part_info *info = &sl_resident_parts[part];
        sl_json_open(json, NULL, '{');
        sl_json_text(json, "name", info->name);
        sl_json_owned_text(json, "title", sl_resident_part_describe(part));
        sl_json_text(json, "measure", info->measure ? info->measure : "");
        sl_json_close(json, '}');
    }
    sl_json_close(json, ']');
}

static void put_subject(sl_json_writer *json, const sl_measure *measure)
{
    const sl_subject *subject = measure->subject;
    sl_json_text(json, "noun", subject->noun);
    sl_json_text(json, "default_key", sl_key_names[subject->default_key]);
    sl_json_text(json, "path_title", subject->path_field ? subject->path_field : "");
    sl_json_bool(json, "has_totals", subject->has_totals);
    sl_json_open(json, "keys", '[');
    for (sl_key key = 0; key < SL_KEY_OWNER; key++) {
        if (sl_measure_has_key(measure, key))
            sl_json_text(json, NULL, sl_key_names[key]);
    }
    sl_json_close(json, ']');
    sl_json_open(json, "quantities", '[');
    for (sl_quantity quantity = 0; quantity < SL_QUANTITIES; quantity++) {
        sl_json_open(json, NULL, '{');
        sl_json_text(json, "title", subject->quantities[quantity].title);
        sl_json_text(json, "unit", sl_unit_names[subject->quantities[quantity].unit]);
        sl_json_close(json, '}');
    }
    sl_json_close(json, ']');
}

/* Sampled time is of one kind, or else of both. */
static void put_meaning(sl_json_writer *json, const char *key, const sl_profile *profile,
                        const sl_measure *measure, const char *meaning)
{
    static const char *const kinds[2][2] = {{"Sampled", "Wall"}, {"CPU", "CPU and wall"}};
    const char *kind =
        kinds[profile->has_time_mode[SL_TIME_CPU]][profile->has_time_mode[SL_TIME_WALL]];
    sl_json_owned_text(json, key,
                       measure->subject->has_totals ? sl_format("%s %s", kind, meaning)
                                                    : sl_format("%s", meaning));
}

static void put_measure(sl_json_writer *json, const sl_profile *profile, const sl_measure *measure)
{
    static const char *const timings[] = {[SL_TIMING_WHOLE_RUN] = "whole run",
                                          [SL_TIMING_FLOW] = "flow",
                                          [SL_TIMING_LEVEL] = "level",
                                          [SL_TIMING_CHANGE] = "change"};
    sl_json_open(json, NULL, '{');
    sl_json_text(json, "id", measure->name);
    sl_json_text(json, "title", measure->title);
    put_meaning(json, "meaning", profile, measure, measure->meaning);
    put_meaning(json, "meaning_in_range", profile, measure,
                measure->meaning_in_range ? measure->meaning_in_range : measure->meaning);
    sl_json_text(json, "timing", timings[measure->timing]);
    if (measure->timing == SL_TIMING_CHANGE)
        sl_json_text(json, "level", sl_measures[measure->level].name);
    sl_json_bool(json, "is_usual", sl_measure_is_exported(measure) && !measure->is_occasional);
    sl_json_bool(json, "has_errors", sl_profile_has_errors(profile, measure));
    sl_json_text(json, "flag", sl_profile_has(profile, measure) ? "" : sl_measure_option(measure));
    put_subject(json, measure);
    sl_json_close(json, '}');
}

void sl_page_pack_summary(sl_vector *html, const sl_report *summary, uint64_t period_ns,
                          const sl_vector *cycle_models, const sl_vector *warnings)
{
    const sl_profile *profile = &summary->profile;
    sl_draft text;
    sl_draft_open(&text);
    sl_json_writer json = sl_json_begin_view(summary, text.out);
    sl_json_put_gc(&json, summary);
    sl_json_open(&json, "page", '{');
    sl_json_texts(&json, "warnings", warnings);
    sl_json_owned_text(&json, "filter", sl_filter_describe(&profile->filter));
    sl_json_bool(&json, "has_class_filter", profile->filter.class_name);
    sl_json_text(&json, "time_mode", sl_profile_time_mode(profile));
    sl_json_amount(&json, "period_ns", (double)period_ns);
    sl_json_amount(&json, "level_ns", (double)profile->level_ns);
    put_processes(&json, profile, cycle_models->items);
    put_memory_parts(&json);
    sl_json_open(&json, "measures", '[');
    SL_FOR_EACH_MEASURE (measure) {
        if (measure->title)
            put_measure(&json, profile, measure);
    }
    sl_json_close(&json, ']');
    sl_json_close(&json, '}');
    sl_pack_facts(html, &json, &text, &profile->symbols->texts);
}
