#include "cli/choices.h"

#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "config/settings.h"
#include "report/views.h"
#include "util/unicode.h"

bool sl_choose_view(const sl_view **chosen, const char *name)
{
    char known[256] = "";
    for (const sl_view *const *view = sl_views(); *view; view++) {
        *chosen = *view;
        if (strcmp((*view)->name, name) == 0)
            return true;
        snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s", *known ? ", " : "",
                 (*view)->name);
    }
    sl_say("--view must be one of %s, not \"%s\"", known, name);
    return false;
}

char *sl_list_measures(void)
{
    sl_draft list;
    sl_draft_open(&list);
    const char *waiting = NULL;
    SL_FOR_EACH_MEASURE (measure) {
        if (!sl_measure_is_exported(measure))
            continue;
        if (waiting)
            fprintf(list.out, "%s%s", ftell(list.out) ? ", " : "", waiting);
        waiting = measure->view;
    }
    fprintf(list.out, " or %s", waiting);
    return sl_draft_close(&list);
}

bool sl_choose_measure(const sl_measure **chosen, const char *name)
{
    SL_FOR_EACH_MEASURE (measure) {
        *chosen = measure;
        if (sl_measure_is_exported(measure) && strcmp(measure->view, name) == 0)
            return true;
    }
    char *known = sl_list_measures();
    sl_say("--view must be %s, not \"%s\"", known, name);
    free(known);
    return false;
}

void sl_print_measure_choices(void)
{
    SL_FOR_EACH_MEASURE (measure) {
        if (sl_measure_is_exported(measure))
            puts(measure->view);
    }
}

bool sl_choose_order(sl_quantity *order, const char *name)
{
    *order = strcmp(name, "objects") == 0 || strcmp(name, "total") == 0 ? SL_COUNT : SL_SIZE;
    if (*order == SL_COUNT || strcmp(name, "bytes") == 0 || strcmp(name, "self") == 0)
        return true;
    sl_say("--sort must be bytes, objects, self or total, not \"%s\"", name);
    return false;
}

bool sl_choose_key(sl_key *key, const char *name)
{
    for (*key = 0; *key < SL_KEY_COUNT; (*key)++) {
        if (strcmp(sl_key_names[*key], name) == 0)
            return true;
    }
    sl_say("--by must be class, site, method, file, gem, thread, stack or label, not \"%s\"", name);
    return false;
}

bool sl_choose_top(uint32_t *top, const char *text)
{
    bool is_number = sl_parse_count(text, 0, UINT32_MAX, top);
    if (!is_number)
        sl_say("--top must be a number of rows, or 0 for all, not \"%s\"", text);
    return is_number;
}

char *sl_choose_class(char **owned, const char *name)
{
    if (strncmp(name, "::", 2) == 0)
        name += 2;
    free(*owned);
    return *owned = sl_unicode_from(name, strlen(name), "");
}

void sl_print_names(const char *const *names, size_t count)
{
    for (size_t i = 0; i < count && names[i]; i++)
        puts(names[i]);
}

void sl_print_ranking_choices(const char *option)
{
    if (strcmp(option, "by") == 0)
        sl_print_names(sl_key_names, SL_KEY_OWNER);
    else if (strcmp(option, "sort") == 0)
        puts("bytes\nobjects\nself\ntotal");
}
