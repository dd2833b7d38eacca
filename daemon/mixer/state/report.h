// What the mixer tells the control thread, besides handing commands back.
#ifndef FFSND_REPORT_H
#define FFSND_REPORT_H

#include "mixer/playback/track_buffer.h"
#include "mixer/state/command.h"
#include "protocol/shared.h"

enum notice_kind {
	NOTICE_APPLIED,
	NOTICE_CUE,      // CUE_LOOPED, CUE_BEAT or CUE_MARKER
	NOTICE_POSITION, // four a second of playing music, in `cue.position_ms`
	NOTICE_STARVED,  // once each time a stream runs dry
};

struct mix_notice {
	enum notice_kind kind;
	uint64_t frame;
	// The start that it concerns, or what was applied. A notice is always posted before its
	// command is handed back.
	struct mix_command *command;
	struct cue cue;
};

struct mix_meters {
	uint64_t frame;
	float peak[SPEAKER_COUNT], rms[SPEAKER_COUNT]; // of the device's speakers
	float voices[MIX_SLOTS_MAX];                   // peak, by slot
};

enum play_state {
	PLAY_STOPPED, // for a voice: ended
	PLAY_WAITING,
	PLAY_PLAYING,
	PLAY_PAUSED,
	PLAY_VIRTUAL, // a voice that runs without a slot
	PLAY_DONE,    // music that reached its end
};

// A query comes back before the starts that it points to.
struct voice_report {
	struct mix_command *start;
	enum play_state state;
	int slot;            // or MIX_VIRTUAL
	uint64_t born, rank; // the frame that it began on, and its place among those that did
	double position_ms;
	struct shared_status motion; // for its frame at any time
	unsigned passes_left;        // through the loop, counting this one; 0 is endless
	struct voice_params params;  // all of them, where their ramps now are
	float peak;                  // of a private voice, while the meters are on
	float heard_at[3];           // a point's position in its listener's own axes
};

struct music_report {
	struct mix_command *start; // NULL when stopped or done; one that waits, if nothing plays
	enum play_state state;
	double position_ms;
	unsigned loops, passes_left;
	const struct mix_client *owner; // with `id`, names the track, also when it is done
	uint32_t id;
	struct voice_params params;
};

struct reverb_report {
	struct mix_client *owner;
	struct reverb_params params;
};

struct partition_report {
	struct mix_client *owner; // NULL for the shared one
	struct music_report music[MIX_MUSIC_CHANNELS];
	struct reverb_report reverbs[MIX_REVERB_UNITS];
};

struct output_report {
	float peak;     // of a routed output, while the meters are on
	float overload; // the most that the limiter has lately divided by; at least 1
	uint64_t limited_frames;
};

// Of every voice and partition, the shared one first; or of one voice and its client's partition.
struct mix_snapshot {
	uint64_t frame;
	bool is_idle; // nothing plays, rings, is paused or waits
	uint64_t underruns, late, stolen, dropped;
	struct output_report outputs[MIX_OUTPUTS];
	unsigned partition_room, partition_count;
	unsigned voice_room, voice_count;
	struct partition_report *partitions;
	struct voice_report voices[];
};

#endif
