/* The formats that `slotlight export` writes. */
#ifndef SL_EXPORT_FORMATS_H
#define SL_EXPORT_FORMATS_H

#include "export/export.h"

/* The list ends with NULL. */
extern const sl_export_format *const sl_export_formats[];

#endif
