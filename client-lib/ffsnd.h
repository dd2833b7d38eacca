/*
 * libffsnd: what a game links to play sound through ffsndd.
 *
 *	struct ffsnd *audio = ffsnd_connect("my game", NULL);
 *	ffsnd_sound_load(audio, "laser", "laser.wav", NULL, NULL);
 *	ffsnd_voice_play(audio, "laser", &(struct ffsnd_voice_options){.pan = ffsnd_float(-1)});
 *	ffsnd_drain(audio, FFSND_FOREVER);	// a game calls ffsnd_update() once a frame instead
 *	ffsnd_disconnect(audio);
 *
 * ffsnd_NOUN_VERB() is the method NOUN.VERB of ffsnd-protocol(7), which has every range and
 * default. Gain is linear, pan is -1..1, pitch is a ratio, and space is +x right, +y up and
 * +z forward. `at` is a frame of the daemon's clock; 0 means now. Paths may be relative.
 *
 * COMMANDS never block. They are buffered until the next ffsnd_update(), ffsnd_flush() or call
 * that waits, and what the daemon has against one comes back as FFSND_EVENT_ERROR. With 1 MiB
 * unsent, they fail with FFSND_ERROR_BUSY; stops still fit. The bytes of sounds and music have 1
 *GiB of their own, and later commands pass those of a load or a start of music.
 *
 * Calls marked WAITS send all that is buffered and wait for the daemon's answer, up to the time
 * limit. After FFSND_ERROR_TIMEOUT the daemon may still carry the call out.
 *
 * ERRORS. A call returns 0 or more on success, else a negative enum ffsnd_error, which
 * ffsnd_error_message() explains. A NULL handle is an error, never a crash.
 *
 * OPTIONS. Start every options struct from zero: a field left zero is not given, and so keeps its
 * default or, in a setter, its present value. NULL gives none. Where zero is a value that one
 * might mean, the field is an ffsnd_optional_*; fill it with ffsnd_float(), ffsnd_int(),
 * ffsnd_bool() or ffsnd_vector(). The library copies what it keeps before the call returns.
 *
 * RESULTS go to a struct of the caller's, which may be NULL; start it from zero too. Their strings
 * and ffsnd_values belong to the handle, and last until its next call that waits, or ffsnd_hello().
 *
 * COMPATIBILITY. Structs grow only at the end, and enums gain values. Each struct that the caller
 * supplies begins with `size`: set it to the struct's sizeof. Left 0, it stands for the fields that
 * the struct was first released with, and those marked FFSND_ADDED are neither read nor written.
 *
 * WHEN THE DAEMON IS AWAY, not yet started or crashed, the game is silent and no call blocks.
 * Commands succeed, and calls that wait fail at once with FFSND_ERROR_OFFLINE; a load that fails
 * that way is remembered all the same. ffsnd_update() connects again and restores sounds, banks,
 * streams, ffsnd_ff8_open(), groups, the listener, buses, ducks, reverbs, subscriptions, looping
 * voices with their last parameters, music where it would be by now, and scheduled calls and ramps
 * with their time. Other voices end as lost, a stream's too. FFSND_EVENT_RECONNECTED follows, after
 * which earlier clock frames mean nothing.
 *
 * THREADS. The library has no threads, signal handlers or globals, and prints nothing. Use a handle
 * from one thread at a time, and after fork() in only one of the two processes. Handles are
 * independent of each other.
 */
#ifndef FFSND_H
#define FFSND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/*
 * Marks a field that was added to a released struct; set the struct's `size` to use it. The
 * alignment keeps the field out of the padding at the end of the earlier struct.
 */
#define FFSND_ADDED __attribute__((aligned(8)))

/* ---- Errors ---- */

enum ffsnd_error {
	FFSND_OK = 0,
	FFSND_ERROR_BAD_ARGUMENT = -1,
	FFSND_ERROR_UNKNOWN_METHOD = -2,
	FFSND_ERROR_NOT_FOUND = -3,
	FFSND_ERROR_UNSUPPORTED = -4,
	FFSND_ERROR_CORRUPT = -5,
	FFSND_ERROR_LIMIT = -6,
	FFSND_ERROR_BUSY = -7,
	FFSND_ERROR_IO = -8,
	FFSND_ERROR_DENIED = -9,
	/* The rest are the library's own. */
	FFSND_ERROR_OFFLINE = -100,
	FFSND_ERROR_TIMEOUT = -101,
	FFSND_ERROR_NO_MEMORY = -102
};

struct ffsnd;

/* The code as the protocol spells it, such as "not_found". Never NULL. */
const char *ffsnd_error_name(int error);

/* Why the handle's latest failed call failed, in words. Never NULL. */
const char *ffsnd_error_message(const struct ffsnd *ffsnd);

/* The library's version, such as "1.0.0". */
const char *ffsnd_version(void);

/* ---- Optional values ---- */

struct ffsnd_optional_float {
	float value;
	bool given;
};

struct ffsnd_optional_int {
	int64_t value;
	bool given;
};

struct ffsnd_optional_bool {
	bool value;
	bool given;
};

struct ffsnd_optional_vector {
	float x, y, z;
	bool given;
};

static inline struct ffsnd_optional_float ffsnd_float(float value) {
	struct ffsnd_optional_float optional = {value, true};
	return optional;
}

static inline struct ffsnd_optional_int ffsnd_int(int64_t value) {
	struct ffsnd_optional_int optional = {value, true};
	return optional;
}

static inline struct ffsnd_optional_bool ffsnd_bool(bool value) {
	struct ffsnd_optional_bool optional = {value, true};
	return optional;
}

