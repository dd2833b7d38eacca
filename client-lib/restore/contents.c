#include "client-lib/restore/contents.h"

#include <stdlib.h>

#include "client-lib/base/value.h"

#define WRITE_BYTES_MAX ((size_t)1 << 20)

void contents_init(struct object *sound, const struct call *call) {
	int64_t first = map_int(call->params, "first_frame"),
		frames = map_int(call->params, "frames");
	int64_t rate = map_int(call->params, "rate");
	size_t frame_size = call_frame_size(call);
	bool is_queue = call->method == METHOD_QUEUE_OPEN;
	if (frame_size && rate > 0 && first >= 0 && first <= INT64_C(1) << 53 && frames >= 0 &&
	    frames <= INT32_MAX && (sound->contents = malloc(sizeof(*sound->contents)))) {
		*sound->contents = (struct contents){
			.is_queue = is_queue,
			.rate = rate,
			.frame_size = frame_size,
			.silence =
				value_is(ffsnd_value_get(call->params, "format"), "u8") ? 128 : 0,
			.first = is_queue ? first : 0,
			.end = is_queue ? first : frames,
		};
	}
}

// Reserves room for that many more bytes of samples.
static bool grow(struct restore_state *state, struct object *sound, const struct call *call,
		 size_t size) {
	struct contents *contents = sound->contents;
	if (objects_have_room(state, size) && buffer_reserve(&contents->samples, size) &&
	    (!contents->is_queue || buffer_reserve(&contents->lengths, sizeof(uint32_t)))) {
		return true;
	}
	objects_report_no_room(state, call);
	return false;
}

// Only the frames up to the last that was written are kept.
static void write_frames(struct restore_state *state, struct object *sound, const struct call *call,
			 struct ffsnd_value data) {
	struct contents *contents = sound->contents;
	struct buffer *samples = &contents->samples;
	int64_t first = map_int(call->params, "first_frame");
	if (!data.size || first < 0 ||
	    first > contents->end - (int64_t)(data.size / contents->frame_size)) {
		return;
	}
	size_t offset = (size_t)first * contents->frame_size, end = offset + data.size;
	if (end > samples->size) {
		if (!grow(state, sound, call, end - samples->size)) {
			return;
		}
		if (offset > samples->size) {
			memset(samples->data + samples->size, contents->silence,
			       offset - samples->size);
		}
		buffer_extend(samples, end - samples->size);
	}
	memcpy(samples->data + offset, data.data, data.size);
}

static void append(struct restore_state *state, struct object *sound, const struct call *call,
		   struct ffsnd_value data) {
	struct contents *contents = sound->contents;
	uint32_t frames = (uint32_t)(data.size / contents->frame_size);
	if (grow(state, sound, call, data.size)) {
		buffer_append(&contents->samples, data.data, data.size);
		buffer_append(&contents->lengths, &frames, sizeof(frames));
		contents->end += frames;
	}
}

static size_t buffer_count(const struct contents *contents) {
	return contents->lengths.size / sizeof(uint32_t);
}

static size_t buffer_frames(const struct contents *contents, size_t index) {
	uint32_t frames;
	memcpy(&frames, contents->lengths.data + index * sizeof(frames), sizeof(frames));
	return frames;
}

static void remove_oldest(struct object *sound, int64_t count) {
	struct contents *contents = sound->contents;
	if (count <= 0 || (size_t)count > buffer_count(contents)) {
		return;
	}
	size_t frames = 0;
	for (size_t i = 0; i < (size_t)count; i++) {
		frames += buffer_frames(contents, i);
	}
	buffer_take(&contents->lengths, (size_t)count * sizeof(uint32_t));
	if (frames) {
		buffer_take(&contents->samples, frames * contents->frame_size);
	}
	contents->first += (int64_t)frames;
	fields_set_int(&sound->call.params, "first_frame", contents->first);
}

void contents_edit(struct restore_state *state, struct object *sound, const struct call *call) {
	struct contents *contents = sound ? sound->contents : NULL;
	struct ffsnd_value data = value_binary(ffsnd_value_get(call->params, "data"));
	if (!contents || contents->is_queue == (call->method == METHOD_SOUND_WRITE) ||
	    data.size % contents->frame_size != 0) {
		return;
	}
	size_t before = contents->samples.size + contents->lengths.size;
	if (call->method == METHOD_SOUND_WRITE) {
		write_frames(state, sound, call, data);
	} else if (call->method == METHOD_QUEUE_APPEND) {
		append(state, sound, call, data);
	} else {
		remove_oldest(sound, value_int_or(ffsnd_value_get(call->params, "buffers"), 1));
	}
	size_t growth = contents->samples.size + contents->lengths.size - before;
	sound->size += growth;
	state->size += growth;
}

static void send_frames(struct restore_state *state, const struct object *sound, size_t first,
			size_t frames, const struct call_sink *sink) {
	const struct contents *contents = sound->contents;
	buffer_clear(&state->scratch);
	struct container params = map_begin(&state->scratch);
	pack_value(map_add(&params, "sound"), sound->item.key);
	if (!contents->is_queue) {
		pack_int(map_add(&params, "first_frame"), (int64_t)first);
	}
	pack_binary(map_add(&params, "data"),
		    frames ? contents->samples.data + first * contents->frame_size : NULL,
		    frames * contents->frame_size);
	sink->send(sink->user,
		   &(struct call){contents->is_queue ? METHOD_QUEUE_APPEND : METHOD_SOUND_WRITE,
				  ORIGIN_RESTORE, .params = buffer_value(&state->scratch)});
}

void contents_send(struct restore_state *state, const struct object *sound,
		   const struct call_sink *sink) {
	const struct contents *contents = sound->contents;
	size_t kept = contents->samples.size / contents->frame_size;
	size_t most = WRITE_BYTES_MAX / contents->frame_size;
	for (size_t i = 0, first = 0;
	     contents->is_queue ? i < buffer_count(contents) : first < kept; i++) {
		size_t left = kept - first, frames = contents->is_queue ? buffer_frames(contents, i)
						     : left < most      ? left
									: most;
		send_frames(state, sound, first, frames, sink);
		first += frames;
	}
}
