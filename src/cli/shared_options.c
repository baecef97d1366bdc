#include "cli/shared_options.h"

#include "util/errors.h"
#include "util/unicode.h"

const char *const sl_order_names[] = {"bytes", "objects", "self", "total", NULL};

const sl_measure *sl_exported_measure(size_t index)
{
    SL_FOR_EACH_MEASURE (measure) {
        if (sl_measure_is_exported(measure) && index-- == 0)
            return measure;
    }
    return NULL;
}

sl_option_choice sl_exported_measure_choice(size_t index)
{
    const sl_measure *measure = sl_exported_measure(index);
    return (sl_option_choice){.name = measure ? measure->view : NULL};
}

bool sl_key_suits(sl_key key, const sl_measure *measure)
{
    if (sl_measure_has_key(measure, sl_grouping_of(measure, key, false).key))
        return true;
    if (sl_key_is_of_c(key))
        return SL_FAIL("--by %s is of C code, and goes with --view native", sl_key_names[key]);
    return sl_measure_has_key(measure, SL_KEY_STACK)
               ? SL_FAIL("%s has no allocation path; try --by method", measure->name)
               : SL_FAIL("this view is known only by method, class, file or gem");
}

char *sl_class_as_reported(const char *typed)
{
    typed += strncmp(typed, "::", 2) == 0 ? 2 : 0;
    return sl_unicode_from(typed, strlen(typed), "");
}