static inline struct ffsnd_optional_vector ffsnd_vector(float x, float y, float z) {
	struct ffsnd_optional_vector optional = {x, y, z, true};
	return optional;
}

/* ---- MessagePack values ---- */

/*
 * The bytes of one MessagePack value; `size` is 0 for none. Give them to any MessagePack library,
 * or read them with the calls below, which accept a value of any type, or none.
 */
struct ffsnd_value {
	const void *data;
	size_t size;
};

/* A map's value for `key`. None if it is absent or nil. */
struct ffsnd_value ffsnd_value_get(struct ffsnd_value map, const char *key);

/* The number of an array's items or a map's entries, else 0. */
size_t ffsnd_value_count(struct ffsnd_value value);

/* An array's item, or the value of a map's entry. */
struct ffsnd_value ffsnd_value_item(struct ffsnd_value value, size_t index);

/* The item of an array after `item`, or none. Walks a long array faster than an index does. */
struct ffsnd_value ffsnd_value_next(struct ffsnd_value array, struct ffsnd_value item);

/* The key of a map's entry. */
struct ffsnd_value ffsnd_value_key(struct ffsnd_value map, size_t index);

/* A number or a boolean, else 0. */
int64_t ffsnd_value_int(struct ffsnd_value value);
double ffsnd_value_float(struct ffsnd_value value);

/* Copies a string, else "", as snprintf() would, and returns its whole length. */
size_t ffsnd_value_text(struct ffsnd_value value, char *text, size_t capacity);

/* ---- Events ---- */

enum ffsnd_event_type {
	FFSND_EVENT_OTHER = 0,      /* newer than this library: see `name` and `fields` */
	FFSND_EVENT_VOICE_ENDED,    /* voice, frame, reason; exactly once for each play */
	FFSND_EVENT_MUSIC_ENDED,    /* channel, frame, reason */
	FFSND_EVENT_MUSIC_LOOPED,   /* channel, frame */
	FFSND_EVENT_MUSIC_POSITION, /* channel, frame, position_ms */
	FFSND_EVENT_MUSIC_MARKER,   /* channel, frame, text or value */
	FFSND_EVENT_MUSIC_BEAT,     /* channel, frame, bar, beat */
	FFSND_EVENT_STREAM_STARVED, /* frame, text: the sound */
	FFSND_EVENT_OUTPUT_CHANGED, /* text: the layout */
	FFSND_EVENT_METERS,         /* see `fields` */
	FFSND_EVENT_COMMAND,        /* frame, method */
	FFSND_EVENT_LOG,            /* text */
	FFSND_EVENT_ERROR,          /* error, method, text: a command failed */
	FFSND_EVENT_OVERFLOW,       /* value: how many events were dropped; never an ending */
	FFSND_EVENT_DISCONNECTED,   /* text: why */
	FFSND_EVENT_RECONNECTED,    /* also for a first connection that was made late */
	FFSND_EVENT_VOICE_MARKER    /* voice, frame, position_ms, text */
};

enum ffsnd_reason {
	FFSND_REASON_OTHER = 0,
	FFSND_REASON_FINISHED,
	FFSND_REASON_STOPPED,
	FFSND_REASON_REPLACED,
	FFSND_REASON_STOLEN,
	FFSND_REASON_DROPPED,
	FFSND_REASON_FAILED,
	FFSND_REASON_LOST
};

/* Lasts until the handler returns. Fields that the event lacks are 0 or "". */
struct ffsnd_event {
	enum ffsnd_event_type type;
	const char *name;          /* such as "voice.ended" */
	struct ffsnd_value fields; /* the whole event, a map */
	int64_t frame;             /* 0 for a sound that was refused or lost */
	int64_t client;            /* whose voice, music, stream or command it is */
	int64_t voice;
	enum ffsnd_reason reason;
	int channel;
	double position_ms;
	int bar, beat;
	int64_t value;
	const char *text;
	const char *method;
	enum ffsnd_error error;
	FFSND_ADDED int64_t track; /* of every music event */
};

/* May make any call but ffsnd_update() and ffsnd_disconnect(). */
typedef void ffsnd_event_handler(void *user, const struct ffsnd_event *event);

/* ---- The connection ---- */

#define FFSND_FOREVER (-1)

struct ffsnd_connect_options {
	size_t size;
	const char *socket; /* else $FFSND_SOCKET, else $XDG_RUNTIME_DIR/ffsnd.sock */
	const char *join;   /* a client's name or decimal id, such as "operator", to act as */
	int timeout_ms;     /* for calls that wait, or FFSND_FOREVER; 10 s if not given */
	bool once;          /* for tools: never reconnect or restore; offline, every call fails */
	ffsnd_event_handler *on_event;
	void *user;
	/*
	 * With no daemon and no service, start a daemon, which exits after its last client. It is
	 * $FFSND_DAEMON, else the installed ffsndd. One that dies is started again.
	 */
	FFSND_ADDED bool autostart;

	/* Slots, two music channels and two reverb units that no other client can take. */
	FFSND_ADDED bool is_private;
	FFSND_ADDED int voices;         /* a private client's slots, 1..1024; 32 if not given */
	FFSND_ADDED const char *layout; /* "headphones", for this private client alone */

	/*
	 * For a game that starts its voices and places its listener again by itself after a
	 * restart. Their sets, outside a batch, are then not restored, and cost less.
	 */
	FFSND_ADDED bool forget_sets;
};

