#include "report/summary.h"

#include <ctype.h>

#include "diagnosis/finding_text.h"
#include "report/gc_view.h"
#include "report/json.h"
#include "report/nursery_views.h"
#include "report/table.h"
#include "report/time_json.h"
#include "report/time_view.h"
#include "util/paths.h"
#include "util/terminal.h"

enum {
    DEFAULT_WIDTH = 100,
    CLASSES_NAMED = 2,
    CLASS_ROOM = 20,
    FILES_NAMED = 3,
};

/* Its rankings, in the profile. Each of the first two is followed by one of its classes. */
enum {
    ALLOCATED = 0,
    LIVE = 2,
    TIME = 4,
};

static void ask(sl_report *report)
{
    sl_query rows = report->query;
    sl_query classes = rows;
    classes.key = SL_KEY_CLASS;
    sl_profile_ask(&report->profile, classes);
    rows.measure = classes.measure = &sl_measures[SL_MEASURE_LIVE];
    sl_profile_ask(&report->profile, rows);
    sl_profile_ask(&report->profile, classes);
    sl_profile_ask(&report->profile,
                   (sl_query){&sl_measures[SL_MEASURE_TIME], SL_KEY_METHOD, .to_app = rows.to_app});
    sl_time_view_ask(report);
    sl_report_ask_for_findings(report);
}

static bool shows_time(const sl_profile *profile)
{
    return sl_profile_has_time(profile) &&
           sl_filter_applies_to(&profile->filter, &sl_measures[SL_MEASURE_TIME]);
}

static void print_holder(const sl_site_holder *holder, FILE *out)
{
    if (!holder)
        return;
    fputs("   ", out);
    if (holder->bytes < holder->site_bytes)
        fprintf(out, "%s ",
                sl_format_percent((double)holder->bytes / (double)holder->site_bytes).text);
    fputs("held by ", out);
    sl_terminal_put(out, holder->path);
    fputc('\n', out);
}

/* Starts a new line after a semicolon, where a cut would lose the sentence's beginning. */
static void print_sentence(char *sentence, size_t room, FILE *out)
{
    for (char *end; strlen(sentence) > room && (end = strstr(sentence, "; ")); sentence = end + 2) {
        for (char *next; (next = strstr(end + 1, "; ")) && (size_t)(next - sentence) < room;)
            end = next;
        end[1] = '\0';
        sl_terminal_put_end(out, sentence, room);
        fputs("\n   ", out);
    }
    sl_terminal_put_end(out, sentence, room);
}

static void print_findings(const sl_report *report, size_t width, FILE *out)
{
    const sl_findings *findings = &report->findings;
    size_t room = width > 40 ? width - 3 : 37;
    for (size_t i = 0; i < findings->count; i++) {
        const sl_finding *finding = &findings->found[i];
        char *sentence = sl_finding_sentence(finding, &report->profile);
        char *site = sl_ranking_short_name(finding->ranking, finding->row);
        char *evidence = sl_format("at %s (%s)%s%s", site, sl_finding_kinds[finding->kind].options,
                                   finding->setting ? "; see also " : "",
                                   sl_profile_text(&report->profile, finding->setting));
        fprintf(out, "%s%zu. ", i ? "" : "\n", i + 1);
        print_sentence(sentence, room, out);
        fputs("\n   ", out);
        sl_terminal_put_end(out, evidence, room);
        fputc('\n', out);
        print_holder(sl_report_holder_of(report, finding), out);
        free(evidence);
        free(site);
        free(sentence);
    }
}

static void print_classes(const sl_ranking *classes, FILE *out)
{
    for (size_t i = 0; i < classes->rows.count && i < CLASSES_NAMED; i++) {
        const sl_row *row = sl_ranking_row(classes, i);
        fputs(i ? ", " : "; ", out);
        sl_terminal_put_end(out, sl_ranking_text(classes, row->key.name), CLASS_ROOM);
        fprintf(out, " %s", sl_format_percent(sl_ranking_share(classes, row)).text);
    }
}

static void print_section(const sl_report *report, size_t index, size_t width, FILE *out)
{
    const sl_profile *profile = &report->profile;
    const sl_ranking *ranking = sl_profile_ranking(profile, index);
    fputc('\n', out);
    sl_table_print_total(profile, ranking, NULL, out);
    if (!profile->filter.class_name)
        print_classes(ranking + 1, out);
    fputc('\n', out);
    sl_table_print_rows(profile, ranking, report->top, width, out);
}

