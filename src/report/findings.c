#include "report/findings.h"

#include <ctype.h>

#include "report/json.h"
#include "util/paths.h"
#include "util/terminal.h"

enum {
    FILES_NAMED = 3,
    INDENT = 3,
    ROOM_MIN = 37,
};

static const sl_code_frame *frame_of(const sl_profile *profile, uint32_t frame)
{
    return sl_stack_table_frame(&profile->symbols->stacks, frame);
}

/* A frame's file and line. The caller frees it. */
static char *name_site(const sl_profile *profile, uint32_t frame, bool is_short)
{
    sl_namer namer = sl_namer_new(&profile->symbols->stacks, (sl_grouping){.key = SL_KEY_SITE});
    char *site = sl_frame_name(&profile->symbols->stacks, frame_of(profile, frame), SL_KEY_SITE);
    sl_row_name name = {sl_intern_owned_text(&profile->symbols->texts, site), frame};
    site = is_short ? sl_namer_spell_short(&namer, name) : sl_namer_spell(&namer, name);
    sl_namer_free(&namer);
    return site;
}

/* Top-level code has no name but its line. The caller frees the sentence. */
static char *describe(const sl_profile *profile, const sl_finding *finding)
{
    const char *method =
        finding->line ? sl_profile_text(profile, frame_of(profile, finding->line)->method) : "";
    char *who = *method == '<' ? name_site(profile, finding->line, true) : sl_format("%s", method);
    char *sentence = finding->kind->describe(finding, profile, who);
    free(who);
    return sentence;
}

/* The caller frees the sentence. */
static char *describe_advice(const sl_profile *profile, const sl_advice *advice)
{
    return sl_format("%s; saves about %s %s, and costs %s", sl_profile_text(profile, advice->where),
                     sl_format_amount(advice->unit, advice->gain).text,
                     sl_profile_text(profile, advice->gain_of),
                     sl_profile_text(profile, advice->price));
}

/* ---- The next command ---- */

static void print_file(const sl_process *process, FILE *out)
{
    fputc(' ', out);
    sl_terminal_put_quoted(out, sl_shorten_path(process->file));
}

/* What all the files' names begin with, up to the pid that tells them apart. */
static char *common_stem(const sl_profile *profile)
{
    const char *first = sl_shorten_path(sl_profile_process(profile, 0)->file);
    size_t size = strlen(first);
    SL_FOR_EACH (const sl_process, process, &profile->processes) {
        const char *other = sl_shorten_path(process->file);
        while (strncmp(first, other, size) != 0 || ((unsigned char)first[size] & 0xc0) == 0x80)
            size--;
    }
    const char *extension = strrchr(first, '.');
    bool has_pieces = false;
    SL_FOR_EACH (const sl_process, process, &profile->processes)
        has_pieces |= process->first_piece != process->last_piece;
    if (has_pieces && extension)
        size = sl_lesser_of(size, (size_t)(extension - first));
    while (size > 0 && profile->processes.count > 1 && isdigit((unsigned char)first[size - 1]))
        size--;
    return sl_need(strndup(first, size));
}

void sl_print_files(const sl_profile *profile, FILE *out)
{
    bool are_many = profile->processes.count > FILES_NAMED;
    SL_FOR_EACH (const sl_process, process, &profile->processes)
        are_many |= process->first_piece != process->last_piece;
    char *stem = common_stem(profile);
    /* A pattern can't stand for files in different folders. */
    SL_FOR_EACH (const sl_process, process, &profile->processes)
        are_many &= !strchr(sl_shorten_path(process->file) + strlen(stem), '/');
    if (!are_many) {
        SL_FOR_EACH (const sl_process, process, &profile->processes)
            print_file(process, out);
        free(stem);
        return;
    }
    const char *extension = strrchr(sl_profile_process(profile, 0)->file, '.');
    fputc(' ', out);
    if (*stem)
        sl_terminal_put_quoted(out, stem);
    fputs(extension && strcmp(extension, ".slot") == 0 ? "*.slot" : "*", out);
    free(stem);
}

/* The caller frees it. */
static char *next_command(const sl_profile *profile, const sl_finding *finding)
{
    const sl_process *process = sl_profile_process(profile, finding->process);
    sl_draft command;
    sl_draft_open(&command);
    if (finding->held_by) {
        char *site = name_site(profile, finding->line, true);
        fputs("slotlight heap", command.out);
        print_file(process, command.out);
        fputs(" --why ", command.out);
        sl_terminal_put_quoted(command.out, site);
        free(site);
        return sl_draft_close(&command);
    }
    fprintf(command.out, "slotlight report %s", finding->kind->view);
    if (finding->label && finding->kind->is_of_label) {
        fputs(" --label ", command.out);
        sl_terminal_put_quoted(command.out, sl_profile_text(profile, finding->label));
    }
    const sl_filter *filter = &profile->filter;
    if (filter->has_range)
        fprintf(command.out, " --from %.3fs", (double)filter->range.from_ns / 1e9);
    if (filter->has_range && filter->range.to_ns != UINT64_MAX)
        fprintf(command.out, " --to %.3fs", (double)filter->range.to_ns / 1e9);
    /* A range counts from the start of the run's first process. */
    bool is_of_one = finding->processes == 1 || finding->kind->is_of_one_moment;
    if (is_of_one && !filter->has_range && process->first_piece == process->last_piece)
        print_file(process, command.out);
    else
        sl_print_files(profile, command.out);
    return sl_draft_close(&command);
}

