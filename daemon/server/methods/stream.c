#include "server/methods/stream.h"

#include "mixer/playback/frame_ring.h"
#include "server/methods/handlers.h"

struct pcm_layout stream_layout_of(const struct args *args) {
	return (struct pcm_layout){args_unsigned(args, KEY_format), args_unsigned(args, KEY_rate),
				   args_has(args, KEY_channels) ? args_unsigned(args, KEY_channels)
								: 1};
}

void stream_pack_shape(const struct sound *sound, struct pack *result) {
	const struct stream *stream = sound->stream;
	pack_unsigned(result, "rate", stream->layout.rate);
	pack_unsigned(result, "channels", stream->layout.channels);
	pack_unsigned(result, "frames", frame_ring_stored(stream->ring));
	pack_nil(result, "loop_start");
	pack_nil(result, "loop_end");
}

static bool handle_open(struct call *call) {
	struct creating_call kept = {0};
	struct sound *sound = call_keep(call, &kept)
				      ? stream_open(call, args_name(call->args, KEY_sound).text,
						    stream_layout_of(call->args))
				      : NULL;
	if (sound) {
		sound->item.creating_call = kept;
	} else {
		creating_call_release(&kept);
	}
	return sound;
}

static struct sound *named_stream(struct call *call) {
	struct name name = args_name(call->args, KEY_sound);
	struct named *item = names_find(&call->client->names, NAME_OF_SOUND, name.text);
	if (!item) {
		fault_set(&call->fault, FAULT_NOT_FOUND, "sound: this client has no stream \"%s\"",
			  name.text);
	} else if (!sound_of(item)->stream) {
		fault_set(&call->fault, FAULT_BAD_ARGUMENT,
			  "sound: \"%s\" is not a stream; expected one from stream.open",
			  name.text);
	} else {
		return sound_of(item);
	}
	return NULL;
}

static bool answer_progress(struct call *call, struct sound *sound) {
	pack_unsigned(call_result(call), "queued", stream_queued(sound->stream));
	pack_unsigned(call_result(call), "played", stream_played(sound->stream));
	return true;
}

static bool handle_write(struct call *call) {
	struct sound *sound = named_stream(call);
	return sound && stream_write(call, sound, call->args->values[KEY_data].span) &&
	       answer_progress(call, sound);
}

static bool handle_status(struct call *call) {
	struct sound *sound = named_stream(call);
	return sound && answer_progress(call, sound);
}

static bool handle_flush(struct call *call) {
	struct sound *sound = named_stream(call);
	return sound && stream_flush(call, sound) && answer_progress(call, sound);
}

static bool handle_close(struct call *call) {
	struct sound *sound = named_stream(call);
	return sound && stream_close(call, sound) && answer_progress(call, sound);
}

const struct handler stream_handlers[] = {
	{"stream.open", handle_open},     {"stream.write", handle_write},
	{"stream.status", handle_status}, {"stream.flush", handle_flush},
	{"stream.close", handle_close},   {0},
};
