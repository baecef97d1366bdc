#include "cli/options.h"

#include <getopt.h>

#include "base/characters.h"
#include "config/settings.h"
#include "util/spelling.h"

enum {
    NO_OPTION = 1,     /* what getopt calls an argument */
    FIRST_INDEX = 256, /* what it is to call the first option, so that none is a letter */
};

const sl_command *sl_command_named(const sl_command *const *commands, const char *name)
{
    const sl_command *const *command = commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

bool sl_command_refuse(const sl_command *const *commands, const char *name)
{
    sl_suggestion meant = {.typed = name};
    for (const sl_command *const *command = commands; *command; command++)
        sl_spelling_consider(&meant, (*command)->name);
    if (meant.name)
        return SL_FAIL("there is no command \"%s\"; did you mean %s?", name, meant.name);
    return SL_FAIL("there is no command \"%s\"; see slotlight --help", name);
}

static bool take_help(sl_invocation *call, SL_UNUSED const sl_option *option,
                      SL_UNUSED const char *value)
{
    return call->wants_help = true;
}

sl_vector sl_options_of(const sl_command *command)
{
    sl_vector options = SL_VECTOR_OF(sl_option);
    for (const sl_option *own = command->options; own && own->name; own++)
        sl_append(&options, own);
    if (command->add_options)
        command->add_options(&options);
    sl_append(&options, &(sl_option){"help", .letter = 'h', .take = take_help});
    return options;
}

/* ---- Values ---- */

sl_option_choice sl_option_choice_at(const sl_option *option, size_t index)
{
    if (option->choice_at)
        return option->choice_at(index);
    bool is_past = !option->choices || (option->choice_count && index >= option->choice_count);
    return (sl_option_choice){.name = is_past ? NULL : option->choices[index]};
}

char *sl_option_list_choices(const sl_option *option)
{
    sl_draft list;
    sl_draft_open(&list);
    const char *name = NULL;
    for (size_t i = 0; (name = sl_option_choice_at(option, i).name); i++) {
        bool is_last = !sl_option_choice_at(option, i + 1).name;
        fprintf(list.out, "%s%s", i == 0 ? "" : is_last ? " or " : ", ", name);
    }
    return sl_draft_close(&list);
}

static bool parse_number(const sl_option *option, const char *value)
{
    const char *name = NULL;
    sl_suggestion meant = {.typed = value};
    for (uint32_t i = 0; (name = sl_option_choice_at(option, i).name); i++) {
        *option->number = i;
        if (strcmp(name, value) == 0)
            return true;
        sl_spelling_consider(&meant, name);
    }
    if (meant.name)
        return SL_FAIL("there is no --%s %s; did you mean --%s %s?", option->name, value,
                       option->name, meant.name);
    if (option->most && sl_parse_count(value, option->least, option->most, option->number))
        return true;
    char *usual = option->most ? sl_format("a number from %u to %u", option->least, option->most)
                               : sl_option_list_choices(option);
    sl_say("--%s must be %s%s, not \"%.*s\"", option->name,
           option->expected ? option->expected : "", option->expected && option->most ? "" : usual,
           SL_AT_MOST(200, value));
    free(usual);
    return false;
}

static bool store(sl_invocation *call, const sl_option *option, const char *value)
{
    if (option->is_given)
        *option->is_given = true;
    if (option->text)
        *option->text = value;
    return (!option->number || parse_number(option, value)) &&
           (!option->take || option->take(call, option, value));
}

/* ---- The command line ---- */

/* The tables that getopt_long takes. */
typedef struct {
    struct option *names;
    char *letters;
} getopt_tables;

/* A leading "-" keeps the arguments in their places among the options, which `diff --vs` needs. */
static getopt_tables make_tables(const sl_command *command, const sl_vector *options)
{
    getopt_tables tables = {sl_zeroed(options->count + 1, sizeof *tables.names),
                            sl_zeroed(2 * options->count + 3, 1)};
    char *end = stpcpy(tables.letters, command->takes_a_command ? "+:" : "-:");
    for (int i = 0; i < (int)options->count; i++) {
        const sl_option *option = sl_vector_at(options, (size_t)i);
        tables.names[i] =
            (struct option){option->name, option->placeholder != NULL, NULL, FIRST_INDEX + i};
        if (option->letter)
            end = stpcpy(end, (char[]){option->letter, option->placeholder ? ':' : '\0', '\0'});
    }
    return tables;
}

/* The other option that "--name" or "--name=value" is a slip for, or NULL. */
static const char *option_near(const sl_vector *options, const char *word)
{
    char *name = sl_format("%.*s", (int)strcspn(word + 2, "="), word + 2);
    sl_suggestion meant = {.typed = name};
    bool exists = false;
    SL_FOR_EACH (const sl_option, option, options) {
        sl_spelling_consider(&meant, option->name);
        exists |= strcmp(option->name, name) == 0;
    }
    free(name);
    return exists ? NULL : meant.name;
}

static bool take_next(sl_invocation *call, const sl_vector *options, int found, const char *word,
                      const char *command_name)
{
    if (found == NO_OPTION) {
        sl_append_format(&call->arguments, "%s", optarg);
        return true;
    }
    for (int i = 0; i < (int)options->count; i++) {
        const sl_option *option = sl_vector_at(options, (size_t)i);
        if (found == FIRST_INDEX + i || found == option->letter)
            return store(call, option, optarg);
    }
    const char *meant =
        found != ':' && strncmp(word, "--", 2) == 0 ? option_near(options, word) : NULL;
    if (meant)
        return SL_FAIL("bad option %s; did you mean --%s?", word, meant);
    return SL_FAIL(
        "%s %s; see slotlight %s --help", found == ':' ? "a value must follow" : "bad option",
        strncmp(word, "--", 2) == 0 ? word : (char[]){'-', (char)optopt, '\0'}, command_name);
}

bool sl_options_parse(const sl_command *command, int argc, char **argv, sl_invocation *call)
{
    sl_vector options = sl_options_of(command);
    getopt_tables tables = make_tables(command, &options);
    bool is_fine = true;
    optind = 0;
    while (is_fine && !call->wants_help) {
        const char *word = argv[optind ? optind : 1];
        int found = getopt_long(argc, argv, tables.letters, tables.names, NULL);
        if (found == -1)
            break;
        is_fine = take_next(call, &options, found, word, command->name);
    }
    for (int i = optind; i < argc; i++)
        sl_append_format(&call->arguments, "%s", argv[i]);
    free(tables.names);
    free(tables.letters);
    sl_vector_free(&options);
    return is_fine;
}
