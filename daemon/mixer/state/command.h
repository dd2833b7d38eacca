// The commands that the control thread sends to the mixer.
//
// A command is lent, and comes back exactly once: a start when its sound has ended, any other when
// it has been applied or dropped. The mixer only links commands together, so it never allocates and
// no ending is ever lost. The sender bounds how many are out.
//
// Commands apply in order of `at`, then of submission. A start lands on its frame. Any other
// command picks its targets on its frame, and is heard from the next multiple of MIX_BLOCK; but
// on a sound that starts on that same frame it gives the initial values.
#ifndef FFSND_COMMAND_H
#define FFSND_COMMAND_H

#include "common/list.h"
#include "mixer/playback/pages.h"
#include "mixer/values/params.h"

struct controls;
struct frame_ring;
struct mix_client;
struct mix_snapshot;
struct move_ring;
struct sample;
struct shared_entry;
struct shared_receipt;
struct source;
struct track_buffer;

enum mix_op {
	MIX_VOICE_PLAY,
	MIX_VOICE_SET,  // reaches starts that wait, if they were submitted before it
	MIX_VOICE_STOP, // likewise, and cancels them
	MIX_VOICE_SEEK, // likewise, and moves their offsets
	MIX_MUSIC_PLAY,
	MIX_MUSIC_SET, // set and stop reach starts that wait, as for voices
	MIX_MUSIC_STOP,
	MIX_MUSIC_SEEK,
	MIX_MUSIC_BRANCH,
	MIX_STREAM,
	MIX_PAGES, // a new version of a rewritable sound or a queue
	MIX_LISTENER,
	MIX_BUS_CREATE, // takes the client's next number; it may not be scheduled
	MIX_BUS,        // a cutoff needs mix_client_prepare_insert() first
	MIX_DUCK,
	MIX_REVERB, // the unit becomes the client's
	MIX_CURVES,
	MIX_EFFECT_MASTER,
	MIX_VOLUME,  // the operator's gain over its client's bus; with no client, over everyone's
	MIX_RESERVE, // the slots inside any client's groups, in the partition of its client
	MIX_SETUP,   // of the main output
	MIX_ROUTED_SETUP,
	MIX_ROUTE, // is nobody's, and comes before its client's MIX_LEAVE
	MIX_METERS,
	MIX_SUPPLY,  // a start that was sent with `is_loading` has its data, or has failed
	MIX_MARK,    // does nothing but come back, with its frame
	MIX_RECEIPT, // confirms in a status table the messages that came before it
	MIX_JOIN,    // as MIX_MARK; a private client's first command
	MIX_QUERY,
	MIX_DRAIN, // comes back when the client has no sound left that will end by itself
	MIX_RESET, // stops the client's sounds, drops its waiting commands, unpauses and unblocks
		   // its buses
	MIX_LEAVE, // the same, and its reverbs go off; comes back last of the client's commands
};

enum mix_ending {
	MIX_FINISHED,
	MIX_STOPPED,
	MIX_REPLACED,
	MIX_STOLEN,
	MIX_DROPPED,
	MIX_FAILED,
};

enum mix_steal {
	STEAL_OLDEST,
	STEAL_QUIETEST,
	STEAL_NONE,
};

enum mix_cue {
	ON_NOW,
	ON_BEAT,
	ON_BAR,
	ON_END,
};

enum mix_target {
	TARGET_VOICE,
	TARGET_SLOTS,
	TARGET_BUS,
	TARGET_ALL,
};

enum mix_stage {

	STAGE_SCHEDULED,
	STAGE_CUED,      // music that waits for its beat, bar or end
	STAGE_FOLLOWING, // any other command that does so
	STAGE_CUE_HEARD, // and is now scheduled for it
	STAGE_APPLIED,
	STAGE_ENDING, // its sound is mixed to the end, which the clock has yet to reach
	STAGE_RETURNED,
};

#define MIX_ANY (-1) // for a slot or a stem: none in particular; for a channel: both

#define MIX_VIRTUAL (-2) // the slot of a voice that runs on without one

// A place in a sound: the sum of the two.
struct sound_offset {
	double ms;
	uint64_t frames;
};

// What the voices that play under one name have in common. The sender initialises the list, and
// keeps this until their starts are back. All else is the mixer's.
struct mix_instances {
	struct list starts; // that have begun, from the oldest, by `instance_link`
	uint64_t last_start;
	bool has_started;
};

// All zeros for none.
struct mix_limits {
	struct mix_instances *instances;
	unsigned max_voices; // 0: any number
	uint64_t min_gap;    // frames
};

// A voice's gain and pitch are times 1 plus these, whatever they are set to.
struct deviation {
	float gain, pitch;
};

struct mix_voice_play {
	uint64_t voice;
	const struct sample *sample; // or
	struct frame_ring *stream;   // which no other voice is playing, though one may be fading
	int slot;
	bool grouped;
	unsigned first, last; // the group's slots
	enum mix_steal steal;
	bool is_virtual; // it runs on unheard where it would be stolen or dropped
	// For the opening of a trace: it starts in `first_slot`, or with MIX_ANY in none.
	bool has_first_slot;
	int first_slot;
	unsigned priority;
	enum bus bus;
	enum curve curve;
	struct sound_offset offset;
	unsigned loop_count; // passes; 0 is endless
	struct mix_limits limits;
	struct deviation deviation;
	struct list instance_link; // the mixer's own
	struct voice_params params;
};

