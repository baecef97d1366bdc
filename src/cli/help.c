#include "cli/help.h"

#include "cli/options.h"

enum {
    TEXT_COLUMN = 22,
    WIDTH = 96,
};

const char sl_introduction[] =
    "Slotlight says why a Ruby or Mono process grows, is big, pauses or is slow.\n"
    "\n"
    "  slotlight run -- ruby app.rb       record any command, and say what is wrong\n"
    "  slotlight report --view growth     look closer at the latest run, here for leaks\n"
    "  slotlight html . -o report.html    see this folder's recordings in a browser\n";

/* Goes on with a line that has reached `column`, and wraps the text beside the options' names. */
static void print_wrapped(const char *text, int column, FILE *out)
{
    text += strspn(text, " ");
    for (int gap = 2; *text; gap = 1) {
        int size = (int)strcspn(text, " ");
        if (column + gap + size > WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        gap = column + gap < TEXT_COLUMN ? TEXT_COLUMN - column : gap;
        column += fprintf(out, "%*s%.*s", gap, "", size, text);
        text += size + (int)strspn(text + size, " ");
    }
    fputc('\n', out);
}

/* A help that ends with a colon is followed by the option's choices. */
static void print_option(const sl_option *option, FILE *out)
{
    int column = fprintf(out, option->letter ? "  -%c, " : "  ", option->letter);
    column += fprintf(out, "--%s", option->name);
    if (option->placeholder)
        column += fprintf(out, " %s", option->placeholder);
    char *choices = sl_option_list_choices(option);
    bool lists_choices = *option->help && option->help[strlen(option->help) - 1] == ':';
    char *text = sl_format(option->fallback ? "%s %s (default %s)" : "%s %s", option->help,
                           lists_choices ? choices : "", option->fallback);
    print_wrapped(text, column, out);
    free(text);
    free(choices);
    sl_option_choice choice;
    for (size_t i = 0; (choice = sl_option_choice_at(option, i)).purpose; i++)
        print_wrapped(choice.purpose, fprintf(out, "      %s", choice.name), out);
}

void sl_help_print(const sl_command *command, FILE *out)
{
    sl_vector options = sl_options_of(command);
    fprintf(out, "%s%s", command->usage, options.count > 1 ? "\n" : "");
    SL_FOR_EACH (const sl_option, option, &options) {
        if (option->help)
            print_option(option, out);
    }
    if (command->notes)
        fprintf(out, "\n%s", command->notes);
    sl_vector_free(&options);
}
