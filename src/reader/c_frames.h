/* Names the C frames of a recording, as far as this machine's files and the recording allow. */
#ifndef SL_READER_C_FRAMES_H
#define SL_READER_C_FRAMES_H

#include "reader/recording.h"

/* A run of frames in the recording. */
typedef struct {
    sl_frame_id first;
    uint32_t count;
} sl_frame_run;

typedef struct {
    sl_recording *recording;
    sl_vector libraries; /* by file */
    sl_vector calls;     /* by frame */
} sl_c_frame_namer;

sl_c_frame_namer sl_c_frame_namer_new(sl_recording *recording);
void sl_c_frame_namer_free(sl_c_frame_namer *namer);

/* Names a frame, unless that is done. Returns new frames for the functions that are inlined at its
 * call, the outermost first. */
sl_frame_run sl_c_frame_name(sl_c_frame_namer *namer, sl_frame_id id);

#endif
