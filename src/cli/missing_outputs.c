#include "cli/missing_outputs.h"

#include "util/errors.h"

static const struct {
    bool is_built;
    const char *output;
    const char *package;
} libraries[] = {
    {SL_HAVE_ZLIB, "the page and pprof", "zlib1g-dev"}, {SL_HAVE_DW, "lines of C", "libdw-dev"},
    {SL_HAVE_CURSES, "top", "libncurses-dev"},          {SL_HAVE_PNG, "PNG", "libpng-dev"},
    {SL_HAVE_CURL, "push", "libcurl4-openssl-dev"},
};

void sl_say_missing_outputs(void)
{
    sl_draft outputs;
    sl_draft packages;
    sl_draft_open(&outputs);
    sl_draft_open(&packages);
    size_t missing = 0;
    for (size_t i = 0; i < SL_COUNT_OF(libraries); i++) {
        if (libraries[i].is_built)
            continue;
        fprintf(outputs.out, "%s%s", missing++ ? ", " : "", libraries[i].output);
        fprintf(packages.out, " %s", libraries[i].package);
    }
    char *texts[] = {sl_draft_close(&outputs), sl_draft_close(&packages)};
#ifdef SL_PRECOMPILED
    if (missing)
        sl_say("this build lacks %s, which the source gem can have", texts[0]);
#else
    if (missing)
        sl_say("this build lacks %s: apt-get install%s, then install Slotlight again", texts[0],
               texts[1]);
#endif
    free(texts[0]);
    free(texts[1]);
}
