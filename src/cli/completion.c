/* slotlight completion
 *
 * A shell's script only passes on the words so far, so it never goes out of date. Where we offer
 * nothing, the shell offers files. */
#include <stdbool.h>
#include <string.h>

#include "base/compiler.h"
#include "base/message.h"
#include "cli/command.h"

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

static const struct option known_options[] = {
    {"after", no_argument, NULL, 'a'},
    {"help", no_argument, NULL, 'h'},
    {NULL, 0, NULL, 0},
};

static void print_help(FILE *out)
{
    fputs("Usage: slotlight completion bash|zsh|fish\n"
          "\n"
          "Prints a script that completes commands, options and their values. Add one of these to\n"
          "the shell's startup file:\n"
          "\n"
          "  source <(slotlight completion bash)\n"
          "  source <(slotlight completion zsh)     after compinit\n"
          "  slotlight completion fish | source\n"
          "\n"
          "  --after   for those scripts: list what may stand as the last of the words after --\n",
          out);
}

static void print_choices(const char *option)
{
    for (size_t i = 0; !*option && i < SL_COUNT_OF(shells); i++)
        puts(shells[i].name);
}

static void print_options(const struct option *option)
{
    for (; option && option->name; option++)
        printf("--%s\n", option->name);
}

/* For "--name" or "--name=value". Returns NULL unless that option takes a value. */
static const char *find_taker(const struct option *option, const char *word)
{
    size_t size = strcspn(word, "=");
    for (; strncmp(word, "--", 2) == 0 && option && option->name; option++) {
        if (option->has_arg && strlen(option->name) == size - 2 &&
            strncmp(option->name, word + 2, size - 2) == 0)
            return option->name;
    }
    return NULL;
}

/* `words[0]` is the command's name, and the last is being typed. Bash has "=" as a word. */
static void offer_within(const sl_command *command, char **words, int last)
{
    bool has_own_option = words[last][0] == '-' && strchr(words[last], '=');
    const char *before = words[has_own_option ? last : last - 1];
    if (strcmp(before, "=") == 0 && last > 1)
        before = words[last - 2];
    const char *taker = find_taker(command->options, before);
    taker = taker ? taker : find_taker(command->more_options, before);
    if (!taker && words[last][0] == '-') {
        print_options(command->options);
        print_options(command->more_options);
    } else if (command->print_choices && (taker || strcmp(before, "-o") != 0)) {
        command->print_choices(taker ? taker : "");
    }
}

static void offer(char **words, int count)
{
    for (int i = 0; i < count - 1; i++) {
        if (strcmp(words[i], "--") == 0)
            return;
    }
    if (count <= 1 || (count == 2 && strcmp(words[0], "help") == 0)) {
        for (const sl_command *const *command = sl_commands; *command; command++)
            puts((*command)->name);
    } else if (sl_command_named(words[0])) {
        offer_within(sl_command_named(words[0]), words, count - 1);
    }
}

static int run(int argc, char **argv)
{
    bool wants_offers = false;
    for (int option = 0; (option = sl_next_option(argc, argv, ":h", known_options)) != -1;) {
        if (option == 'h')
            print_help(stdout);
        if (option != 'a')
            return option == 'h' ? 0 : SL_EXIT_BAD_USAGE;
        wants_offers = true;
    }
    if (wants_offers) {
        offer(argv + optind, argc - optind);
        return 0;
    }
    for (size_t i = 0; optind == argc - 1 && i < SL_COUNT_OF(shells); i++) {
        if (strcmp(argv[optind], shells[i].name) == 0) {
            fputs(shells[i].script, stdout);
            return 0;
        }
    }
    sl_say("name one shell: bash, zsh or fish");
    return SL_EXIT_BAD_USAGE;
}

const sl_command sl_completion_command = {.name = "completion",
                                          .purpose = "print a shell's completion script",
                                          .run = run,
                                          .print_help = print_help,
                                          .options = known_options,
                                          .print_choices = print_choices};
