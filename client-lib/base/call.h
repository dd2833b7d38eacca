// A call as the library remembers it, and the methods that it has to tell apart.
#ifndef FFSND_CALL_H
#define FFSND_CALL_H

#include "client-lib/ffsnd.h"

// What these do outlives the call, so the library follows them. It need not know the others.
enum method {
	METHOD_OTHER,
	METHOD_BATCH,
	METHOD_RESET,
	METHOD_SUBSCRIBE,
	METHOD_SOUND_LOAD,
	METHOD_SOUND_SET,
	METHOD_SOUND_INFO,
	METHOD_SOUND_UNLOAD,
	METHOD_SOUND_CREATE,
	METHOD_SOUND_WRITE,
	METHOD_QUEUE_OPEN,
	METHOD_QUEUE_APPEND,
	METHOD_QUEUE_REMOVE,
	METHOD_BANK_LOAD,
	METHOD_BANK_UNLOAD,
	METHOD_STREAM_OPEN,
	METHOD_STREAM_CLOSE,
	METHOD_FF8_OPEN,
	METHOD_FF8_SFX_MASTER,
	METHOD_GROUP_SET,
	METHOD_LISTENER_SET,
	METHOD_BUS_CREATE,
	METHOD_BUS_SET,
	METHOD_BUS_DUCK,
	METHOD_REVERB_SET,
	METHOD_VOICE_PLAY,
	METHOD_VOICE_SET,
	METHOD_VOICE_STOP,
	METHOD_VOICE_SEEK,
	METHOD_FF8_SFX_PLAY,
	METHOD_FF8_SFX_SET,
	METHOD_FF8_SFX_STOP,
	METHOD_MUSIC_PLAY,
	METHOD_MUSIC_CROSSFADE,
	METHOD_MUSIC_SET,
	METHOD_MUSIC_SEEK,
	METHOD_MUSIC_STOP,
	METHOD_MUSIC_RESUME_SET,
	METHOD_MUSIC_PRELOAD,
	METHOD_FF8_MUSIC_PLAY,
	METHOD_FF8_MUSIC_CROSS,
	METHOD_FF8_MUSIC_VOLUME,
	METHOD_FF8_CONCERT,
	// Events, which must be taken in turn with the calls that they are about.
	METHOD_VOICE_ENDED,
	METHOD_MUSIC_ENDED,
	METHOD_MUSIC_POSITION,
	METHOD_COUNT,
};

enum origin {
	ORIGIN_GAME,
	ORIGIN_RESTORE,
	ORIGIN_LIBRARY, // its own questions and corrections, whose failures concern nobody
};

// How far a load is suspected of crashing the daemon, since it last succeeded.
enum suspicion {
	SUSPICION_NONE,
	SUSPICION_SHARED, // it was under way at a crash, among others
	SUSPICION_ALONE,  // it was the only one under way at a crash
};

struct call {
	enum method method;
	enum origin origin;
	enum suspicion suspicion;
	struct ffsnd_value params;
	struct ffsnd_value result; // none if the daemon never answered
	int64_t time_ns;           // when it took effect
};

// Begins with "" for METHOD_OTHER, and ends with NULL.
extern const char *const method_names[METHOD_COUNT + 1];

// METHOD_OTHER for all but the calls above.
enum method method_find(struct ffsnd_value name);
bool method_starts_voice(enum method method);
bool method_starts_music(enum method method);
bool method_reads_file(enum method method);
bool method_stops(enum method method);

// Whether it carries a file's bytes, or more samples than a game streams at a time.
bool call_is_bulk(const struct call *call);
// Visits the call itself, or each of the calls in a batch.
void call_visit(const struct call *call, void (*visit)(void *user, const struct call *call),
		void *user);
// A field of the result, else the parameter of that name.
struct ffsnd_value call_outcome(const struct call *call, const char *key);
// In bytes, from the parameters `format` and `channels`. 0 if a daemon would refuse them.
size_t call_frame_size(const struct call *call);

#endif
