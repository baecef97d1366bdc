#include "cli/preload.h"

#include <string.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/paths.h"

#ifndef SL_MONO_FROM_COMMAND
#define SL_MONO_FROM_COMMAND "mono"
#endif

static void prepend(const char *variable, const char *value, char separator)
{
    const char *before = getenv(variable);
    char *joined =
        before && *before ? sl_format("%s%c%s", value, separator, before) : sl_format("%s", value);
    sl_need(setenv(variable, joined, 1) == 0 ? joined : NULL);
    free(joined);
}

/* An absolute path needs neither RubyGems nor the load path, so it works under any Gemfile and
 * changes nothing that the program could load. But RUBYOPT has no way to quote a space. */
const char *sl_preload_ruby(void)
{
    const char *library = getenv("SLOTLIGHT_RUBY_LIBRARY");
    if (!library || !*library)
        return "this copy of the command has no Ruby adapter; use the one that the gem installs";
    if (!strpbrk(library, " \t\n\v\f\r")) {
        char *option = sl_format("-r%s/slotlight/autostart", library);
        prepend("RUBYOPT", option, ' ');
        free(option);
        return NULL;
    }
    if (strchr(library, ':'))
        return "Ruby can't be told of a library whose path has both a space and a colon";
    /* Not the library itself, whose gc_tracer.rb would hide the real gem's. */
    char *boot = sl_format("%s/slotlight/boot", library);
    prepend("RUBYLIB", boot, ':');
    free(boot);
    prepend("RUBYOPT", "-rslotlight_autostart", ' ');
    return NULL;
}

/* Mono takes no path for a profiler. The folder holds nothing else that a program could load. */
const char *sl_preload_mono(void)
{
    char *folder = sl_path_beside_command(SL_MONO_FROM_COMMAND);
    char *module = sl_format("%s/libmono-profiler-slotlight.so", folder);
    const char *obstacle = NULL;
    if (access(module, R_OK) != 0) {
        obstacle = "this copy of the command has no Mono adapter";
    } else if (strpbrk(folder, ":;")) {
        obstacle = "Mono can't be told of a folder whose path has a colon or a semicolon";
    } else {
        prepend("LD_LIBRARY_PATH", folder, ':');
        prepend("MONO_ENV_OPTIONS", "--profile=slotlight", ' ');
    }
    free(module);
    free(folder);
    return obstacle;
}
