#include "adapters/ruby/core/title.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "adapters/common/poller.h"
#include "adapters/ruby/core/session.h"
#include "base/folder.h"
#include "base/os.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define DIGITS "0123456789"

enum {
    TITLE_SIZE = 512,
    ARGUMENTS_MAX = 64,
    WORDS_AFTER_NAME = 2,
    WORD_SIZE_MAX = 20,
    NUMBER_SIZE_MAX = 3,
};

typedef struct {
    const char *text;
    atomic_bool is_in_code;
} argument;

/* The command line as it was before the first recording, cut into words. */
static char command_line[4096];
static argument arguments[ARGUMENTS_MAX];
static size_t argument_count;
static bool had_title;

static char script[TITLE_SIZE];
static char written[TITLE_SIZE];
static pid_t recorded_pid;
static pid_t recorded_session;

/* ---- The command line ---- */

/* A title takes the place of all arguments, as one string. */
void sl_title_prepare(void)
{
    sl_os_read_command_line(command_line, sizeof command_line);
    const char *end = command_line + sizeof command_line - 1;
    const char *second = command_line + strlen(command_line) + 1;
    had_title = second >= end || !*second;
    for (char *at = command_line; at < end && argument_count < ARGUMENTS_MAX; at++) {
        if (*at && *at != ' ')
            arguments[argument_count++].text = at;
        at += strcspn(at, " ");
        *at = '\0';
    }
}

static bool is_plain(const char *word, size_t size)
{
    return size > 0 && size <= WORD_SIZE_MAX && strspn(word, LETTERS) >= size;
}

void sl_title_see_file(const sl_file_info *file)
{
    const char *path = file->path.bytes + file->root_size;
    size_t path_size = file->path.size - file->root_size;
    for (size_t i = 1; file->kind == SL_CODE_PACKAGE && i < argument_count; i++) {
        const char *word = arguments[i].text;
        size_t size = strlen(word);
        const char *at = is_plain(word, size) ? memmem(path, path_size, word, size) : NULL;
        if (at && at > path && at[-1] == '/' && at + size < path + path_size &&
            (at[size] == '/' || at[size] == '.'))
            arguments[i].is_in_code = true;
    }
}

static const argument *find_argument(const char *word, size_t size)
{
    for (size_t i = 1; i < argument_count; i++) {
        if (strncmp(arguments[i].text, word, size) == 0 && !arguments[i].text[size])
            return &arguments[i];
    }
    return NULL;
}

/* ---- The short form ---- */

static void append(char *title, const char *word, size_t size)
{
    size_t used = strlen(title);
    snprintf(title + used, TITLE_SIZE - used, "%s%.*s", used ? " " : "", (int)size, word);
}

/* Of a command and its arguments, such as Bundler sets: the file's name, and its subcommand. */
static void shorten_command(char *title, const char *file, const char *next)
{
    const char *name = sl_path_name(file);
    const argument *subcommand = find_argument(next, strcspn(next, " "));
    append(title, name, strlen(name));
    if (subcommand && subcommand->is_in_code && !strchr(name, '.'))
        append(title, subcommand->text, strlen(subcommand->text));
}

/* Of what a server calls itself: its name with no version, two plain words, and their number. */
static void shorten_title(char *title, const char *name, const char *rest)
{
    size_t size = strcspn(name, ":([@=");
    for (size_t i = 1; i < size; i++)
        size = name[i] == '-' && strspn(name + i + 1, DIGITS) ? i : size;
    append(title, name, size);
    for (int words = 0; words < WORDS_AFTER_NAME; words++) {
        size = strcspn(rest, " :[");
        const argument *given = find_argument(rest, size);
        if (!is_plain(rest, size) || (given && !given->is_in_code))
            return;
        append(title, rest, size);
        if (!rest[size] || rest[size] == ':')
            return;
        rest += size + 1;
        size = strspn(rest, DIGITS);
        if (size > 0 && size <= NUMBER_SIZE_MAX && strchr(" :]", rest[size]))
            append(title, rest, size);
    }
}

static const char *word_after_script(void)
{
    const argument *own = find_argument(script, strlen(script));
    return own && own + 1 < arguments + argument_count ? own[1].text : "";
}

/* Ruby writes a title over argv[0]. A copy that meets a write is put right by the next. */
static void read_title(char title[TITLE_SIZE])
{
    char text[TITLE_SIZE];
    snprintf(text, sizeof text, "%.*s", TITLE_SIZE - 1, program_invocation_name);
    char *rest = text + strcspn(text, " ");
    if (*rest)
        *rest++ = '\0';
    title[0] = '\0';
    if (!had_title && strcmp(text, command_line) == 0)
        shorten_command(title, script, word_after_script());
    else if (strchr(text, '/'))
        shorten_command(title, text, rest);
    else
        shorten_title(title, text, rest);
}

/* ---- Recording ---- */

void sl_title_describe(sl_recorder *recorder, const char *program)
{
    char title[TITLE_SIZE];
    if (!sl_session.recorder || recorder == sl_session.recorder)
        snprintf(script, sizeof script, "%s", program);
    read_title(title);
    sl_recorder_describe(recorder, "title", (sl_text){title, strlen(title), NULL});
    if (recorder == sl_session.recorder)
        memcpy(written, title, sizeof written);
}

static void write_if_changed(void)
{
    char title[TITLE_SIZE];
    read_title(title);
    if (strcmp(title, written) == 0)
        return;
    memcpy(written, title, sizeof written);
    sl_recorder_describe(sl_session.recorder, "title", (sl_text){title, strlen(title), NULL});
}

static void describe_number(const char *key, pid_t number)
{
    char text[16];
    int size = snprintf(text, sizeof text, "%d", (int)number);
    sl_recorder_describe(sl_session.recorder, key, (sl_text){text, (size_t)size, NULL});
}

void sl_title_open(void)
{
    if (recorded_pid && recorded_pid != getpid()) {
        describe_number("forked from", recorded_pid);
        if (getsid(0) != recorded_session)
            describe_number("daemon", 1);
    }
    recorded_pid = getpid();
    recorded_session = getsid(0);
    sl_poller_start(SL_POLL_TITLE, write_if_changed);
}

void sl_title_close(void)
{
    sl_poller_stop(SL_POLL_TITLE);
    write_if_changed();
}
