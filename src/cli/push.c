/* slotlight push */
#include "cli/commands.h"
#include "cli/filter_options.h"
#include "export/pprof.h"
#include "push/pusher.h"

static sl_push_options wanted = {.timeout_seconds = 30, .retries = 5};

static bool take_service(SL_UNUSED sl_invocation *call, SL_UNUSED const sl_option *option,
                         const char *name)
{
    return sl_tags_add(&wanted.tags, "service_name", name);
}

static bool take_tag(SL_UNUSED sl_invocation *call, SL_UNUSED const sl_option *option,
                     const char *pair)
{
    return sl_tags_add_pair(&wanted.tags, pair);
}

static const sl_option options[] = {
    {"url", "URL", "the server", .text = &wanted.url},
    {"watch", NULL, "keep sending as recordings rotate, until SIGINT or SIGTERM",
     .is_given = &wanted.is_watching},
    {"service", "NAME", "the service_name label (default: the program's name)",
     .take = take_service},
    {"tag", "KEY=VALUE", "one more label; hostname and pid are there already", .take = take_tag},
    {"timeout", "SECONDS", "for each request (default 30)", .number = &wanted.timeout_seconds,
     .least = 1, .most = 3600},
    {"retries", "N", "of a request that fails for now (default 5)", .number = &wanted.retries,
     .most = 100},
    {"retry-refused", NULL, "send again what the server refused before",
     .is_given = &wanted.retries_refused},
    {"state", "DIR", "where to note what was sent (default: beside the recordings)",
     .text = &wanted.state_folder},
    {"quiet", NULL, "say only what is wrong", 'q', .is_given = &wanted.is_quiet},
    {0},
};

static bool run(sl_invocation *call)
{
    if (call->arguments.count == 0 || !wanted.url)
        return SL_FAIL("name recordings and a server, as in: slotlight push app.slot --url "
                       "http://localhost:4040");
    if (sl_pprof_format.lack)
        return SL_FAIL("push needs %s, then install Slotlight again", sl_pprof_format.lack);
    if (wanted.state_folder && !*wanted.state_folder)
        wanted.state_folder = NULL;
    wanted.filter = call->filter;
    bool is_sent = sl_push(&wanted, &call->arguments);
    sl_tags_free(&wanted.tags);
    return is_sent;
}

const sl_command sl_push_command = {
    .name = "push",
    .purpose = "send recordings to Grafana Pyroscope",
    .usage =
        "Usage: slotlight push FILE|FOLDER... --url URL [options]\n"
        "\n"
        "Sends finished recordings to Grafana Pyroscope, as pprof. It remembers what it has\n"
        "sent, so it can be run again, or killed and restarted. Filters narrow what is sent,\n"
        "and a recording is never sent again with other filters.\n"
        "\n"
        "  slotlight push app.slot --url http://localhost:4040\n"
        "  slotlight push /var/slotlight --watch --url \"$URL\" --service shop --tag env=prod\n",
    .notes =
        "Credentials come from the environment:\n"
        "  PYROSCOPE_BASIC_AUTH_USER and PYROSCOPE_BASIC_AUTH_PASSWORD, or PYROSCOPE_AUTH_TOKEN\n"
        "  PYROSCOPE_TENANT_ID\n",
    SL_OPTIONS(options, wanted),
    .add_options = sl_add_filter_options,
    .run = run,
};
