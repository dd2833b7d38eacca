// What is particular to music: the channel that a call means, each track's position, and the
// resume points that tracks leave.
#ifndef FFSND_RESTORE_TRACKS_H
#define FFSND_RESTORE_TRACKS_H

#include "client-lib/restore/objects.h"

// The channel that the daemon chose for a call, or would choose.
int64_t track_channel_of(struct restore_state *state, const struct call *call);
// Whether a start asks for the FF8 song that is playing, which is not started again.
bool track_plays_on(struct restore_state *state, const struct call *start);
struct ffsnd_optional_int track_song_of(const struct call *start);

double track_position(const struct object *track, int64_t time_ns);
// Moves the playhead of a track or voice on to that time, and works out its speed from then on.
void playhead_retime(struct restore_state *state, struct object *sound, int64_t time_ns);
// Starts its playhead at its `offset_ms`.
void track_begin(struct restore_state *state, struct object *track, int64_t time_ns);
// Notes that it was started by a restore, which took that long.
void track_restored(struct object *track, int64_t lateness_ns);
// Follows a change of pitch or a pause, in any track or bus.
void tracks_retime(struct restore_state *state, int64_t time_ns);
void track_seek(struct object *track, const struct call *seek);
// Takes in a music.position event.
void track_report(struct object *track, const struct call *event);
void track_leave_resume_point(struct restore_state *state, int64_t key, double position_ms);

bool tracks_are_behind(const struct restore_state *state);
// Seeks the tracks that were slow to restore to where they should be.
void tracks_catch_up(struct restore_state *state, const struct call_sink *sink);
// Seeks it to where it should be at that time.
void track_send_seek(struct restore_state *state, const struct object *track, enum origin origin,
		     int64_t time_ns, const struct call_sink *sink);

#endif
