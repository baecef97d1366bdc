/* What a subcommand is. Its options are a table, from which their parsing, their help, the man page
 * and the shells' completion all come. */
#ifndef SL_CLI_COMMAND_H
#define SL_CLI_COMMAND_H

#include "analysis/filter.h"
#include "util/errors.h"

enum {
    SL_EXIT_BAD_USAGE = 2,
    SL_EXIT_SIGNAL_BASE = 128, /* as a shell has it */
};

typedef struct sl_command sl_command;
typedef struct sl_option sl_option;

/* One run of a subcommand. */
typedef struct {
    const sl_command *const *commands; /* all that there are; the list ends with NULL */
    sl_vector arguments;               /* char *: the words that are no options */
    sl_filter filter;
    bool wants_help;
    int exit_status; /* if it succeeds */
} sl_invocation;

/* One of the few values that an option takes. */
typedef struct {
    const char *name;
    const char *purpose; /* if it has a line of help to itself */
} sl_option_choice;

struct sl_option {
    const char *name;
    const char *placeholder; /* for its value in the help, or NULL if it takes none */
    const char *help;        /* or NULL, to be left out of the help */
    char letter;
    const char *fallback; /* a default for the help to name */

    /* Where it goes. Any of these may be set. */
    bool *is_given;
    const char **text;
    uint32_t *number; /* from `least` to `most`, or the index of its choice */
    bool (*take)(sl_invocation *call, const sl_option *option, const char *value);

    /* The values that it takes. Either list of choices ends at a NULL name, or after
     * `choice_count`. */
    uint32_t least, most;
    const char *const *choices;
    sl_option_choice (*choice_at)(size_t index);
    size_t choice_count;
    const char *expected; /* follows "must be", in place of the range or before the choices */
};

struct sl_command {
    const char *name;
    const char *purpose;
    const char *usage; /* the help before the options; manual.c says how to lay it out */
    const char *notes; /* the help after them, or NULL */

    /* Set by SL_OPTIONS. */
    const sl_option *options; /* the list ends with a NULL name; or NULL */
    void *wanted;             /* what they store into, which has the defaults between runs */
    size_t wanted_size;

    void (*add_options)(sl_vector *options); /* adds those that it shares with others; or NULL */
    const sl_option *argument;               /* has the choices for an argument; or NULL */
    bool takes_a_command;                    /* so its options end at its first argument */
    bool shows_progress;                     /* on a terminal, while it reads and writes */
    bool expands_folders;                    /* a folder stands for the recordings in it */

    bool (*run)(sl_invocation *call);
};

#define SL_OPTIONS(table, storage)                                                                 \
    .options = (table), .wanted = &(storage), .wanted_size = sizeof(storage)

static inline const char *sl_argument(const sl_invocation *call, size_t index)
{
    return *(char **)sl_vector_at(&call->arguments, index);
}

#endif
