// A source that plays a track: follows the track's cues, and keeps its music thread ahead.
#ifndef FFSND_SOURCES_MUSIC_SOURCE_H
#define FFSND_SOURCES_MUSIC_SOURCE_H

#include "mixer/state/state.h"

void music_source_open(struct mixer *mixer, struct source *source, unsigned channel);
// Adds the track's stems as the source's inputs.
void music_source_attach(struct mixer *mixer, struct source *source, struct track_buffer *track);
void music_source_close(struct mixer *mixer, struct source *source);
// False when the music thread has not yet given enough for a block. It is then woken.
bool music_source_is_ready(const struct source *source);
// Around the mixing of its stems. False when none of them may move: in an underrun, or while a MIDI
// port is not ready.
bool music_source_enter_block(struct mixer *mixer, struct source *source, unsigned first);
void music_source_leave_block(struct mixer *mixer, struct source *source);
// Tells the track where `resume` would start.
void music_source_note_resume_point(const struct mixer *mixer, const struct source *source);
// Pass a change of `loop`, or a jump to an XMI branch, to the music thread.
void music_source_set_loop(struct source *source);
void music_source_branch(struct source *source, unsigned branch);
void music_source_report(const struct mixer *mixer, struct source *source,
			 struct music_report *report);

#endif
