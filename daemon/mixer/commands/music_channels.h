// The music channels, and the tracks that play on them.
#ifndef FFSND_MUSIC_CHANNELS_H
#define FFSND_MUSIC_CHANNELS_H

#include "mixer/sources/source.h"

// Ties a frame of the first feed to a place in the music.
struct anchor {
	double frame, position_ms;
	unsigned loops;
	bool done;
};

// What a source needs to play a track.
struct music_source {
	struct list link; // in the mixer's
	struct source *source;
	struct track_buffer *track;
	unsigned channel, rate;
	struct anchor anchor, last_anchor; // cues are read up to a block ahead of the clock
	uint64_t next_position_at;
	bool loop_changed; // since the track was opened
	bool loop_unsent;
};

struct music_channel {
	struct source *source;
	struct mix_command *cued; // the start that waits for a beat, a bar or an end
	// While the last track here has played to its end: whose it was, and how it ended.
	struct mix_client *done_for;
	struct music_report last;
};

#define music_source_of(pointer) CONTAINER_OF(pointer, struct music_source, link)

// The commands, in decks.c.
void music_channels_play(struct mixer *mixer, struct mix_command *start);
// A set, a stop or a branch.
void music_channels_change(struct mixer *mixer, const struct mix_command *command);
void music_channels_seek(struct mixer *mixer, struct mix_command *seek);
// Schedules the starts that wait for this of a channel's track.
void music_channels_hear_cue(struct mixer *mixer, unsigned channel, enum mix_cue cue,
			     uint64_t frame);
// Schedules the starts that have nothing left to wait for.
void music_channels_settle(struct mixer *mixer);
// Forgets that a client's music is done.
void music_channels_forget(struct mixer *mixer, const struct mix_client *client);

// One track, in deck.c.
void music_source_open(struct mixer *mixer, struct source *source, struct track_buffer *track,
		       unsigned channel);
void music_source_close(struct mixer *mixer, struct source *source);
// False when the music thread has not yet given enough for a block. It is then woken.
bool music_source_is_ready(const struct source *source);
// Around the mixing of its stems. False is an underrun: none of them may move.
bool music_source_enter_block(struct mixer *mixer, struct source *source, unsigned first);
void music_source_leave_block(struct mixer *mixer, struct source *source);
// Tells the track where `resume` would start.
void music_source_note_place(const struct mixer *mixer, const struct source *source);
void music_source_set_loop(struct source *source);
// False when the track has too many requests waiting.
bool track_request(struct track_buffer *track, enum request_kind kind, int value);
void music_source_report(const struct mixer *mixer, struct source *source,
			 struct music_report *report);

#endif
