// What a track's decoding thread and the mixer share: a ring buffer for each stem, cues to the
// mixer, and requests from it.
#ifndef FFSND_TRACK_BUFFER_H
#define FFSND_TRACK_BUFFER_H

#include <semaphore.h>
#include <stdatomic.h>

#include "mixer/playback/frame_ring.h"

#define TRACK_STEMS_MAX 8
#define TRACK_AHEAD_MS 250
#define TRACK_CUES 256
#define TRACK_REQUESTS 64

struct midi_stream;

enum cue_kind {
	CUE_POSITION, // the first cue, and each jump that is not a loop
	CUE_LOOPED,
	CUE_BEAT,
	CUE_MARKER,
	CUE_END, // the music is over, though a synthesiser's tail may follow in the rings
};

// Something that happens in the music. It is queued before its frame is published.
struct cue {
	enum cue_kind kind;
	double frame;         // of the first stem's ring
	double position_ms;   // in the file, from this frame on
	unsigned bar, beat;   // from 0
	unsigned passes_left; // from this frame on, with this pass; 0 if they are not counted
	int value;
	const char *text; // a marker's, or NULL when it has a value; lives as long as the track
};

enum request_kind {
	REQUEST_LOOP,   // value: 0 or 1
	REQUEST_BRANCH, // value: the branch's id
};

// The mixer dates a request TRACK_AHEAD_MS past what it has consumed, and the music thread never
// renders further than that. So a request lands on the same frame however the threads ran.
struct request {
	enum request_kind kind;
	uint64_t frame; // of the first stem's ring
	int value;
};

struct track_buffer {
	unsigned stem_count;
	struct frame_ring *stems[TRACK_STEMS_MAX]; // each with a rate and channels of its own
	struct midi_stream *midi[TRACK_STEMS_MAX]; // of those that play on a MIDI port
	bool has_beats;
	bool counts_passes; // so it ends though it loops
	atomic_bool failed; // the rings ended early, on a fault

	// Two single-writer rings. The counts only grow, and are taken modulo the size.
	struct cue cues[TRACK_CUES];
	atomic_uint cues_written, cues_read;
	struct request requests[TRACK_REQUESTS];
	atomic_uint requests_written, requests_read;

	// The mixer posts `wake` when it wants more frames and finds `hungry` clear.
	sem_t *_Atomic wake;
	atomic_bool hungry;

	// The mixer keeps this up to date until the track is told to stop. `resume` starts here.
	_Atomic double left_at_ms;
};

#endif
