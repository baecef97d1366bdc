#include "report/sharing_view.h"

#include <inttypes.h>

#include "diagnosis/symptom.h"
#include "report/json.h"
#include "report/table.h"
#include "util/terminal.h"

/* Its other rankings. */
enum {
    CAUSES = 1,
    SITES = 2,
};

static void ask(sl_report *report)
{
    sl_query query = report->query;
    query.key = SL_KEY_PATH;
    sl_profile_ask(&report->profile, query);
    query.key = SL_KEY_SITE;
    sl_profile_ask(&report->profile, query);
}

/* ---- Text ---- */

static void print_bytes(double bytes, bool is_known, int width, FILE *out)
{
    fprintf(out, " %*s", width, is_known ? sl_format_bytes(bytes).text : "-");
}

static void print_process(const sl_process *process, FILE *out)
{
    const sl_process_sharing *sharing = &process->sharing;
    bool has_share = sharing->shares.count > 0;
    fprintf(out, " %8" PRIu32, process->pid);
    print_bytes(sharing->share.private_bytes, has_share, 9, out);
    print_bytes(sharing->share.shared_bytes, has_share, 9, out);
    print_bytes(sharing->share.proportional_bytes, has_share, 12, out);
    print_bytes(sharing->copies.inherited_bytes, sharing->copies.stride, 10, out);
    print_bytes(sharing->copied_bytes, sharing->copies.stride, 9, out);
    fputs("  ", out);
    sl_terminal_put(out, process->title);
    fputc('\n', out);
}

static void print_processes(const sl_report *report, FILE *out)
{
    const sl_profile *profile = &report->profile;
    fprintf(out, "\n %8s %9s %9s %12s %10s %9s  process\n", "pid", "private", "shared",
            "proportional", "inherited", "copied");
    size_t count = 0;
    SL_FOR_EACH (const sl_process, process, &profile->processes) {
        if (!process->is_replaced && (!report->top || count++ < report->top))
            print_process(process, out);
    }
    sl_table_print_hidden(count, report->top, out);
    char *together = sl_describe_family(&profile->family);
    if (together)
        fprintf(out, "%s\n", together);
    free(together);
}

static void print_gaps(const sl_profile *profile, FILE *out)
{
    double unshared = 0;
    size_t unseen = 0;
    SL_FOR_EACH (const sl_process, process, &profile->processes) {
        unshared += process->is_replaced ? 0 : process->sharing.copies.unshared_bytes;
        unseen += process->is_forked && !process->is_replaced && !process->sharing.copies.stride;
    }
    if (unshared >= 1e6)
        fprintf(out,
                "\nAnother %s is no longer shared, but did not change in the process that has it:\n"
                "the others copied or freed it, or it was written with the values that it had.\n",
                sl_format_bytes(unshared).text);
    if (unseen > 0)
        fprintf(out,
                "\nCopied pages are unknown for %s that ended at once, came in a burst of\n"
                "forks, could not read /proc/self/pagemap, or ran under an earlier Slotlight.\n",
                sl_format_counted((double)unseen, "forked process").text);
}

static void print(const sl_report *report, FILE *out)
{
    const sl_profile *profile = &report->profile;
    const sl_ranking *rows = sl_profile_ranking(profile, 0);
    bool has_fork = false;
    SL_FOR_EACH (const sl_process, process, &profile->processes)
        has_fork |= process->is_forked;
    sl_table_print_heading(profile, report->view->measure, out);
    print_processes(report, out);
    if (!has_fork) {
        fputs("\nNone of these processes was forked, so none has copied pages.\n", out);
        return;
    }
    sl_table_print_section(profile, rows, NULL, report->top, out);
    if (rows->rows.count > 0 && report->query.key == SL_KEY_CLASS) {
        fputs("\nWhere the parent made them:\n", out);
        sl_table_print(profile, sl_profile_ranking(profile, SITES), report->top, out);
    }
    if (rows->rows.count > 0 && report->query.key != SL_KEY_PATH) {
        fputs("\nWhy (--by path):\n", out);
        sl_table_print(profile, sl_profile_ranking(profile, CAUSES), 0, out);
    }
    print_gaps(profile, out);
}

/* ---- JSON ---- */

static void put_json(sl_json_writer *json, const sl_report *report)
{
    sl_json_open(json, "causes", '{');
    sl_json_put_ranking(json, report, CAUSES);
    sl_json_close(json, '}');
}

const sl_view sl_sharing_view = {
    .name = "sharing",
    .question = "what each worker costs, and why its shared pages were copied",
    .measure = &sl_measures[SL_MEASURE_SHARING],
    .default_key = SL_KEY_CLASS,
    .default_top = 10,
    .ask = ask,
    .print = print,
    .put_json = put_json,
};
