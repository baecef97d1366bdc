/* slotlight completion
 *
 * A shell's script only passes on the words so far, so it never goes out of date. Where we offer
 * nothing, the shell offers files. */
#include "cli/commands.h"
#include "cli/options.h"

static const struct {
    const char *name;
    const char *script;
} shells[] = {
    {"bash", "_slotlight() {\n"
             "    local word=${COMP_WORDS[COMP_CWORD]} offers\n"
             "    offers=$(slotlight completion --after -- \"${COMP_WORDS[@]:1:COMP_CWORD}\")\n"
             "    mapfile -t COMPREPLY < <(compgen -W \"$offers\" -- \"${word#=}\")\n"
             "}\n"
             "complete -o default -F _slotlight slotlight\n"},
    {"zsh", "#compdef slotlight\n"
            "_slotlight() {\n"
            "    local -a offers=(${(f)\"$(slotlight completion --after -- "
            "\"${(@)words[2,CURRENT]}\")\"})\n"
            "    compset -P '--*='\n"
            "    compadd -a offers || _files\n"
            "}\n"
            "if [[ $funcstack[1] == _slotlight ]]; then _slotlight; else compdef _slotlight "
            "slotlight; fi\n"},
    {"fish", "function __slotlight_offers\n"
             "    set -l word (commandline -ct)\n"
             "    set -l option (string match -r -- '^--[^=]+=' \"$word\")\n"
             "    slotlight completion --after -- (commandline -opc)[2..] \"$word\" |\n"
             "        string replace -r '^' -- \"$option\"\n"
             "end\n"
             "complete -c slotlight -a '(__slotlight_offers)'\n"},
};

static bool wants_offers;

static const sl_option options[] = {
    {"after", NULL, "for those scripts: list what may stand as the last of the words after --",
     .is_given = &wants_offers},
    {0},
};

static sl_option_choice shell_at(size_t index)
{
    return (sl_option_choice){.name = index < SL_COUNT_OF(shells) ? shells[index].name : NULL};
}

/* For "-o", "--name" or "--name=value". Returns NULL unless that option takes a value. */
static const sl_option *find_taker(const sl_vector *known, const char *word)
{
    size_t size = strcspn(word, "=");
    SL_FOR_EACH (const sl_option, option, known) {
        bool is_long = strncmp(word, "--", 2) == 0 && strlen(option->name) == size - 2 &&
                       strncmp(option->name, word + 2, size - 2) == 0;
        bool is_short = size == 2 && word[0] == '-' && word[1] == option->letter;
        if (option->placeholder && (is_long || is_short))
            return option;
    }
    return NULL;
}

/* `words[0]` is the command's name, and the last is being typed. Bash has "=" as a word. */
static void offer_within(const sl_command *command, char **words, size_t last)
{
    bool has_own_option = words[last][0] == '-' && strchr(words[last], '=');
    const char *before = words[has_own_option ? last : last - 1];
    if (strcmp(before, "=") == 0 && last > 1)
        before = words[last - 2];
    sl_vector known = sl_options_of(command);
    const sl_option *taker = find_taker(&known, before);
    if (!taker && words[last][0] == '-') {
        SL_FOR_EACH (const sl_option, option, &known)
            printf("--%s\n", option->name);
    } else if (taker || command->argument) {
        taker = taker ? taker : command->argument;
        for (size_t i = 0; sl_option_choice_at(taker, i).name; i++)
            puts(sl_option_choice_at(taker, i).name);
    }
    sl_vector_free(&known);
}

static void offer(const sl_invocation *call, char **words, size_t count)
{
    for (size_t i = 0; i + 1 < count; i++) {
        if (strcmp(words[i], "--") == 0)
            return;
    }
    if (count <= 1 || (count == 2 && strcmp(words[0], "help") == 0)) {
        for (const sl_command *const *command = call->commands; *command; command++)
            puts((*command)->name);
    } else if (sl_command_named(call->commands, words[0])) {
        offer_within(sl_command_named(call->commands, words[0]), words, count - 1);
    }
}

static bool run(sl_invocation *call)
{
    if (wants_offers) {
        offer(call, call->arguments.items, call->arguments.count);
        return true;
    }
    for (size_t i = 0; call->arguments.count == 1 && i < SL_COUNT_OF(shells); i++) {
        if (strcmp(sl_argument(call, 0), shells[i].name) == 0) {
            fputs(shells[i].script, stdout);
            return true;
        }
    }
    return SL_FAIL("name one shell: bash, zsh or fish");
}

const sl_command sl_completion_command = {
    .name = "completion",
    .purpose = "print a shell's completion script",
    .usage =
        "Usage: slotlight completion bash|zsh|fish\n"
        "\n"
        "Prints a script that completes commands, options and their values. Add one of these to\n"
        "the shell's startup file:\n"
        "\n"
        "  source <(slotlight completion bash)\n"
        "  source <(slotlight completion zsh)     after compinit\n"
        "  slotlight completion fish | source\n",
    SL_OPTIONS(options, wants_offers),
    .argument = &(const sl_option){.choice_at = shell_at},
    .run = run,
};