/* ---- Text ---- */

/* Goes on in a new line after a clause where it can, and else after a word. It frees the text. */
static void print_wrapped(char *text, size_t room, FILE *out)
{
    char *rest = text;
    while (strlen(rest) > room) {
        char *end = NULL;
        for (char *at = rest + 1; *at && (at <= rest + room || !end); at++) {
            bool is_after_clause = end && strchr(";:,", end[-1]) && end > rest + room / 2;
            if (*at == ' ' && (strchr(";:,", at[-1]) || !is_after_clause))
                end = at;
        }
        if (!end)
            break;
        *end = '\0';
        sl_terminal_put_end(out, rest, room);
        fprintf(out, "\n%*s", INDENT, "");
        rest = end + 1;
    }
    sl_terminal_put_end(out, rest, room);
    fputc('\n', out);
    free(text);
}

/* The line, the route and the process, as far as they are known. The caller frees it. */
static char *describe_place(const sl_profile *profile, const sl_finding *finding)
{
    const sl_process *process = sl_profile_process(profile, finding->process);
    sl_draft place;
    sl_draft_open(&place);
    if (finding->line) {
        char *site = name_site(profile, finding->line, true);
        fprintf(place.out, ", at %s", site);
        free(site);
    }
    if (finding->made_at != finding->line)
        fprintf(place.out, " (through %s)",
                sl_profile_text(profile, frame_of(profile, finding->made_at)->method));
    if (finding->other_lines)
        fprintf(place.out, " and %s",
                sl_format_counted((double)finding->other_lines, "more line").text);
    if (finding->label)
        fprintf(place.out, ", under %s", sl_profile_text(profile, finding->label));
    else if (finding->top_label)
        fprintf(place.out, ", under %s and %s", sl_profile_text(profile, finding->top_label),
                sl_format_counted((double)finding->other_labels, "other label").text);
    if (finding->processes > 1)
        fprintf(place.out, ", in %zu processes", finding->processes);
    else if (profile->processes.count > 1)
        fprintf(place.out, ", in %s, pid %u", process->title, (unsigned)process->pid);
    if (finding->setting && !finding->advice.paste)
        fprintf(place.out, "; see also %s", sl_profile_text(profile, finding->setting));
    char *text = sl_draft_close(&place);
    size_t skipped = strspn(text, ", ");
    return memmove(text, text + skipped, strlen(text) - skipped + 1);
}

static void print_finding(const sl_profile *profile, const sl_finding *finding, size_t room,
                          FILE *out)
{
    print_wrapped(describe(profile, finding), room, out);
    char *place = describe_place(profile, finding);
    if (*place) {
        fprintf(out, "%*s", INDENT, "");
        print_wrapped(sl_format("%s", place), room, out);
    }
    free(place);
    if (finding->held_by) {
        bool is_part = finding->held_share < 0.995;
        fprintf(out, "%*s", INDENT, "");
        print_wrapped(sl_format("%s%sheld by %s",
                                is_part ? sl_format_percent(finding->held_share).text : "",
                                is_part ? " " : "", sl_profile_text(profile, finding->held_by)),
                      room, out);
    }
    if (finding->advice.paste) {
        fprintf(out, "%*sTry: %s\n%*s", INDENT, "", sl_profile_text(profile, finding->advice.paste),
                INDENT, "");
        print_wrapped(describe_advice(profile, &finding->advice), room, out);
    }
    char *command = next_command(profile, finding);
    fprintf(out, "%*sNext: %s\n", INDENT, "", command);
    free(command);
}

void sl_diagnosis_print(const sl_diagnosis *diagnosis, size_t width, FILE *out)
{
    size_t room = sl_greater_of(width, ROOM_MIN + INDENT) - INDENT;
    char **lines = diagnosis->symptom_lines.items;
    for (size_t i = 0; i < diagnosis->symptom_lines.count; i++) {
        if (i > 0 && i == diagnosis->opening_lines)
            fputc('\n', out);
        print_wrapped(sl_format("%s", lines[i]), room, out);
    }
    fputc('\n', out);
    if (diagnosis->verdict)
        print_wrapped(sl_format("%s", diagnosis->verdict), room, out);
    for (size_t i = 0; i < diagnosis->findings.count; i++) {
        fprintf(out, "%zu. ", i + 1);
        print_finding(diagnosis->profile, sl_vector_at(&diagnosis->findings, i), room, out);
    }
}

/* ---- JSON ---- */

