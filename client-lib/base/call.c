#include "client-lib/base/call.h"

#include "client-lib/base/value.h"
#include "protocol/choices.h"

#define CHANNELS_MAX 8
#define BULK_FILE_BYTES_MIN 256
#define BULK_SAMPLE_BYTES_MIN (8 << 10)

const char *const method_names[METHOD_COUNT + 1] = {
	[METHOD_OTHER] = "",
	[METHOD_BATCH] = "batch",
	[METHOD_RESET] = "reset",
	[METHOD_SUBSCRIBE] = "subscribe",
	[METHOD_SOUND_LOAD] = "sound.load",
	[METHOD_SOUND_SET] = "sound.set",
	[METHOD_SOUND_INFO] = "sound.info",
	[METHOD_SOUND_UNLOAD] = "sound.unload",
	[METHOD_SOUND_CREATE] = "sound.create",
	[METHOD_SOUND_WRITE] = "sound.write",
	[METHOD_QUEUE_OPEN] = "queue.open",
	[METHOD_QUEUE_APPEND] = "queue.append",
	[METHOD_QUEUE_REMOVE] = "queue.remove",
	[METHOD_BANK_LOAD] = "bank.load",
	[METHOD_BANK_UNLOAD] = "bank.unload",
	[METHOD_STREAM_OPEN] = "stream.open",
	[METHOD_STREAM_CLOSE] = "stream.close",
	[METHOD_FF8_OPEN] = "ff8.open",
	[METHOD_FF8_SFX_MASTER] = "ff8.sfx_master",
	[METHOD_GROUP_SET] = "group.set",
	[METHOD_LISTENER_SET] = "listener.set",
	[METHOD_BUS_CREATE] = "bus.create",
	[METHOD_BUS_SET] = "bus.set",
	[METHOD_BUS_DUCK] = "bus.duck",
	[METHOD_REVERB_SET] = "reverb.set",
	[METHOD_VOICE_PLAY] = "voice.play",
	[METHOD_VOICE_SET] = "voice.set",
	[METHOD_VOICE_STOP] = "voice.stop",
	[METHOD_VOICE_SEEK] = "voice.seek",
	[METHOD_FF8_SFX_PLAY] = "ff8.sfx_play",
	[METHOD_FF8_SFX_SET] = "ff8.sfx_set",
	[METHOD_FF8_SFX_STOP] = "ff8.sfx_stop",
	[METHOD_MUSIC_PLAY] = "music.play",
	[METHOD_MUSIC_CROSSFADE] = "music.crossfade",
	[METHOD_MUSIC_SET] = "music.set",
	[METHOD_MUSIC_SEEK] = "music.seek",
	[METHOD_MUSIC_STOP] = "music.stop",
	[METHOD_MUSIC_RESUME_SET] = "music.resume_set",
	[METHOD_MUSIC_PRELOAD] = "music.preload",
	[METHOD_FF8_MUSIC_PLAY] = "ff8.music_play",
	[METHOD_FF8_MUSIC_CROSS] = "ff8.music_cross",
	[METHOD_FF8_MUSIC_VOLUME] = "ff8.music_volume",
	[METHOD_FF8_CONCERT] = "ff8.concert",
	[METHOD_VOICE_ENDED] = "voice.ended",
	[METHOD_MUSIC_ENDED] = "music.ended",
	[METHOD_MUSIC_POSITION] = "music.position",
};

enum method method_find(struct ffsnd_value name) {
	for (enum method method = METHOD_BATCH; method < METHOD_VOICE_ENDED; method++) {
		if (value_equal(name, text_bytes(method_names[method]))) {
			return method;
		}
	}
	return METHOD_OTHER;
}

bool method_starts_voice(enum method method) {
	return method == METHOD_VOICE_PLAY || method == METHOD_FF8_SFX_PLAY;
}

bool method_starts_music(enum method method) {
	return method == METHOD_MUSIC_PLAY || method == METHOD_MUSIC_CROSSFADE ||
	       method == METHOD_FF8_MUSIC_PLAY || method == METHOD_FF8_MUSIC_CROSS ||
	       method == METHOD_FF8_CONCERT;
}

bool method_reads_file(enum method method) {
	return method == METHOD_SOUND_LOAD || method == METHOD_BANK_LOAD ||
	       method == METHOD_FF8_OPEN || method == METHOD_MUSIC_PRELOAD ||
	       method_starts_music(method);
}

bool method_stops(enum method method) {
	return method == METHOD_VOICE_STOP || method == METHOD_MUSIC_STOP ||
	       method == METHOD_FF8_SFX_STOP || method == METHOD_RESET;
}

bool call_is_bulk(const struct call *call) {
	bool is_samples = call->method == METHOD_SOUND_WRITE || call->method == METHOD_QUEUE_APPEND;
	return call->params.size >= (is_samples ? BULK_SAMPLE_BYTES_MIN : BULK_FILE_BYTES_MIN) &&
	       (is_samples || (method_reads_file(call->method) && map_has(call->params, "data")));
}

void call_visit(const struct call *call, void (*visit)(void *user, const struct call *call),
		void *user) {
	if (call->method != METHOD_BATCH) {
		visit(user, call);
		return;
	}
	struct cursor results = cursor_open(ffsnd_value_get(call->result, "results"));
	for (struct cursor pairs = cursor_open(ffsnd_value_get(call->params, "calls"));
	     pairs.left;) {
		struct cursor pair = cursor_open(cursor_next(&pairs));
		struct call member = *call;
		member.method = method_find(value_string(cursor_next(&pair)));
		member.params = cursor_next(&pair);
		member.result = cursor_next(&results);
		visit(user, &member);
	}
}

struct ffsnd_value call_outcome(const struct call *call, const char *key) {
	struct ffsnd_value value = ffsnd_value_get(call->result, key);
	return value.size ? value : ffsnd_value_get(call->params, key);
}

size_t call_frame_size(const struct call *call) {
	static const size_t sample_sizes[] = {0, 1, 2, 4};
	int format = value_choice(ffsnd_value_get(call->params, "format"), format_choices);
	int64_t channels = value_int_or(ffsnd_value_get(call->params, "channels"), 1);
	return channels > 0 && channels <= CHANNELS_MAX ? sample_sizes[format + 1] * channels : 0;
}