// For MIX_VOICE_SET, MIX_VOICE_STOP and MIX_VOICE_SEEK.
struct mix_voice_change {
	enum mix_target target;
	uint64_t voice;
	struct voice_params params;
	struct slot_set slots;
	enum bus bus;
	struct sound_offset offset; // of a seek
};

struct mix_music_play {
	struct track_buffer *track;
	uint32_t id; // the client's name for it
	unsigned channel;
	// Crossfades with the other channel at equal power, over `ramp_frames`.
	bool crossfade;
	bool from_top;         // otherwise the start is smoothed
	bool loop_changed;     // the mixer's own; false at first
	struct list followers; // the mixer's own; see followers.h
	enum bus bus;
	enum curve curve;
	struct voice_params params;
};

// For MIX_MUSIC_SET, MIX_MUSIC_STOP and MIX_MUSIC_BRANCH.
struct mix_music_change {
	int channel, stem;
	uint32_t id; // unless 0, it reaches only its own client's tracks with this id
	unsigned branch;
	struct voice_params params;
};

// Swaps `track` with the track of the start that has this tag, if that is still on a channel.
// Comes back once the track that it then holds is silent.
struct mix_music_seek {
	uint64_t tag;
	unsigned channel; // of that start
	struct track_buffer *track;
};

struct mix_stream {
	struct frame_ring *ring;
	uint64_t published;
	bool flush; // skips to `published`
	bool closed;
};

struct mix_pages {
	struct sample *sample;
	struct pages version;
};

struct mix_receipt {
	struct shared_receipt *shared;
	uint64_t voices, music, moves;
	const struct mix_client *client; // whose moves; or NULL
	struct list link;                // the mixer's own
};

struct mix_route {
	struct mix_client *client;
	uint8_t outputs[BUSES_MAX]; // of each bus, even if it has yet to be created
};

struct mix_command {
	enum mix_op op;
	bool urgent;               // wake the sender when this comes back; starts always do
	bool announce;             // post NOTICE_APPLIED when it takes effect
	struct mix_client *client; // NULL for a command that is nobody's
	uint64_t tag;              // the sender's own
	uint64_t at;               // 0 or past: now
	enum mix_cue on;           // then waits for this; see cued_starts.h and followers.h
	// For a start. It takes its slot or channel as usual, but is silent and does not advance
	// until a MIX_SUPPLY. Meanwhile the sender may fill in its sample, track and `from_top`.
	bool is_loading;
	uint64_t ramp_frames;       // the ramp or fade; 0 is the short smoothing
	struct shared_entry *entry; // of a start, in its client's status table; or NULL
	bool is_unlisted;           // the table had no room for it

	bool has_taken_channel, is_done; // filled in for music; the second if it played to its end
	// Filled in by the mixer: the frame that it was applied or its sound ended on, and why.
	uint64_t frame;
	enum mix_ending ending;

	// The mixer's own, except that `next` chains what mixer_collect() gives back.
	struct mix_command *next;
	uint64_t order;
	uint64_t starts_before; // how many starts its client had submitted by then
	struct source *source;  // of a start that plays
	struct controls *early; // of a start that waits, once a set has given it ramps
	struct mix_command *heap_child, *heap_sibling, *heap_previous;
	enum mix_stage stage;
	bool is_scheduled;
	struct list client_link, voice_link, backlog_link, kind_link;
	struct list follower_link; // only in STAGE_FOLLOWING

	union {
		struct mix_voice_play voice_play;
		struct mix_voice_change voice_change;
		struct mix_music_play music_play;
		struct mix_music_change music_change;
		struct mix_music_seek music_seek;
		struct mix_stream stream;
		struct mix_pages pages;
		struct mix_receipt receipt;
		struct listener_params listener;
		enum bus parent; // for MIX_BUS_CREATE
		struct {
			enum bus bus;
			struct bus_params params;
			uint32_t rank; // of the client, in the order that inserts are summed
		} bus;
		struct {
			enum bus bus, under;
			float gain; // 1 ends the ducking
			uint64_t attack_frames, release_frames;
		} duck;
		struct {
			unsigned unit;
			struct reverb_params params;
		} reverb;
		const struct curves *curves; // copied
		float effect_master;
		struct {
			enum bus bus;
			float gain;
		} volume;
		struct slot_set reserved;
		struct speaker_setup setup;
		struct {
			unsigned output;
			struct speaker_setup setup;
		} routed;
		struct mix_route route;
		bool meters;
		struct {
			struct mix_command
				*start; // valid until this comes back, even if it has ended
			bool failed;
		} supply;
		struct {
			struct mix_snapshot *snapshot;
			uint64_t voice; // 0: list every voice; else only this one of the client's
		} query;
	};
};

static inline bool mix_command_changes_voices(const struct mix_command *command) {
	return command->op >= MIX_VOICE_SET && command->op <= MIX_VOICE_SEEK;
}

static inline bool mix_command_is_start(const struct mix_command *command) {
	return command->op == MIX_VOICE_PLAY || command->op == MIX_MUSIC_PLAY;
}

#endif
