#include "util/units.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/compiler.h"

const char *const sl_unit_names[] = {
    [SL_UNIT_COUNT] = "count", [SL_UNIT_BYTES] = "bytes", [SL_UNIT_NANOSECONDS] = "nanoseconds"};

SL_PRINTF(1, 2) static sl_short_text word(const char *format, ...)
{
    sl_short_text result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

sl_short_text sl_format_count(double count)
{
    sl_short_text digits = word("%.0f", fmin(fabs(count), 1e18));
    sl_short_text grouped = {""};
    char *out = grouped.text;
    if (count <= -1)
        *out++ = '-';
    for (size_t left = strlen(digits.text), i = 0; left > 0; left--, i++) {
        if (i > 0 && left % 3 == 0)
            *out++ = ',';
        *out++ = digits.text[i];
    }
    return grouped;
}

sl_short_text sl_format_counted(double count, const char *noun)
{
    const char *plural = noun[strlen(noun) - 1] == 's' ? "es" : "s";
    return word("%s %s%s", sl_format_count(count).text, noun, count == 1 ? "" : plural);
}

sl_short_text sl_format_bytes(double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB"};
    size_t unit = 0;
    for (; fabs(bytes) >= 999.95 && unit + 1 < SL_COUNT_OF(units); unit++)
        bytes /= 1000;
    return word("%.*f %s", unit ? 1 : 0, bytes, units[unit]);
}

sl_short_text sl_format_rate(double bytes_per_second)
{
    double in_minute = bytes_per_second * 60;
    if (in_minute >= 1e9)
        return word("%s/s", sl_format_bytes(bytes_per_second).text);
    return in_minute >= 1e6 ? word("%s/min", sl_format_bytes(in_minute).text)
                            : word("%s/h", sl_format_bytes(in_minute * 60).text);
}

sl_short_text sl_format_percent(double share)
{
    if (share > 0 && share <= 0.005)
        return word("<1%%");
    return share >= 0.995 && share < 1 ? word(">99%%") : word("%.0f%%", share * 100);
}

sl_short_text sl_format_part(double part, double whole)
{
    return word("%.1f%%", whole > 0 ? 100 * part / whole : 0);
}

sl_short_text sl_format_duration(double ns)
{
    double seconds = ns / 1e9;
    if (seconds < 0.001)
        return word("%.0f us", ns / 1000);
    if (seconds < 1)
        return word("%.*f ms", seconds < 0.01, seconds * 1000);
    if (seconds < 120)
        return word("%.1f s", seconds);
    return seconds < 7200 ? word("%.1f min", seconds / 60) : word("%.1f h", seconds / 3600);
}

sl_short_text sl_format_error(double error, double value)
{
    return word("+-%.0f%%", ceil(100 * error / fmax(fabs(value), 1)));
}

sl_short_text sl_format_amount(sl_unit unit, double value)
{
    if (unit == SL_UNIT_COUNT)
        return sl_format_count(value);
    return unit == SL_UNIT_BYTES ? sl_format_bytes(value) : sl_format_duration(value);
}

sl_short_text sl_format_mean(sl_unit unit, double value)
{
    if (unit != SL_UNIT_COUNT || fabs(value) >= 100 || value == round(value))
        return sl_format_amount(unit, value);
    sl_short_text mean;
    snprintf(mean.text, sizeof mean.text, fabs(value) < 1 ? "%.2g" : "%.1f", value);
    return mean;
}
