/* Figures as people read them. */
#ifndef SL_UTIL_UNITS_H
#define SL_UTIL_UNITS_H

typedef enum {
    SL_UNIT_COUNT,
    SL_UNIT_BYTES,
    SL_UNIT_NANOSECONDS,
} sl_unit;

/* "count", "bytes" and "nanoseconds". */
extern const char *const sl_unit_names[];

/* A figure's text. It is returned by value, so that several fit in one printf. */
typedef struct {
    char text[48];
} sl_short_text;

sl_short_text sl_format_count(double count);                     /* 1,234,567 */
sl_short_text sl_format_counted(double count, const char *noun); /* 1 object, 2 objects */
sl_short_text sl_format_bytes(double bytes);                     /* 12.3 MB, in powers of 1000 */
sl_short_text sl_format_rate(double bytes_per_second);           /* 12.3 MB/min */
sl_short_text sl_format_percent(double share);                   /* 45%, <1% */
sl_short_text sl_format_part(double part, double whole);         /* 45.2% */
sl_short_text sl_format_duration(double ns);                     /* 1.4 s */
sl_short_text sl_format_error(double error, double value);       /* +-4% */

/* Spells a count, bytes or a duration, as the unit says. */
sl_short_text sl_format_amount(sl_unit unit, double value);

/* Formats a mean in a unit. A small count has a decimal. */
sl_short_text sl_format_mean(sl_unit unit, double value);

#endif