/*
 * WAITS, if a daemon is listening. Founds a client called `name`, which may be NULL. Returns NULL
 * only for want of memory or descriptors or for options that were not zeroed, with errno set.
 * Without a daemon the handle is offline: ffsnd_hello() tells, and ffsnd_error_message() says why.
 */
struct ffsnd *ffsnd_connect(const char *name, const struct ffsnd_connect_options *options);

/* Sends what it can without waiting and frees the handle. The client's sounds fade out. */
void ffsnd_disconnect(struct ffsnd *ffsnd);

/*
 * Call once a frame, or whenever ffsnd_fd() is readable. Sends commands, reconnects, and calls the
 * event handler, which no other call does. Never blocks. FFSND_ERROR_OFFLINE while there is no
 * daemon.
 */
int ffsnd_update(struct ffsnd *ffsnd);

/* Sends buffered commands now, as far as the socket takes them. Never blocks. */
int ffsnd_flush(struct ffsnd *ffsnd);

/*
 * A descriptor that is readable when ffsnd_update() has events to deliver, or sending or
 * reconnecting to go on with. Flush before sleeping on it. It is the same for the handle's life.
 */
int ffsnd_fd(const struct ffsnd *ffsnd);

/* Without a handler, events are discarded. */
void ffsnd_set_event_handler(struct ffsnd *ffsnd, ffsnd_event_handler *on_event, void *user);

/* The time limit of calls that wait, or FFSND_FOREVER. */
void ffsnd_set_timeout(struct ffsnd *ffsnd, int timeout_ms);

struct ffsnd_hello_result {
	size_t size;
	int protocol;
	const char *version;
	int64_t client;
	int rate;
	int slots;
	const char *layout;
	int64_t frame;
	struct ffsnd_value fields; /* the whole answer */
};

/* What the daemon answered when the present connection was made, or why there is none. */
int ffsnd_hello(struct ffsnd *ffsnd, struct ffsnd_hello_result *hello);

/* WAITS until earlier commands are done or scheduled. */
int ffsnd_sync(struct ffsnd *ffsnd);

/* WAITS, up to `timeout_ms` or FFSND_FOREVER, until all sounds that do not loop have been heard. */
int ffsnd_drain(struct ffsnd *ffsnd, int timeout_ms);

/* Stops the client's sounds and drops what it scheduled. Loaded sounds stay. */
int ffsnd_reset(struct ffsnd *ffsnd);

enum ffsnd_topic {
	FFSND_TOPIC_VOICES = 1 << 0,
	FFSND_TOPIC_BEATS = 1 << 1,
	FFSND_TOPIC_METERS = 1 << 2,
	FFSND_TOPIC_COMMANDS = 1 << 3,
	FFSND_TOPIC_LOG = 1 << 4
};

/* `topics` is a sum of enum ffsnd_topic. The client's own events always come. */
int ffsnd_subscribe(struct ffsnd *ffsnd, unsigned topics);

/*
 * The commands between begin and end, up to 256 starts, sets and stops with no `at` of their own,
 * take effect together on frame `at`. If one is bad, none does, and its plays end as failed.
 */
int ffsnd_batch_begin(struct ffsnd *ffsnd);
int ffsnd_batch_end(struct ffsnd *ffsnd, int64_t at);

/* WAITS. */
int ffsnd_status(struct ffsnd *ffsnd, struct ffsnd_value *status);

/* WAITS. */
int ffsnd_describe(struct ffsnd *ffsnd, struct ffsnd_value *description);

struct ffsnd_clock_result {
	size_t size;
	int64_t frame;
	int64_t monotonic_ns; /* when that frame is heard, on CLOCK_MONOTONIC */
	int64_t latency_frames;
};

/* WAITS. */
int ffsnd_clock_get(struct ffsnd *ffsnd, struct ffsnd_clock_result *clock);

/*
 * The same without waiting, for a client that has a sound playing; else it may be out of date.
 * `latency_frames` is how many have been mixed and are not yet heard.
 * FFSND_ERROR_OFFLINE unless the handle shares memory with a daemon.
 */
int ffsnd_clock_peek(struct ffsnd *ffsnd, struct ffsnd_clock_result *clock);

/* WAITS. Renders `frames` on a manual clock and returns the frame reached. */
int64_t ffsnd_clock_advance(struct ffsnd *ffsnd, int64_t frames);

/* ---- Any method, for tools and bindings ---- */

/*
 * `params` is a MessagePack map of `size` bytes, or NULL. It is sent as it is, so paths must be
 * absolute. What these calls set up is restored like the rest.
 */

/* WAITS. The result is a map. */
int ffsnd_call(struct ffsnd *ffsnd, const char *method, const void *params, size_t size,
	       struct ffsnd_value *result);

/* A command. */
int ffsnd_send(struct ffsnd *ffsnd, const char *method, const void *params, size_t size);

/* ---- Sounds, banks and streams ---- */

enum ffsnd_format {
	FFSND_FORMAT_U8 = 1,
	FFSND_FORMAT_S16,
	FFSND_FORMAT_F32
};

struct ffsnd_sound_options {
	size_t size;
	enum ffsnd_format raw_format; /* these three describe samples that have no header */
	int raw_rate, raw_channels;
	struct ffsnd_optional_int loop_start, loop_end; /* frames, the end exclusive */
	bool background; /* load as a command, with no result; plays of it start when it is ready */
};

struct ffsnd_sound_info_result {
	size_t size;
	int rate, channels;
	int64_t frames;
	int64_t loop_start, loop_end;    /* both 0 without a loop */
	FFSND_ADDED const char *warning; /* what was untidy in the file; "" if nothing */
};

