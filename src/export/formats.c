/* The formats that `slotlight export` writes. */
#include "export/export.h"

extern const sl_export_format sl_pprof_format, sl_collapsed_format, sl_speedscope_format,
    sl_chrome_format, sl_firefox_format, sl_heapsnapshot_format, sl_gc_tsv_format;

const sl_export_format *const sl_export_formats[] = {
    &sl_pprof_format,   &sl_collapsed_format,    &sl_speedscope_format, &sl_chrome_format,
    &sl_firefox_format, &sl_heapsnapshot_format, &sl_gc_tsv_format,     NULL,
};
