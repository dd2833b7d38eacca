// The methods of rewritable sounds and of queues.
#include "server/state/writable.h"
#include "server/methods/handlers.h"
#include "server/methods/stream.h"

static struct sound *named_writable(struct call *call, bool is_queue) {
	struct name name = args_name(call->args, KEY_sound);
	struct named *item = names_find(&call->client->names, NAME_OF_SOUND, name.text);
	const char *kind = is_queue ? "queue" : "rewritable sound";
	if (!item) {
		fault_set(&call->fault, FAULT_NOT_FOUND, "sound: this client has no %s \"%s\"",
			  kind, name.text);
	} else if (!sound_of(item)->writable || sound_of(item)->writable->is_queue != is_queue) {
		fault_set(&call->fault, FAULT_BAD_ARGUMENT,
			  "sound: \"%s\" is not a %s; expected one from %s", name.text, kind,
			  is_queue ? "queue.open" : "sound.create");
	} else {
		return sound_of(item);
	}
	return NULL;
}

static uint64_t first_frame_of(const struct call *call) {
	return (uint64_t)args_number(call->args, KEY_first_frame);
}

static bool handle_create(struct call *call) {
	return writable_create(call, args_name(call->args, KEY_sound).text,
			       stream_layout_of(call->args), args_unsigned(call->args, KEY_frames));
}

static bool handle_write(struct call *call) {
	struct sound *sound = named_writable(call, false);
	return sound &&
	       writable_write(call, sound, first_frame_of(call), call->args->values[KEY_data].span);
}

static bool handle_open(struct call *call) {
	return writable_open_queue(call, args_name(call->args, KEY_sound).text,
				   stream_layout_of(call->args), first_frame_of(call));
}

static bool handle_append(struct call *call) {
	struct sound *sound = named_writable(call, true);
	return sound && writable_append(call, sound, call->args->values[KEY_data].span);
}

static bool handle_remove(struct call *call) {
	struct sound *sound = named_writable(call, true);
	return sound && writable_remove(call, sound, args_unsigned(call->args, KEY_buffers));
}

const struct handler writable_handlers[] = {
	{"sound.create", handle_create}, {"sound.write", handle_write},
	{"queue.open", handle_open},     {"queue.append", handle_append},
	{"queue.remove", handle_remove}, {0},
};