/* WAITS. Loading a name again replaces it; playing voices keep the old sound. */
int ffsnd_sound_load(struct ffsnd *ffsnd, const char *sound, const char *path,
		     const struct ffsnd_sound_options *options,
		     struct ffsnd_sound_info_result *info);

/* WAITS. The same from a file's bytes, of which the library keeps a copy for restoring. */
int ffsnd_sound_load_data(struct ffsnd *ffsnd, const char *sound, const void *data, size_t size,
			  const struct ffsnd_sound_options *options,
			  struct ffsnd_sound_info_result *info);

/* What is not given stays as it was. */
struct ffsnd_sound_set_options {
	size_t size;
	struct ffsnd_optional_int max_voices;   /* one more replaces the oldest; 0 is no limit */
	struct ffsnd_optional_float min_gap_ms; /* a play sooner after the last is dropped */
	const char *const *variants; /* up to 64 loaded sounds; with a count of 0, none any more */
	size_t variant_count;
	struct ffsnd_optional_float pitch_spread, gain_spread; /* a factor from 1 - s to 1 + s */
	struct ffsnd_optional_int seed;                        /* 0 to 2^32 - 1 */
};

/*
 * For later plays of the name. With variants it need not be loaded: it plays one of them, never the
 * same twice running. ffsnd_sound_unload() forgets all this.
 */
int ffsnd_sound_set(struct ffsnd *ffsnd, const char *sound,
		    const struct ffsnd_sound_set_options *options);

/* WAITS. Also readies a bank's sound. */
int ffsnd_sound_info(struct ffsnd *ffsnd, const char *sound, struct ffsnd_sound_info_result *info);

int ffsnd_sound_unload(struct ffsnd *ffsnd, const char *sound);

/* WAITS. An array of names: those of `bank`, if it is not NULL. Returns how many. */
int ffsnd_sound_list(struct ffsnd *ffsnd, const char *bank, struct ffsnd_value *names);

/* WAITS. A folder, an audio.fmt or an .hd, as sounds BANK/STEM or BANK/ID. Returns how many. */
int ffsnd_bank_load(struct ffsnd *ffsnd, const char *bank, const char *path);

int ffsnd_bank_unload(struct ffsnd *ffsnd, const char *bank);

struct ffsnd_stream_status_result {
	size_t size;
	int64_t queued, played; /* frames; `played` as heard */
};

/* WAITS. A sound that the game feeds live, up to 2 s ahead, and plays with ffsnd_voice_play(). */
int ffsnd_stream_open(struct ffsnd *ffsnd, const char *sound, enum ffsnd_format format, int rate,
		      int channels);

/* `size` bytes of whole, interleaved frames. A stream queues 2 s at most: a write that does not fit
 * fails with FFSND_ERROR_LIMIT and writes nothing, so try it again later. Unlike other commands, a
 * write to a stream that may be full waits for the daemon, for up to 100 ms. A write or a close is
 * sent at once, with the commands before it. */
int ffsnd_stream_write(struct ffsnd *ffsnd, const char *sound, const void *data, size_t size);

/* WAITS. */
int ffsnd_stream_status(struct ffsnd *ffsnd, const char *sound,
			struct ffsnd_stream_status_result *status);

/* Discards what is queued. */
int ffsnd_stream_flush(struct ffsnd *ffsnd, const char *sound);

/* The voice plays out what is queued. */
int ffsnd_stream_close(struct ffsnd *ffsnd, const char *sound);

/* ---- Rewritable sounds and queues ---- */

/* All five are commands, though not for a batch. Both kinds play as a loaded sound does, on any
 * number of voices, and ffsnd_sound_unload() forgets them. `size` is in bytes of whole, interleaved
 * frames, which are copied. */

/* A sound of a fixed length, silent at first. */
int ffsnd_sound_create(struct ffsnd *ffsnd, const char *sound, enum ffsnd_format format, int rate,
		       int channels, int64_t frames);

/* Replaces frames, even while they play. They must not pass the sound's end. */
int ffsnd_sound_write(struct ffsnd *ffsnd, const char *sound, int64_t first_frame, const void *data,
		      size_t size);

/* A queue's frames count from the first ever appended. A voice starts at the oldest buffer, or at
 * its offset if that is later. When it runs dry it ends as finished, or with `loop` goes back to
 * the oldest. */
int ffsnd_queue_open(struct ffsnd *ffsnd, const char *sound, enum ffsnd_format format, int rate,
		     int channels);

/* Adds one buffer, which may be empty. */
int ffsnd_queue_append(struct ffsnd *ffsnd, const char *sound, const void *data, size_t size);

/* Removes the oldest buffers. A voice that has yet to play them skips to the oldest one left. */
int ffsnd_queue_remove(struct ffsnd *ffsnd, const char *sound, int buffers);

/* ---- Voices ---- */

enum ffsnd_bus {
	FFSND_BUS_MASTER = 1,
	FFSND_BUS_SFX,
	FFSND_BUS_MUSIC,
	FFSND_BUS_SPEECH,
	FFSND_BUS_UI,
	FFSND_BUS_MOVIE,
	FFSND_BUS_FIRST_CREATED = 256 /* ffsnd_bus_create() counts from here */
};

enum ffsnd_pan_law {
	FFSND_PAN_POWER = 1,
	FFSND_PAN_BALANCE
};

enum ffsnd_distance_model {
	FFSND_DISTANCE_INVERSE_CLAMPED = 1,
	FFSND_DISTANCE_LINEAR_CLAMPED,
	FFSND_DISTANCE_EXPONENT_CLAMPED,
	FFSND_DISTANCE_INVERSE,
	FFSND_DISTANCE_LINEAR,
	FFSND_DISTANCE_EXPONENT
};

