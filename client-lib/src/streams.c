#include "client-lib/src/streams.h"

#include "client-lib/base/value.h"

#define QUEUED_SECONDS_MAX 2

struct stream_level *streams_find(struct stream_level *streams, const char *name) {
	for (int i = 0; i < STREAMS_MAX; i++) {
		if (!strcmp(streams[i].name, name)) {
			return &streams[i];
		}
	}
	return NULL;
}

void streams_note(struct stream_level *streams, const struct call *call) {
	char name[STREAM_NAME_SIZE];
	ffsnd_value_text(ffsnd_value_get(call->params, "sound"), name, sizeof(name));
	struct stream_level *stream = streams_find(streams, name);
	if (stream) {
		*stream = (struct stream_level){0};
	}
	if (call->method == METHOD_STREAM_OPEN && (stream = streams_find(streams, ""))) {
		memcpy(stream->name, name, sizeof(name));
		stream->frame_size = call_frame_size(call);
		stream->capacity =
			QUEUED_SECONDS_MAX * stream->frame_size * map_int(call->params, "rate");
	}
}

void streams_take_answer(struct stream_level *streams, uint32_t id, struct ffsnd_value result) {
	for (struct stream_level *stream = streams; id && stream < streams + STREAMS_MAX;
	     stream++) {
		if (stream->query == id) {
			stream->query = 0;
			stream->played = stream->written_at_query -
					 stream->frame_size * map_int(result, "queued");
		}
	}
}
