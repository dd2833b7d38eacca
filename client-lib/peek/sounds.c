#include "client-lib/peek/sounds.h"

#include "client-lib/base/value.h"
#include "common/hash.h"

uint64_t hash_of_text(struct ffsnd_value bytes) {
	return bytes.size ? hash_bytes(HASH_START, bytes.data, bytes.size) : 0;
}

uint64_t hash_of(struct ffsnd_value name) {
	return hash_of_text(value_string(name));
}

static uint64_t name_of(const struct call *call) {
	return hash_of(ffsnd_value_get(call->params, "sound"));
}

static double position_in(struct ffsnd_value fields, const char *key) {
	return bounded(map_float(fields, key), POSITION_MAX);
}

// From the parameters of the call that makes a sound, or from the answer that describes it.
static void take_shape(struct id_table *sounds, const struct call *call,
		       struct ffsnd_value fields) {
	struct sound_shape *shape = id_table_add(sounds, name_of(call));
	if (!shape) {
		return;
	}
	buffer_free(&shape->lengths);
	*shape = (struct sound_shape){shape->name, (uint32_t)map_int(fields, "rate"),
				      .frames = position_in(fields, "frames"),
				      .loop_start = position_in(fields, "loop_start"),
				      .loop_end = position_in(fields, "loop_end")};
	if (call->method == METHOD_QUEUE_OPEN) {
		shape->frame_size = call_frame_size(call);
		shape->first = shape->frames = position_in(fields, "first_frame");
	}
}

static void edit_queue(struct sound_shape *queue, const struct call *call) {
	double length = 0;
	if (call->method == METHOD_QUEUE_APPEND) {
		size_t frames = value_binary(ffsnd_value_get(call->params, "data")).size /
				queue->frame_size;
		queue->frames += length = (double)frames;
		buffer_append(&queue->lengths, &length, sizeof(length));
		return;
	}
	uint64_t count = (uint64_t)value_int_or(ffsnd_value_get(call->params, "buffers"), 1);
	for (; count && count <= queue->lengths.size / sizeof(length); count--) {
		memcpy(&length, queue->lengths.data, sizeof(length));
		buffer_take(&queue->lengths, sizeof(length));
		queue->first += length;
	}
}

void sounds_take_call(struct id_table *sounds, const struct call *call) {
	struct sound_shape *shape = id_table_find(sounds, name_of(call));
	switch (call->method) {
	case METHOD_SOUND_LOAD:
		take_shape(sounds, call, ffsnd_value_get(call->params, "raw"));
		break;
	case METHOD_SOUND_CREATE:
	case METHOD_QUEUE_OPEN:
	case METHOD_STREAM_OPEN:
		take_shape(sounds, call, call->params);
		break;
	case METHOD_QUEUE_APPEND:
	case METHOD_QUEUE_REMOVE:
		if (shape && shape->frame_size) {
			edit_queue(shape, call);
		}
		break;
	case METHOD_SOUND_UNLOAD:
	case METHOD_STREAM_CLOSE:
		if (shape) {
			buffer_free(&shape->lengths);
			id_table_remove(sounds, shape);
		}
		break;
	default:
		break;
	}
}

// The calls tell more of a queue, and sooner. One that has been unloaded since stays forgotten.
void sounds_take_answer(struct id_table *sounds, const struct call *call) {
	if (call->method == METHOD_SOUND_LOAD || call->method == METHOD_SOUND_INFO) {
		const struct sound_shape *shape = id_table_find(sounds, name_of(call));
		if (shape ? !shape->frame_size : call->method == METHOD_SOUND_INFO) {
			take_shape(sounds, call, call->result);
		}
	}
}

void sounds_free(struct id_table *sounds) {
	for (struct sound_shape *shape = NULL; (shape = id_table_next(sounds, shape));) {
		buffer_free(&shape->lengths);
	}
	id_table_free(sounds);
}