enum ffsnd_speaker {
	FFSND_SPEAKER_FL,
	FFSND_SPEAKER_FR,
	FFSND_SPEAKER_FC,
	FFSND_SPEAKER_LFE,
	FFSND_SPEAKER_RL,
	FFSND_SPEAKER_RR,
	FFSND_SPEAKER_SL,
	FFSND_SPEAKER_SR
};

#define FFSND_SPEAKERS 8

/* A point in the music that the client started last. With no such music it means now. */
enum ffsnd_cue {
	FFSND_ON_BEAT = 1,
	FFSND_ON_BAR,
	FFSND_ON_END
};

struct ffsnd_voice_options {
	size_t size;
	int64_t at;

	struct ffsnd_optional_float gain, pitch;
	struct ffsnd_optional_bool paused, loop;

	/* One of `pan`, `speakers` and `position` places the voice: of several, the last here. */
	struct ffsnd_optional_float pan;
	enum ffsnd_pan_law pan_law;
	const float *speakers; /* FFSND_SPEAKERS gains, by enum ffsnd_speaker */
	struct ffsnd_optional_vector position, velocity;
	struct ffsnd_optional_bool relative;
	struct ffsnd_optional_float min_distance, max_distance;
	struct ffsnd_optional_bool mute_at_max;
	struct ffsnd_optional_vector direction;
	struct ffsnd_optional_float cone_inner, cone_outer, cone_gain; /* degrees; gain */
	struct ffsnd_optional_float occlusion, obstruction;            /* dB lost at 5 kHz */
	struct ffsnd_optional_float reverb;
	struct ffsnd_optional_int reverb_unit;

	/* Only when setting; a play refuses it. */
	float ramp_ms;

	/* Only when playing; a set refuses them. */
	int64_t voice; /* an id of your own, below 2^30; it replaces the voice that has it */
	struct ffsnd_optional_int slot;
	const char *group;
	struct ffsnd_optional_int priority;
	enum ffsnd_bus bus;
	double offset_ms;
	float fade_ms;
	int loop_count;

	/* The path to the listener, as OpenAL and EAX describe it. */
	FFSND_ADDED enum ffsnd_distance_model distance_model;
	FFSND_ADDED struct ffsnd_optional_float rolloff, min_gain, max_gain, radius, doppler;
	FFSND_ADDED struct ffsnd_optional_float direct;               /* gain, not of the send */
	FFSND_ADDED struct ffsnd_optional_float exclusion, cone_loss; /* dB lost at 5 kHz */
	FFSND_ADDED struct ffsnd_optional_float air_absorption;       /* the same, for each metre */
	FFSND_ADDED struct ffsnd_optional_float reverb_rolloff, reverb_absorption;

	FFSND_ADDED struct ffsnd_optional_float lowpass_hz, highpass_hz; /* 0 is off */
	FFSND_ADDED enum ffsnd_cue on; /* only when playing; instead of `at` */

	/* Only when playing: in the sound's own frames, added to `offset_ms`. */
	FFSND_ADDED int64_t offset_frames;
	/* Only when playing: where it would be stolen or dropped, it runs on unheard. */
	FFSND_ADDED bool is_virtual;
};

struct ffsnd_stop_options {
	size_t size;
	int64_t at;
	float fade_ms;
	FFSND_ADDED enum ffsnd_cue on; /* instead of `at` */
};

/* Give one of `slots`, `group`, `all` and `bus`. */
struct ffsnd_target {
	size_t size;
	const int *slots;
	size_t slot_count;
	const char *group;
	bool all;
	FFSND_ADDED enum ffsnd_bus bus; /* with the buses below it */
};

/* Returns the voice's id, above 0, for which exactly one FFSND_EVENT_VOICE_ENDED will come. */
int64_t ffsnd_voice_play(struct ffsnd *ffsnd, const char *sound,
			 const struct ffsnd_voice_options *options);

/* Allocates nothing. A voice that has ended is no error, here or in ffsnd_voice_stop(). */
int ffsnd_voice_set(struct ffsnd *ffsnd, int64_t voice, const struct ffsnd_voice_options *options);
int ffsnd_voice_set_many(struct ffsnd *ffsnd, const struct ffsnd_target *target,
			 const struct ffsnd_voice_options *options);

int ffsnd_voice_stop(struct ffsnd *ffsnd, int64_t voice, const struct ffsnd_stop_options *options);
int ffsnd_voice_stop_many(struct ffsnd *ffsnd, const struct ffsnd_target *target,
			  const struct ffsnd_stop_options *options);

/* Moves a voice without a click. Past the end of its sound is an error that changes nothing. */
int ffsnd_voice_seek(struct ffsnd *ffsnd, int64_t voice, double position_ms, int64_t at);
int ffsnd_voice_seek_frame(struct ffsnd *ffsnd, int64_t voice, int64_t frame, int64_t at);

enum ffsnd_voice_state {
	FFSND_VOICE_STATE_ENDED = 0,
	FFSND_VOICE_STATE_WAITING,
	FFSND_VOICE_STATE_PLAYING,
	FFSND_VOICE_STATE_PAUSED,
	FFSND_VOICE_STATE_VIRTUAL /* it runs on unheard until a slot is free */
};

struct ffsnd_voice_status_result {
	size_t size;
	enum ffsnd_voice_state state;
	double position_ms;
	FFSND_ADDED int64_t frame; /* of the sound, as it is heard now */
};

