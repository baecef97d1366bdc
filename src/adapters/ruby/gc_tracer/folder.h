/* Keeps one film in a folder of GC::Tracer's. Earlier ones move to its archive, DIR/film.earlier.
 * Call it outside any hook. */
#ifndef SL_RUBY_GC_TRACER_FOLDER_H
#define SL_RUBY_GC_TRACER_FOLDER_H

#include "adapters/ruby/gc_tracer/file.h"

#define SL_TRACER_LEGEND "color_description.txt"
#define SL_TRACER_FORK_PREFIX "fork-"

/* Locks the folder and archives the film in it. Returns 0 or an errno, which is EBUSY if another
 * process is filming there. On success, close `lock` to give the folder up. */
int sl_tracer_folder_claim(const char *folder, sl_tracer_file *lock);

#endif
