// Tells of the markers that voices pass.
#ifndef FFSND_SOURCES_VOICE_MARKERS_H
#define FFSND_SOURCES_VOICE_MARKERS_H

#include "mixer/state/state.h"

// For a voice with markers that has just been mixed from the clock on. Its playhead was at `from`.
void voice_markers_report(struct mixer *mixer, struct source *source, struct play_position from);

#endif