/* WAITS. */
int ffsnd_voice_status(struct ffsnd *ffsnd, int64_t voice,
		       struct ffsnd_voice_status_result *status);

/*
 * The same without waiting, and with no system call. It agrees with the game's own calls, sent or
 * not: a voice just played has not ended, and one just stopped, paused or sought says so.
 */
int ffsnd_voice_peek(struct ffsnd *ffsnd, int64_t voice, struct ffsnd_voice_status_result *status);

enum ffsnd_steal {
	FFSND_STEAL_DEFAULT = 0,
	FFSND_STEAL_OLDEST,
	FFSND_STEAL_QUIETEST,
	FFSND_STEAL_NONE
};

/* Names the slots `first` to `last`, both included. */
int ffsnd_group_set(struct ffsnd *ffsnd, const char *group, int first, int last,
		    enum ffsnd_steal steal);

struct ffsnd_listener_options {
	size_t size;
	int64_t at;
	float ramp_ms;
	struct ffsnd_optional_vector position, velocity, forward, up;
	struct ffsnd_optional_float rolloff, doppler, metres_per_unit;
	struct ffsnd_optional_bool right_handed;
	FFSND_ADDED struct ffsnd_optional_float speed_of_sound; /* metres a second */
	FFSND_ADDED struct ffsnd_optional_bool cardioid;        /* OpenAL Soft's stereo panning */
};

int ffsnd_listener_set(struct ffsnd *ffsnd, const struct ffsnd_listener_options *options);

/* ---- Music ---- */

/* As a `channel`: the one that the client started last, or both when stopping. */
#define FFSND_CHANNEL_DEFAULT (-1)

/* What plays a sequence. */
enum ffsnd_synth {
	FFSND_SYNTH_DEFAULT = 0, /* what `instruments` calls for, else the wavetable */
	FFSND_SYNTH_WAVETABLE,
	FFSND_SYNTH_OPL,
	FFSND_SYNTH_SPU,
	FFSND_SYNTH_PORT /* `port`, or the operator's MIDI port */
};

struct ffsnd_music_options {
	size_t size;
	int64_t at;
	enum ffsnd_cue on; /* instead of `at`: a point in what is playing */

	/* Instead of a path: a file's bytes, or up to 8 paths to play in lockstep. */
	const void *data;
	size_t data_size;
	const char *const *stems;
	size_t stem_count;

	struct ffsnd_optional_int channel; /* not when crossfading */
	int sequence;
	const char *instruments;
	bool mt32;
	struct ffsnd_optional_bool loop; /* true if not given */
	struct ffsnd_optional_int loop_start, loop_end;
	enum ffsnd_bus bus;
	struct ffsnd_optional_float gain, pitch;
	struct ffsnd_optional_bool paused;
	struct ffsnd_optional_float reverb;
	struct ffsnd_optional_int reverb_unit;
	double offset_ms;
	bool resume;
	float fade_ms;
	float bpm;
	int beats_per_bar;

	FFSND_ADDED struct ffsnd_optional_float lowpass_hz, highpass_hz; /* 0 is off */

	/*
	 * An id of your own, below 2^31, for the ffsnd_track_*() calls; it replaces the track that
	 * has it. If the call succeeds, exactly one FFSND_EVENT_MUSIC_ENDED with this `track` will
	 * come.
	 */
	FFSND_ADDED int64_t track;
	FFSND_ADDED int loop_count; /* passes of the loop, or of the whole; then it ends */
	FFSND_ADDED enum ffsnd_synth synth;
	FFSND_ADDED const char *port; /* a name from ffsnd_midi_port_list() */
};

/* `path` is NULL with `data` or `stems`. */
int ffsnd_music_play(struct ffsnd *ffsnd, const char *path,
		     const struct ffsnd_music_options *options);

/* Starts on the other channel, and trades places with what is playing over `fade_ms`. */
int ffsnd_music_crossfade(struct ffsnd *ffsnd, const char *path,
			  const struct ffsnd_music_options *options);

struct ffsnd_music_set_options {
	size_t size;
	int64_t at;
	float ramp_ms;
	struct ffsnd_optional_int stem; /* makes `gain` that stem's */
	struct ffsnd_optional_float gain, pitch, reverb;
	struct ffsnd_optional_bool paused, loop;

	FFSND_ADDED struct ffsnd_optional_float lowpass_hz, highpass_hz; /* 0 is off */
	FFSND_ADDED enum ffsnd_cue on;                                   /* instead of `at` */
};

int ffsnd_music_set(struct ffsnd *ffsnd, int channel,
		    const struct ffsnd_music_set_options *options);
int ffsnd_music_seek(struct ffsnd *ffsnd, int channel, double position_ms, int64_t at);
int ffsnd_music_seek_branch(struct ffsnd *ffsnd, int channel, int branch, int64_t at);
int ffsnd_music_stop(struct ffsnd *ffsnd, int channel, const struct ffsnd_stop_options *options);

enum ffsnd_music_state {
	FFSND_MUSIC_STATE_STOPPED = 0,
	FFSND_MUSIC_STATE_PLAYING,
	FFSND_MUSIC_STATE_PAUSED,
	FFSND_MUSIC_STATE_DONE
};

struct ffsnd_music_status_result {
	size_t size;
	int channel;
	enum ffsnd_music_state state;
	double position_ms;
	int64_t loops;
	const char *path;
	float gain;
	int64_t client;
	FFSND_ADDED int64_t track; /* 0 when stopped */
};

/* WAITS. */
int ffsnd_music_status(struct ffsnd *ffsnd, int channel, struct ffsnd_music_status_result *status);

