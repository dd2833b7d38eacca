// OpenAL's objects, and the one lock that guards them and the sessions.
//
// A game's call only changes these structs and marks what it changed. The session's thread turns
// the marks into commands a moment later (connection.c), so a source that is given five properties
// and played costs one command. A context is a client of the daemon, since each has a listener.
#ifndef FFSND_OPENAL_STATE_H
#define FFSND_OPENAL_STATE_H

#include <AL/al.h>
#include <AL/alc.h>
#include <AL/alext.h>

#include "common/list.h"
#include "compat/common/session.h"
#include "compat/openal/names.h"
#include "compat/openal/properties.h"

#define CONTEXTS_MAX 32 // for each device
#define REVERB_UNITS 2
#define GAIN_LIMIT 16

// Samples as the daemon takes them.
struct pcm {
	enum ffsnd_format format;
	unsigned channels, frame_size;
	size_t frames;
	void *samples;
};

struct buffer {
	ALuint name;
	unsigned users;
	const struct format *format; // as the game gave it
	int rate;
	struct pcm pcm;
	int loop_start, loop_end;
	uint32_t loaded; // a bit for each context whose client has it as a sound
};

struct filter {
	ALenum type;
	float gain, gain_hf, gain_lf;
};

struct effect {
	ALenum type;
	float density, diffusion, gain, gain_hf, gain_lf;
	float decay_time, decay_hf_ratio, decay_lf_ratio, decay_hf_limit;
	float reflections_gain, reflections_delay, reflections_pan[3];
	float late_gain, late_delay, late_pan[3];
	float echo_time, echo_depth, modulation_time, modulation_depth;
	float air_gain_hf, hf_reference, lf_reference, room_rolloff;
};

struct slot {
	unsigned users;
	float gain, send_auto;
	ALuint effect_name;
	struct effect effect;
};

struct queue_entry {
	struct buffer *buffer; // may be NULL
	int64_t end;           // the frame after its last
};

// A source's buffers. Frames keep their numbers when older buffers are unqueued.
struct queue {
	struct queue_entry *entries;
	size_t head, count, room; // entries[head] is the oldest
	int64_t first, end;
	const struct buffer *model; // one that has samples; the others have its format

	// Its copy in the daemon, which exists only while the source plays or is paused.
	bool is_open;
	int64_t origin;    // the copy's frame 0
	int64_t sent;      // the frame after the last that it has
	unsigned removals; // pieces that it has yet to drop
};

struct source {
	ALuint name;
	ALenum state, type;
	struct list changed; // in the context's list, while the daemon lacks something of it

	float position[3], velocity[3], direction[3], relative, radius;
	float gain, min_gain, max_gain, pitch, looping, doppler;
	float distance_model, reference_distance, max_distance, rolloff, room_rolloff;
	float cone_inner, cone_outer, cone_gain, cone_gain_hf, air_absorption;
	float direct_hf_auto, send_gain_auto, send_hf_auto;
	float direct_channels, spatialize, resampler;
	struct filter direct, send;
	struct slot *slot;

	struct queue queue;
	ALenum offset_unit; // of an offset that waits for the next play, or AL_NONE
	double offset;
	double frame;       // of the queue, while it plays or is paused
	int64_t counted_ns; // when it was there

	int64_t voice;                   // 0 until it has been started in the daemon
	bool starts_with_others;         // on the same frame
	struct ffsnd_voice_options sent; // what the voice has
};

struct listener {
	float gain, position[3], velocity[3], orientation[6], metres_per_unit;
	float doppler_factor, doppler_velocity, speed_of_sound;
	ALenum distance_model;
	bool sources_have_models;
};

// What a client is asked for when it connects.
struct client_setup {
	int voices;
	bool wants_hrtf;
};

enum change {
	CHANGE_LISTENER = 1 << 0,
	CHANGE_MASTER = 1 << 1,
	CHANGE_REVERBS = 1 << 2,
	CHANGE_SOURCES = 1 << 3, // something that all of them depend on
};

// An ALCcontext.
struct context {
	struct device *device;
	unsigned index; // in the device
	ALenum error;
	struct listener listener;
	struct names sources, slots;
	struct slot *units[REVERB_UNITS]; // whose reverb each plays
	bool unit_is_on[REVERB_UNITS];

	struct session *session;
	struct client_setup setup;
	bool is_online, defers;
	unsigned changes; // enum change
	struct list changed_sources;
};

// An ALCdevice.
struct device {
	struct list link;
	ALCenum error;
	struct names buffers, effects, filters;
	struct context *contexts[CONTEXTS_MAX];
	// Opening a device connects, to fail if there is no daemon. The first context takes this
	// one.
	struct context *spare;
	bool is_paused;
	int rate, stereo_sources, sends;
	struct client_setup setup;
	bool refuses_hrtf, has_hrtf;
};

// How a kind of object is made, deleted, set and read.
struct kind {
	size_t size;
	bool has_null; // the name 0 is valid, and stands for none
	struct names *(*names)(struct context *context);
	ALuint (*limit)(const struct context *context);        // optional
	void (*init)(void *object, ALuint name);               // it is zeroed
	bool (*is_in_use)(const void *object);                 // optional
	void (*finish)(struct context *context, void *object); // optional
	ALenum (*set)(struct context *context, void *object, ALenum name, struct values values);
	ALenum (*get)(struct context *context, void *object, ALenum name, struct values values);
};

extern pthread_mutex_t state_mutex;
extern struct list devices;
extern struct context *process_context;

// The context that this thread has made its own, if that still exists. With the lock held, like
// all functions here that are not OpenAL's own.
struct context *thread_context(void);
void thread_context_set(struct context *context);
// NULL unless the game's pointer is to one that exists.
struct context *context_find(const void *pointer);
struct device *device_find(const void *pointer);

// Takes the lock and gives the current context. With none it gives NULL, and the lock is not held.
struct context *context_enter(void);
// Records the error, if it is one, and releases the lock.
void context_leave(struct context *context, ALenum error);

void context_change(struct context *context, unsigned changes);
void source_change(struct context *context, struct source *source);

static inline struct ffsnd *context_handle(const struct context *context) {
	return session_handle(context->session);
}

static inline bool source_is_active(const struct source *source) {
	return source->state == AL_PLAYING || source->state == AL_PAUSED;
}

#define FOR_EACH_SOURCE(source, context) \
	for (ALuint name_ = 1; name_ <= (context)->sources.room; name_++) \
		for (struct source * (source) = names_find(&(context)->sources, name_); (source); \
		     (source) = NULL)

#endif
