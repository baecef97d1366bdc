#include "cli/setting_options.h"

/* By the settings' places in their table. */
static sl_vector values = {.item_size = sizeof(const char *)};

static const char **value_of(const sl_setting *setting)
{
    return sl_reach(&values, (size_t)(setting - sl_setting_table));
}

const char *sl_setting_flag_value(const sl_setting *setting)
{
    return *value_of(setting);
}

static bool take_setting(SL_UNUSED sl_invocation *call, const sl_option *option, const char *value)
{
    sl_settings trial = {0};
    value = option->placeholder ? value : "true";
    *value_of(sl_setting_named(option->name)) = value;
    return sl_settings_set(&trial, option->name, value) || SL_FAIL("--%s", trial.error);
}

void sl_add_setting_options(sl_vector *options)
{
    for (const sl_setting *row = sl_setting_table; row->name; row++)
        sl_append(options,
                  &(sl_option){row->name, row->placeholder, row->help, row->letter, row->fallback,
                               .take = take_setting, .choices = row->choices});
}
