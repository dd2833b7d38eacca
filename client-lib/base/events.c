#include "client-lib/base/events.h"

#include "client-lib/base/names.h"
#include "client-lib/base/value.h"

#define QUEUED_BYTES_MAX (4 << 20)
#define NAME_SIZE 64

// From FFSND_EVENT_VOICE_ENDED on.
static const char *const event_names[] = {"voice.ended",
					  "music.ended",
					  "music.looped",
					  "music.position",
					  "music.marker",
					  "music.beat",
					  "stream.starved",
					  "output.changed",
					  "meters",
					  "command",
					  "log",
					  "error",
					  "overflow",
					  "disconnected",
					  "reconnected",
					  "voice.marker",
					  NULL};

enum ffsnd_event_type event_type(struct ffsnd_value name) {
	return FFSND_EVENT_VOICE_ENDED + value_choice(name, event_names);
}

static bool has_room(struct events *events, enum ffsnd_event_type type) {
	if (!events->handler) {
		return false;
	}
	if (events->queued.size < QUEUED_BYTES_MAX || type == FFSND_EVENT_VOICE_ENDED ||
	    type == FFSND_EVENT_MUSIC_ENDED || type == FFSND_EVENT_RECONNECTED) {
		return true;
	}
	events->dropped++;
	return false;
}

void events_add(struct events *events, struct ffsnd_value name, struct ffsnd_value fields) {
	if (!has_room(events, event_type(name))) {
		return;
	}
	pack_value(&events->queued, name);
	pack_value(&events->queued, fields);
}

static struct buffer *begin(struct events *events, enum ffsnd_event_type type) {
	pack_text(&events->queued, event_names[type - FFSND_EVENT_VOICE_ENDED]);
	return &events->queued;
}

void events_add_error(struct events *events, const char *method, int error, const char *message) {
	if (!has_room(events, FFSND_EVENT_ERROR)) {
		return;
	}
	struct container fields = map_begin(begin(events, FFSND_EVENT_ERROR));
	pack_text(map_add(&fields, "method"), method);
	pack_text(map_add(&fields, "code"), ffsnd_error_name(error));
	pack_text(map_add(&fields, "message"), message);
}

void events_add_ending(struct events *events, enum ffsnd_event_type type, int64_t subject,
		       int64_t track, enum ffsnd_reason reason) {
	events->on_ending(events, type, subject, track, reason);
	if (!has_room(events, type)) {
		return;
	}
	struct container fields = map_begin(begin(events, type));
	pack_int(map_add(&fields, type == FFSND_EVENT_VOICE_ENDED ? "voice" : "channel"), subject);
	if (track) {
		pack_int(map_add(&fields, "track"), track);
	}
	pack_int(map_add(&fields, "frame"), 0);
	pack_int(map_add(&fields, "client"), events->client);
	pack_text(map_add(&fields, "reason"), reason_names[reason - FFSND_REASON_FINISHED]);
}

void events_add_disconnected(struct events *events, const char *message) {
	if (!has_room(events, FFSND_EVENT_DISCONNECTED)) {
		return;
	}
	struct container fields = map_begin(begin(events, FFSND_EVENT_DISCONNECTED));
	pack_text(map_add(&fields, "message"), message);
}

void events_add_reconnected(struct events *events, struct ffsnd_value hello) {
	if (has_room(events, FFSND_EVENT_RECONNECTED)) {
		pack_value(begin(events, FFSND_EVENT_RECONNECTED), hello);
	}
}

bool events_swamped(const struct events *events) {
	return events->queued.size > 2 * QUEUED_BYTES_MAX;
}

static const char *text_key(enum ffsnd_event_type type) {
	switch (type) {
	case FFSND_EVENT_MUSIC_MARKER:
	case FFSND_EVENT_VOICE_MARKER:
		return "text";
	case FFSND_EVENT_STREAM_STARVED:
		return "sound";
	case FFSND_EVENT_OUTPUT_CHANGED:
		return "layout";
	default:
		return "message";
	}
}

static void deliver(struct events *events, struct ffsnd_value name, struct ffsnd_value fields) {
	enum ffsnd_event_type type = event_type(name);
	char name_text[NAME_SIZE], method[NAME_SIZE];
	ffsnd_value_text(name, name_text, sizeof(name_text));
	ffsnd_value_text(ffsnd_value_get(fields, "method"), method, sizeof(method));
	struct ffsnd_value code = ffsnd_value_get(fields, "code");
	struct ffsnd_event event = {
		.type = type,
		.name = name_text,
		.fields = fields,
		.frame = map_int(fields, "frame"),
		.client = map_int(fields, "client"),
		.voice = map_int(fields, "voice"),
		.reason = FFSND_REASON_FINISHED +
			  value_choice(ffsnd_value_get(fields, "reason"), reason_names),
		.channel = (int)map_int(fields, "channel"),
		.position_ms = map_float(fields, "position_ms"),
		.bar = (int)map_int(fields, "bar"),
		.beat = (int)map_int(fields, "beat"),
		.value = map_int(fields, type == FFSND_EVENT_OVERFLOW ? "lost" : "value"),
		.text = value_terminated(ffsnd_value_get(fields, text_key(type)), &events->text),
		.method = method,
		.track = map_int(fields, "track"),
		.error = code.size ? error_from_code(code) : FFSND_OK,
	};
	events->handler(events->user, &event);
}

void events_deliver(struct events *events) {
	if (events->dropped) {
		struct container fields = map_begin(begin(events, FFSND_EVENT_OVERFLOW));
		pack_int(map_add(&fields, "lost"), events->dropped);
		events->dropped = 0;
	}
	struct buffer due = events->queued;
	events->queued = events->delivering;
	events->delivering = due;

	events->busy = true;
	if (due.size) {
		struct cursor cursor = {due.data, due.data + due.size, UINT64_MAX};
		while (cursor.left && events->handler) {
			struct ffsnd_value name = cursor_next(&cursor);
			struct ffsnd_value fields = cursor_next(&cursor);
			if (fields.size) {
				deliver(events, name, fields);
			}
		}
	}
	events->busy = false;
	buffer_clear(&events->delivering);
}

void events_finish(struct events *events) {
	buffer_free(&events->queued);
	buffer_free(&events->delivering);
	buffer_free(&events->text);
}
