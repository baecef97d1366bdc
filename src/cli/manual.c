/* slotlight manual
 *
 * It sets each command's help in roff. Blank lines part a help into blocks: prose at the margin,
 * a list if it starts with an option, and otherwise examples. In a list, two spaces end a term, a
 * line indented by six is one of the option's values, and one indented further goes on. */
#include "cli/commands.h"
#include "cli/help.h"

enum {
    TERM_INDENT = 2,
    VALUE_INDENT = 6,
};

static void print_line(const char *font, const char *text, size_t size)
{
    printf("\\&%s", font);
    for (const char *at = text; at < text + size; at++) {
        const char *escape = *at == '\\'   ? "\\e"
                             : *at == '-'  ? "\\-"
                             : *at == '\'' ? "\\(aq"
                                           : NULL;
        if (escape)
            fputs(escape, stdout);
        else
            putchar(*at);
    }
    puts(*font ? "\\fR" : "");
}

static void print_list_line(const char *line)
{
    size_t indent = strspn(line, " ");
    const char *text = line + indent;
    if (indent == TERM_INDENT || indent == VALUE_INDENT) {
        const char *gap = strstr(text, "  ");
        size_t size = gap ? (size_t)(gap - text) : strlen(text);
        puts(indent == TERM_INDENT ? ".TP" : ".IP");
        print_line(indent == TERM_INDENT ? "\\fB" : "\\fI", text, size);
        text += size + strspn(text + size, " ");
    }
    if (*text)
        print_line("", text, strlen(text));
}

static void print_block(char *block)
{
    bool is_usage = strncmp(block, "Usage: ", strlen("Usage: ")) == 0;
    bool is_list = strncmp(block, "  -", strlen("  -")) == 0;
    bool is_verbatim = !is_list && (is_usage || *block == ' ');
    if (!is_list)
        puts(is_verbatim ? ".PP\n.EX" : ".PP");
    for (char *line = NULL; (line = strsep(&block, "\n")) && *line;) {
        line += is_usage ? strlen("Usage: ") : 0;
        if (is_list)
            print_list_line(line);
        else
            print_line(is_usage ? "\\fB" : "", line, strlen(line));
    }
    if (is_verbatim)
        puts(".EE");
}

/* Takes the text over. */
static void print_in_roff(char *text)
{
    for (char *block = text, *end = NULL; block; block = end ? end + 2 : NULL) {
        end = strstr(block, "\n\n");
        if (end)
            *end = '\0';
        print_block(block);
    }
    free(text);
}

static bool run(sl_invocation *call)
{
    if (call->arguments.count > 0)
        return SL_FAIL("manual takes no arguments; try slotlight %s --help", sl_argument(call, 0));
    puts(".TH SLOTLIGHT 1 \"\" \"Slotlight " SL_VERSION "\"\n"
         ".nh\n"
         ".ad l\n"
         ".SH NAME\n"
         "slotlight \\- a memory, GC and time profiler for Ruby and Mono\n"
         ".SH SYNOPSIS\n"
         ".B slotlight\n"
         ".IR COMMAND \" ...\"\n"
         ".SH DESCRIPTION");
    print_in_roff(sl_format("%s", sl_introduction));
    puts(".SH COMMANDS");
    for (const sl_command *const *command = call->commands; *command; command++) {
        printf(".SS \"%s: %s\"\n", (*command)->name, (*command)->purpose);
        sl_draft help;
        sl_draft_open(&help);
        sl_help_print(*command, help.out);
        print_in_roff(sl_draft_close(&help));
    }
    puts(".SH EXIT STATUS\n"
         "0 for success, 1 where a command says so above, and 2 for bad usage or input.\n"
         ".B run\n"
         "ends as its command did.");
    return true;
}

const sl_command sl_manual_command = {
    .name = "manual",
    .purpose = "print the man page",
    .usage = "Usage: slotlight manual\n"
             "\n"
             "Prints the man page, in roff.\n"
             "\n"
             "  slotlight manual | man -l -\n",
    .run = run,
};