static void print_time(const sl_report *report, size_t width, FILE *out)
{
    const sl_profile *profile = &report->profile;
    const sl_ranking *ranking = sl_profile_ranking(profile, TIME);
    fputc('\n', out);
    sl_time_view_print_total(profile, out);
    sl_table_print_columns(profile, ranking, out);
    sl_table_print_rows(profile, ranking, report->top, width, out);
}

/* What all the files' names begin with, up to the pid that tells them apart. */
static char *common_stem(const sl_profile *profile)
{
    const char *first = sl_shorten_path(sl_profile_process(profile, 0)->file);
    size_t size = strlen(first);
    for (size_t i = 1; i < profile->processes.count; i++) {
        const char *other = sl_shorten_path(sl_profile_process(profile, i)->file);
        while (strncmp(first, other, size) != 0 || ((unsigned char)first[size] & 0xc0) == 0x80)
            size--;
    }
    while (size > 0 && isdigit((unsigned char)first[size - 1]))
        size--;
    return sl_need(strndup(first, size));
}

static void print_next_step(const sl_profile *profile, const char *view, FILE *out)
{
    fprintf(out, "More: slotlight report --view %s", view);
    if (profile->processes.count > FILES_NAMED) {
        char *stem = common_stem(profile);
        const char *extension = strrchr(sl_profile_process(profile, 0)->file, '.');
        fputc(' ', out);
        sl_terminal_put_quoted(out, stem);
        fputs(extension && strcmp(extension, ".slot") == 0 ? "*.slot\n" : "*\n", out);
        free(stem);
        return;
    }
    for (size_t i = 0; i < profile->processes.count; i++) {
        fputc(' ', out);
        sl_terminal_put_quoted(out, sl_shorten_path(sl_profile_process(profile, i)->file));
    }
    fputc('\n', out);
}

static void print(const sl_report *report, FILE *out)
{
    const sl_profile *profile = &report->profile;
    size_t width = sl_terminal_width(out) ? sl_terminal_width(out) : DEFAULT_WIDTH;
    sl_table_print_heading(&report->profile, report->view->measure, out);
    print_findings(report, width, out);
    if (sl_profile_has_objects(profile)) {
        print_section(report, ALLOCATED, width, out);
        print_section(report, LIVE, width, out);
    }
    bool has_time = shows_time(profile);
    if (has_time)
        print_time(report, width, out);
    fputc('\n', out);
    if (!sl_profile_has_objects(profile))
        sl_gc_view_print_total(&profile->gc, out);
    print_next_step(profile,
                    has_time                          ? "time"
                    : sl_profile_has_objects(profile) ? "live"
                                                      : "gc",
                    out);
    if (report->holders.file) {
        fputs("What holds it: slotlight heap ", out);
        sl_terminal_put_quoted(out, sl_shorten_path(report->holders.file));
        fputc('\n', out);
    }
}

static void put_finding(sl_json_writer *json, const sl_report *report, const sl_finding *finding)
{
    const sl_site_holder *holder = sl_report_holder_of(report, finding);
    sl_json_open(json, NULL, '{');
    sl_json_text(json, "kind", sl_finding_kinds[finding->kind].name);
    sl_json_owned_text(json, "text", sl_finding_sentence(finding, &report->profile));
    sl_json_put_row(json, &report->profile, finding->ranking, finding->row);
    if (finding->setting)
        sl_json_text(json, "setting", sl_profile_text(&report->profile, finding->setting));
    if (holder)
        sl_json_text(json, "held_by", holder->path);
    sl_json_close(json, '}');
}

static void put_json(sl_json_writer *json, const sl_report *report)
{
    sl_json_put_spells(json, &report->profile.nursery);
    sl_json_put_section(json, report, LIVE);
    sl_json_open(json, "findings", '[');
    for (size_t i = 0; i < report->findings.count; i++)
        put_finding(json, report, &report->findings.found[i]);
    sl_json_close(json, ']');
    if (!shows_time(&report->profile))
        return;
    sl_json_open(json, "time", '{');
    sl_json_put_ranking(json, report, TIME);
    sl_json_put_time(json, report);
    sl_json_close(json, '}');
}

const sl_view sl_summary_view = {
    .name = "summary",
    .question = "what to look at first",
    .measure = &sl_measures[SL_MEASURE_ALLOCATED],
    .default_key = SL_KEY_SITE,
    .default_top = 5,
    .ask = ask,
    .print = print,
    .put_json = put_json,
};
