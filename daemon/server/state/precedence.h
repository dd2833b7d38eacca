// Keeps a call from being undone by an earlier one. A batch's sets wait for the data of its starts,
// so a later call that sets the same thing has to wait with them, or the older value would win.
#ifndef FFSND_PRECEDENCE_H
#define FFSND_PRECEDENCE_H

#include "common/list.h"
#include "mixer/state/command.h"

#define CLAIM_VOICE_BUCKETS 64 // voices that share one can only make a set wait needlessly

// What can be set.
enum claim_subject {
	CLAIM_VOICES = 0,
	CLAIM_CHANNELS = CLAIM_VOICES + CLAIM_VOICE_BUCKETS,
	CLAIM_BUSES = CLAIM_CHANNELS + MIX_MUSIC_CHANNELS,
	CLAIM_DUCKS = CLAIM_BUSES + BUS_COUNT,
	CLAIM_REVERBS = CLAIM_DUCKS + BUS_COUNT,
	CLAIM_LISTENER = CLAIM_REVERBS + MIX_REVERB_UNITS,
	CLAIM_EFFECT_MASTER,
	CLAIM_TRACKS, // which a seek needs to have started
	CLAIM_SUBJECTS,
};

struct call;

struct precedence {
	struct list calls;                // that have something yet to set, oldest first
	uint64_t claimed[CLAIM_SUBJECTS]; // the parameters that they name
	uint64_t first_due;               // the earliest of their frames
};

// For a call whose handler has succeeded. Makes it wait if it must; false if there is no room.
bool precedence_enter(struct call *call);
void precedence_leave(struct call *call);
// A call that need wait no longer and is to be resumed, or NULL.
struct call *precedence_next(struct precedence *precedence);

#endif
