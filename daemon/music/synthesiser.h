// The interface of what a sequence is played on.
#ifndef FFSND_SYNTHESISER_H
#define FFSND_SYNTHESISER_H

#include "music/file_cache.h"
#include "music/midi_state.h"
#include "music/port_request.h"
#include "synth/synth.h"

struct midi_stream;

// Where a sequence's instruments come from.
struct instrument_sources {
	const char *path; // NULL: the system's bank
	// Both NULL, to load the bank at `path` alone.
	const struct score *score;
	const struct input *score_input;
	const struct port_request *port;
};

// One track's. Only its music thread uses it once it is open.
struct synthesiser {
	const struct synthesiser_class *class;
	unsigned rate;
	size_t bytes; // its working memory, for the budget
	bool is_ail;  // it takes AIL's own controllers
	bool starts_at_full_volume;
	bool has_own_send;        // after each frame's stereo pair comes a pair for the reverb
	double frame;             // of the stem: when the score has what is now being sent
	struct midi_stream *midi; // for the mixer, if it plays on a port
};

// What is sent takes effect with the next block that is rendered.
struct synthesiser_class {
	// It is sent every message as the score has it, and MIDI_RESET after one that resets it.
	bool is_external;
	// Whether a file of instruments calls for this synthesiser.
	bool (*takes_bank)(const struct input *bank);
	// The path of the system's bank, or NULL if there is none.
	const char *(*default_bank)(void);

	// These two block on the disk, and add what is untidy in the banks to `warning`. `ready`
	// loads the module and the banks into the cache. The score must outlive what `open` gives.
	bool (*ready)(struct file_cache *cache, struct instrument_sources sources,
		      struct warning *warning, struct fault *fault);
	struct synthesiser *(*open)(struct file_cache *cache, struct instrument_sources sources,
				    unsigned output_rate, struct warning *warning,
				    struct fault *fault);
	void (*close)(struct synthesiser *synth);

	// What the channel's next notes play. After an XG reset banks are numbered XG's way.
	void (*select)(struct synthesiser *synth, unsigned channel, struct patch patch, bool xg);
	// A channel message other than a program change. Channels begin as midi_channel_initial().
	void (*send)(struct synthesiser *synth, unsigned channel, unsigned status, unsigned first,
		     unsigned second);
	// A SCORE_SYSEX. Optional.
	void (*send_sysex)(struct synthesiser *synth, const uint8_t *bytes, size_t size);
	void (*render)(struct synthesiser *synth, float *block);
};

#define SYNTH_CHANNELS_MAX 4

// The samples in each of a block's SYNTH_BLOCK frames.
static inline unsigned synthesiser_channels(const struct synthesiser *synth) {
	return synth->has_own_send ? SYNTH_CHANNELS_MAX : 2;
}

#endif
