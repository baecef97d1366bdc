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

bool sl_settings_load_with_flags(sl_settings *settings)
{
    if (!sl_settings_load(settings))
        return SL_FAIL("%s", settings->error);
    for (const sl_setting *setting = sl_setting_table; setting->name; setting++) {
        if (sl_setting_flag_value(setting))
            sl_settings_set(settings, setting->name, sl_setting_flag_value(setting));
    }
    return true;
}

static bool add_flag(sl_control_packet *request, const sl_setting *setting, const char *value)
{
    sl_settings anchored = {0};
    if (!sl_settings_set(&anchored, setting->name, value) || !sl_settings_anchor_output(&anchored))
        return SL_FAIL("%s", anchored.error);
    const char *path = sl_settings_path(&anchored, setting);
    char *flag = sl_format("--%s", setting->name);
    bool fits = sl_control_add(request, flag, path ? path : value);
    free(flag);
    return fits || SL_FAIL("the options are too long");
}

bool sl_add_setting_flags(sl_control_packet *request, sl_verb verb, const char *command)
{
    for (const sl_setting *setting = sl_setting_table; setting->name; setting++) {
        const char *value = sl_setting_flag_value(setting);
        bool is_taken = verb == SL_VERB_START
                            ? !setting->is_for_launch_only
                            : verb == SL_VERB_SNAPSHOT && setting->is_for_snapshot;
        if (value && !is_taken)
            return SL_FAIL("%s takes no --%s; see slotlight %s --help", sl_verb_names[verb],
                           setting->name, command);
        if (value && !add_flag(request, setting, value))
            return false;
    }
    return true;
}