static void put_name(sl_json_writer *json, const char *key, const sl_profile *profile,
                     uint32_t text)
{
    if (text)
        sl_json_text(json, key, sl_profile_text(profile, text));
}

static void put_line(sl_json_writer *json, const sl_profile *profile, const sl_finding *finding)
{
    const sl_code_frame *line = frame_of(profile, finding->line);
    sl_json_owned_text(json, "name", name_site(profile, finding->line, false));
    sl_json_owned_text(json, "site", name_site(profile, finding->made_at, false));
    if (line->kind == SL_CODE_APP)
        sl_json_owned_text(json, "app_site", name_site(profile, finding->line, false));
    put_name(json, "method", profile, line->method);
    sl_json_text(json, "code", sl_code_kind_names[line->kind]);
}

static void put_native(sl_json_writer *json, const sl_profile *profile, const sl_finding *finding)
{
    put_name(json, "function", profile, finding->function);
    put_name(json, "library", profile, finding->library);
    put_name(json, "gem", profile, finding->gem);
    if (finding->block_bytes > 0) {
        sl_json_amount(json, "block_bytes", finding->block_bytes);
        sl_json_bool(json, "lost", finding->is_lost);
    }
    if (finding->native_bytes > 0)
        sl_json_amount(json, "native_bytes", finding->native_bytes);
}

static void put_chart(sl_json_writer *json, const sl_chart *chart)
{
    sl_json_open(json, "chart", '{');
    sl_json_text(json, "title", chart->title);
    sl_json_text(json, "unit", chart->unit == SL_UNIT_BYTES ? "bytes" : "ns");
    sl_json_text(json, "style", chart->has_bars ? "bars" : "line");
    sl_json_open(json, "points", '[');
    for (size_t i = 0; i < SL_COUNT_OF(chart->points) - chart->has_bars; i++) {
        sl_json_open(json, NULL, '[');
        sl_json_amount(json, NULL, (double)chart->points[i].time_ns);
        sl_json_amount(json, NULL, chart->points[i].value);
        sl_json_close(json, ']');
    }
    sl_json_close(json, ']');
    sl_json_close(json, '}');
}

static void put_advice(sl_json_writer *json, const sl_profile *profile, const sl_advice *advice)
{
    sl_json_open(json, "advice", '{');
    put_name(json, "paste", profile, advice->paste);
    sl_json_owned_text(json, "text", describe_advice(profile, advice));
    sl_json_amount(json, advice->unit == SL_UNIT_BYTES ? "gain_bytes" : "gain_ns", advice->gain);
    put_name(json, "price", profile, advice->price);
    sl_json_close(json, '}');
}

static void put_finding(sl_json_writer *json, const sl_profile *profile, const sl_finding *finding)
{
    const sl_measure *measure = &sl_measures[finding->kind->measure];
    sl_json_open(json, NULL, '{');
    sl_json_text(json, "kind", finding->kind->name);
    sl_json_text(json, "title", finding->kind->title);
    sl_json_owned_text(json, "text", describe(profile, finding));
    if (finding->line)
        put_line(json, profile, finding);
    sl_json_put_figures(json, profile, measure,
                        &(sl_figures){finding->amount, finding->variance,
                                      .total = finding->amount.size,
                                      .parts = {finding->garbage_bytes}});
    put_name(json, "label", profile, finding->label);
    put_name(json, "class", profile, finding->class_name);
    put_name(json, measure->subject->path_field, profile, finding->path);
    put_name(json, "setting", profile, finding->setting);
    put_native(json, profile, finding);
    put_name(json, "held_by", profile, finding->held_by);
    if (finding->advice.paste)
        put_advice(json, profile, &finding->advice);
    sl_json_integer(json, "pid", sl_profile_process(profile, finding->process)->pid);
    sl_json_amount(json, "processes", (double)finding->processes);
    if (finding->time.to_ns) {
        sl_json_amount(json, "from_ns", (double)finding->time.from_ns);
        sl_json_amount(json, "to_ns", (double)finding->time.to_ns);
    }
    if (finding->kind->stake == SL_STAKE_UNBOUNDED)
        sl_json_amount(json, "bytes_per_second", finding->per_second);
    sl_json_owned_text(json, "next", next_command(profile, finding));
    sl_json_text(json, "measure", measure->name);
    if (finding->chart.title)
        put_chart(json, &finding->chart);
    sl_json_close(json, '}');
}

void sl_json_put_diagnosis(sl_json_writer *json, const sl_diagnosis *diagnosis)
{
    sl_json_open(json, "symptom", '{');
    sl_json_texts(json, "lines", &diagnosis->symptom_lines);
    sl_json_close(json, '}');
    if (diagnosis->verdict)
        sl_json_text(json, "verdict", diagnosis->verdict);
    sl_json_open(json, "findings", '[');
    SL_FOR_EACH (const sl_finding, finding, &diagnosis->findings)
        put_finding(json, diagnosis->profile, finding);
    sl_json_close(json, ']');
}