/* As ffsnd_voice_peek(), for the client's own music. `path` lasts until the handle's next call. */
int ffsnd_music_peek(struct ffsnd *ffsnd, int channel, struct ffsnd_music_status_result *status);

/*
 * The same calls for one track, whichever channel it is on, by the id from its options or its
 * events. A track that has ended is no error, and is not mistaken for the one that came after it.
 */
int ffsnd_track_set(struct ffsnd *ffsnd, int64_t track,
		    const struct ffsnd_music_set_options *options);
int ffsnd_track_seek(struct ffsnd *ffsnd, int64_t track, double position_ms, int64_t at);
int ffsnd_track_seek_branch(struct ffsnd *ffsnd, int64_t track, int branch, int64_t at);
int ffsnd_track_stop(struct ffsnd *ffsnd, int64_t track, const struct ffsnd_stop_options *options);
/* WAITS. */
int ffsnd_track_status(struct ffsnd *ffsnd, int64_t track,
		       struct ffsnd_music_status_result *status);
int ffsnd_track_peek(struct ffsnd *ffsnd, int64_t track, struct ffsnd_music_status_result *status);

/*
 * Has the synthesiser and an instrument bank loaded in the background, so that the first sequence
 * starts on time. NULL is the default General MIDI font. ffsnd_sync() waits for it.
 */
int ffsnd_music_preload(struct ffsnd *ffsnd, const char *instruments);

struct ffsnd_music_info_result {
	size_t size;
	const char *format;
	int sequences;

	/* Of the sequence that the options name. */
	double duration_ms;
	double loop_start_ms, loop_end_ms; /* both 0 without a loop */
	int64_t notes;

	FFSND_ADDED const char *warning;     /* what was untidy in the file; "" if nothing */
	FFSND_ADDED struct ffsnd_value tags; /* a map: title, artist, album, copyright */
};

/* WAITS. Reads `data`, `sequence`, `synth`, `port` and `instruments`, and readies those. */
int ffsnd_music_info(struct ffsnd *ffsnd, const char *path,
		     const struct ffsnd_music_options *options,
		     struct ffsnd_music_info_result *info);

/* ---- Decoders: the samples of anything that plays as music. They are not restored. ---- */

/*
 * WAITS. Reads `data`, `sequence`, `synth`, `instruments`, `offset_ms`, `loop_count` and `loop`,
 * here false if not given. The samples come at `rate`, or with 0 at the file's own.
 */
int ffsnd_decoder_open(struct ffsnd *ffsnd, const char *decoder, const char *path, int rate,
		       const struct ffsnd_music_options *options,
		       struct ffsnd_sound_info_result *info);

/* WAITS. Takes up to 65,536 interleaved frames into `samples`, which holds `capacity` floats.
 * Returns how many, fewer than `frames` only at the end. */
int ffsnd_decoder_read(struct ffsnd *ffsnd, const char *decoder, int frames, float *samples,
		       size_t capacity);

int ffsnd_decoder_close(struct ffsnd *ffsnd, const char *decoder);

/* ---- The mix ---- */

/*
 * Adds a bus below `parent`, or with 0 below FFSND_BUS_SFX. Returns a number that serves as an
 * enum ffsnd_bus for the handle's life, except in ffsnd_volume_set(). The same name gives the same
 * number again, and cannot be given another parent. Up to 32; not in a batch.
 */
int ffsnd_bus_create(struct ffsnd *ffsnd, const char *name, enum ffsnd_bus parent);

struct ffsnd_bus_options {
	size_t size;
	int64_t at;
	float ramp_ms;
	struct ffsnd_optional_float gain;
	struct ffsnd_optional_bool paused, mono, blocked;

	FFSND_ADDED struct ffsnd_optional_float lowpass_hz, highpass_hz; /* 0 is off */
};

int ffsnd_bus_set(struct ffsnd *ffsnd, enum ffsnd_bus bus, const struct ffsnd_bus_options *options);

struct ffsnd_duck_options {
	size_t size;
	struct ffsnd_optional_float gain, attack_ms, release_ms;
};

/* Lowers `bus` while the client plays on `under`. */
int ffsnd_bus_duck(struct ffsnd *ffsnd, enum ffsnd_bus bus, enum ffsnd_bus under,
		   const struct ffsnd_duck_options *options);

struct ffsnd_reverb_options {
	size_t size;
	int64_t at;
	int unit;
	struct ffsnd_optional_float gain;
	bool clear;
	struct ffsnd_optional_int delay, feedback; /* 0..127, for spu.echo and spu.delay */
	struct ffsnd_optional_float decay_ms;

	/* Like `decay_ms`, each replaces a figure of an eax.* preset. */
	FFSND_ADDED struct ffsnd_optional_float decay_hf_ratio, room_db, room_hf_db;
	FFSND_ADDED struct ffsnd_optional_float reflections_db, reflections_delay_ms;
	FFSND_ADDED struct ffsnd_optional_float tail_db, tail_delay_ms, diffusion, room_size;
};

/* `preset` is "off", "spu.hall", "eax.hangar" and so on, or NULL to keep it. */
int ffsnd_reverb_set(struct ffsnd *ffsnd, const char *preset,
		     const struct ffsnd_reverb_options *options);

/* ---- The operator's calls: join "operator" for all but the two lists ---- */

struct ffsnd_volume_options {
	size_t size;
	struct ffsnd_optional_float gain;
	struct ffsnd_optional_bool mute;
	FFSND_ADDED const char *client; /* only the clients of this name, now and later */
	FFSND_ADDED struct ffsnd_optional_float step_db; /* in place of `gain` */
};

/* WAITS. */
int ffsnd_volume_set(struct ffsnd *ffsnd, enum ffsnd_bus bus,
		     const struct ffsnd_volume_options *options);

struct ffsnd_output_options {
	size_t size;
	const char *layout, *device;
	struct ffsnd_optional_bool upmix;
	struct ffsnd_optional_float crossover_hz;
	struct ffsnd_optional_float trim_db[FFSND_SPEAKERS], delay_ms[FFSND_SPEAKERS];
	struct ffsnd_optional_int disabled; /* a sum of 1 << enum ffsnd_speaker */
	/* The speaker on each of the device's channels, such as "FL", or "-"; or "auto" alone. */
	FFSND_ADDED const char *const *channels;
	FFSND_ADDED size_t channel_count;
	FFSND_ADDED const char *for_device; /* the device to set up, without choosing it */
};

/* WAITS. */
int ffsnd_output_set(struct ffsnd *ffsnd, const struct ffsnd_output_options *options);

/*
 * WAITS. Plays everything on one channel of the device, counted from 0, until it is called with -1
 * or the client with that id leaves.
 */
int ffsnd_output_test(struct ffsnd *ffsnd, int64_t client, int channel);

struct ffsnd_route_options {
	size_t size;
	const char *bus, *client; /* the name of one or the other */
};

/* WAITS. Plays that on `device` as well as the rest on the main one; "default" undoes it. */
int ffsnd_output_route(struct ffsnd *ffsnd, const char *device,
		       const struct ffsnd_route_options *options);

/* Each WAITS. An array of maps. Returns how many. */
int ffsnd_output_list(struct ffsnd *ffsnd, struct ffsnd_value *devices);
int ffsnd_midi_port_list(struct ffsnd *ffsnd, struct ffsnd_value *ports);

/* Each WAITS. */
int ffsnd_settings_reset(struct ffsnd *ffsnd);
int ffsnd_settings_reset_key(struct ffsnd *ffsnd, const char *key); /* such as "trim_db.RL" */
int ffsnd_trace_start(struct ffsnd *ffsnd, const char *path);
int ffsnd_trace_stop(struct ffsnd *ffsnd);
int ffsnd_record_start(struct ffsnd *ffsnd, const char *path);
int ffsnd_record_stop(struct ffsnd *ffsnd);
int ffsnd_quit(struct ffsnd *ffsnd);

/* ---- Final Fantasy VIII, in the game's own units ---- */

struct ffsnd_ff8_options {
	size_t size;
	const char *exe;
	const char *const *mods;
	size_t mod_count;
	bool xg;
	const char *instruments;
};

struct ffsnd_ff8_open_result {
	size_t size;
	int sounds, songs;
	bool exact_tables; /* read from the executable, not approximate */
};

/* WAITS. `path` is the game's folder. */
int ffsnd_ff8_open(struct ffsnd *ffsnd, const char *path, const struct ffsnd_ff8_options *options,
		   struct ffsnd_ff8_open_result *info);

struct ffsnd_ff8_sfx_options {
	size_t size;
	int64_t at;
	struct ffsnd_optional_int id, number; /* give one, only when playing */
	struct ffsnd_optional_int mask;
	bool all; /* instead of `mask`, when setting or stopping */
	struct ffsnd_optional_int volume, pan;
	struct ffsnd_optional_float pitch; /* percent */
	int steps;                         /* only when setting or stopping */
};

struct ffsnd_ff8_sfx_result {
	size_t size;
	int channel;
	int64_t voice;
};

/*
 * Returns the voice's id. A command if `started` is NULL, else WAITS; so are the calls below that
 * have a result.
 */
int64_t ffsnd_ff8_sfx_play(struct ffsnd *ffsnd, const struct ffsnd_ff8_sfx_options *options,
			   struct ffsnd_ff8_sfx_result *started);
int ffsnd_ff8_sfx_set(struct ffsnd *ffsnd, const struct ffsnd_ff8_sfx_options *options);
int ffsnd_ff8_sfx_stop(struct ffsnd *ffsnd, const struct ffsnd_ff8_sfx_options *options);
int ffsnd_ff8_sfx_master(struct ffsnd *ffsnd, int volume);

struct ffsnd_ff8_music_options {
	size_t size;
	int64_t at;
	const void *akao; /* give this or `song`, except to ffsnd_ff8_music_volume() */
	size_t akao_size;
	struct ffsnd_optional_int song;
	struct ffsnd_optional_int channel; /* not when crossing */
	struct ffsnd_optional_int volume;
	double offset_ms; /* this and `resume` only when playing */
	bool resume;
	struct ffsnd_optional_int from; /* only for ffsnd_ff8_music_volume() */
	int steps;                      /* not when playing */
};

struct ffsnd_ff8_music_result {
	size_t size;
	int song, channel;
	bool segment; /* else a stream */
	const char *path;
};

int ffsnd_ff8_music_play(struct ffsnd *ffsnd, const struct ffsnd_ff8_music_options *options,
			 struct ffsnd_ff8_music_result *started);
int ffsnd_ff8_music_cross(struct ffsnd *ffsnd, const struct ffsnd_ff8_music_options *options,
			  struct ffsnd_ff8_music_result *started);
int ffsnd_ff8_music_volume(struct ffsnd *ffsnd, const struct ffsnd_ff8_music_options *options);

/* `parts` is an array of the letters of those that play. */
int ffsnd_ff8_concert(struct ffsnd *ffsnd, uint32_t mask, struct ffsnd_value *parts);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
