#include "server/state/stream.h"

#include <inttypes.h>
#include <sys/param.h>

#include "mixer/playback/frame_ring.h"
#include "server/state/banks.h"

#define QUEUED_SECONDS_MAX 2
// Flushed frames hold their room until the mixer has passed them.
#define RING_SECONDS (2 * QUEUED_SECONDS_MAX)
#define CONVERT_FRAMES 512

struct stream {
	struct client *client;
	struct list link; // in the client's streams, while it has its name
	struct pcm_layout layout;
	struct frame_ring *ring;
	uint64_t flushed_to;
	uint64_t mixed, mixed_by; // how many frames were last seen mixed, and on what frame
	uint64_t reported;        // `played` never goes back
	bool is_closed;

	const struct command *start;  // the newest, until it ends
	const struct command *before; // the one that it follows, in case its call fails
	uint64_t voice;
	bool may_have_stopped;
};

struct pcm_layout stream_layout_of(const struct args *args) {
	return (struct pcm_layout){args_unsigned(args, KEY_format), args_unsigned(args, KEY_rate),
				   args_has(args, KEY_channels) ? args_unsigned(args, KEY_channels)
								: 1};
}

void stream_pack_shape(const struct stream *stream, struct pack *result) {
	pack_unsigned(result, "rate", stream->layout.rate);
	pack_unsigned(result, "channels", stream->layout.channels);
	pack_unsigned(result, "frames", frame_ring_stored(stream->ring));
	pack_nil(result, "loop_start");
	pack_nil(result, "loop_end");
}

static uint64_t queued(const struct stream *stream) {
	uint64_t consumed = frame_ring_consumed(stream->ring);
	return frame_ring_stored(stream->ring) - MAX(consumed, stream->flushed_to);
}

static void release_sound(struct command *command) {
	sound_release(command->subject);
}

static void fill_command(struct command *command, struct sound *sound, bool flush) {
	static const struct command_hooks hooks = {release_sound};
	struct stream *stream = sound->stream;
	command->hooks = &hooks;
	command->subject = sound_hold(sound);
	command->mix.stream = (struct mix_stream){stream->ring, frame_ring_stored(stream->ring),
						  flush, stream->is_closed};
}

bool stream_make_way(struct call *call, struct sound *sound, uint64_t voice) {
	struct stream *stream = sound->stream;
	if (!stream->start || stream->voice == voice) {
		return true;
	}
	if (!stream->may_have_stopped) {
		return fault_set(&call->fault, FAULT_BUSY,
				 "sound: voice %" PRIu64 " plays the stream \"%s\"; stop it first",
				 stream->voice, sound->name);
	}
	// The stop may have been meant for other slots, and two voices must never share a feed.
	struct command *stop = call_command(call, MIX_VOICE_STOP);
	if (stop) {
		stop->mix.voice_change.target = TARGET_VOICE;
		stop->mix.voice_change.voice = stream->voice;
	}
	return stop;
}

void stream_supply(struct sound *sound, struct command *start) {
	struct stream *stream = sound->stream;
	start->mix.voice_play.stream = stream->ring;
	if (!stream->start || stream->start->accepted) {
		stream->before = stream->start;
	}
	stream->start = start;
	stream->voice = start->mix.voice_play.voice;
	stream->may_have_stopped = false;
}

static void remove_name(struct sound *sound) {
	if (!list_empty(&sound->stream->link)) {
		names_remove(sound->stream->client, NAME_OF_SOUND, &sound->item);
	}
}

void stream_voice_ended(struct sound *sound, const struct command *start) {
	struct stream *stream = sound->stream;
	stream->before = stream->before == start ? NULL : stream->before;
	if (stream->start != start) {
		return;
	}
	// A start that failed before it landed has made no earlier voice give way.
	stream->start = !start->accepted || start->mix.ending == MIX_FAILED ? stream->before : NULL;
	stream->before = NULL;
	if (stream->start) {
		stream->voice = stream->start->mix.voice_play.voice;
	} else if (stream->is_closed && start->accepted) {
		remove_name(sound);
	}
}

void stream_note_stop(struct client *client, uint64_t voice) {
	list_for_each(link, &client->streams) {
		struct stream *stream = CONTAINER_OF(link, struct stream, link);
		stream->may_have_stopped |= voice == 0 || voice == stream->voice;
	}
}

void stream_lose_name(struct sound *sound) {
	struct stream *stream = sound->stream;
	list_remove(&stream->link);
	if (stream->start && !stream->is_closed && !stream->client->has_left) {
		stream->is_closed = true;
		struct command *command =
			command_create_or_die(sound->server, stream->client, MIX_STREAM);
		fill_command(command, sound, false);
		command_send(command);
	}
}

void stream_destroy(struct stream *stream) {
	if (stream) {
		frame_ring_destroy(stream->ring);
		free(stream);
	}
}

static bool has_room_for(struct call *call, const char *name) {
	struct named *old = names_find(call->client, NAME_OF_SOUND, name);
	unsigned count = old && sound_of(old)->stream ? 0 : 1;
	list_for_each(link, &call->client->streams) {
		count++;
	}
	return count <= STREAMS_MAX ||
	       fault_set(&call->fault, FAULT_LIMIT, "%s: a client may have %d streams at most",
			 name, STREAMS_MAX);
}

static bool make_stream(struct call *call, struct sound *sound) {
	struct stream *stream = sound->stream = calloc(1, sizeof(*stream));
	if (!stream) {
		return fault_no_memory(&call->fault);
	}
	stream->client = call->client;
	stream->layout = stream_layout_of(call->args);
	struct channel_map channels = channel_map_default(stream->layout.channels);
	size_t frames = (size_t)RING_SECONDS * stream->layout.rate;
	size_t size = frame_ring_size(channels.count, frames);
	if (!banks_reserve(call->server, size, &call->fault)) {
		return false;
	}
	sound->reserved = size;
	sound->state = SOUND_READY;
	stream->ring = frame_ring_create(stream->layout.rate, &channels, frames);
	return stream->ring || fault_no_memory(&call->fault);
}

static bool handle_open(struct call *call) {
	struct name name = args_name(call->args, KEY_sound);
	struct sound *sound = NULL;
	if (!has_room_for(call, name.text) ||
	    !(sound = sound_create(call->server, name.text, &call->fault)) ||
	    !make_stream(call, sound) || !call_keep(call, &sound->item.creating_call) ||
	    !names_put(call->client, NAME_OF_SOUND, &sound->item, &call->fault)) {
		sound_release(sound);
		return false;
	}
	list_append(&call->client->streams, &sound->stream->link);
	return true;
}

static struct sound *named_stream(struct call *call) {
	struct name name = args_name(call->args, KEY_sound);
	struct named *item = names_find(call->client, NAME_OF_SOUND, name.text);
	if (!item) {
		fault_set(&call->fault, FAULT_NOT_FOUND, "sound: this client has no stream \"%s\"",
			  name.text);
	} else if (!sound_of(item)->stream) {
		fault_set(&call->fault, FAULT_BAD_ARGUMENT,
			  "sound: \"%s\" is a loaded sound; expected one from stream.open",
			  name.text);
	} else {
		return sound_of(item);
	}
	return NULL;
}

static void answer_progress(struct call *call, struct stream *stream) {
	uint64_t played = frame_ring_heard(stream->ring);
	uint64_t now = mixer_frame(call->server->mixer);
	if (played != stream->mixed) {
		stream->mixed = played;
		stream->mixed_by = now;
	}
	// The newest frames are still on their way to the speakers, unless the stream has stalled.
	uint64_t idle = stream->start ? now - stream->mixed_by : UINT64_MAX;
	uint64_t unheard = server_unheard_frames(call->server);
	unheard = (unheard - MIN(unheard, idle)) * stream->layout.rate / call->server->rate;
	stream->reported = MAX(stream->reported, played - MIN(played, unheard));
	pack_unsigned(call_result(call), "queued", queued(stream));
	pack_unsigned(call_result(call), "played", stream->reported);
}

static bool check_write(struct call *call, const struct sound *sound, size_t size,
			size_t frame_size) {
	const struct stream *stream = sound->stream;
	size_t frames = size / frame_size;
	if (stream->is_closed) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "sound: the stream \"%s\" is closed", sound->name);
	}
	if (size % frame_size != 0) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "data: expected whole frames of %zu bytes, and got %zu bytes",
				 frame_size, size);
	}
	if (queued(stream) + frames > (uint64_t)QUEUED_SECONDS_MAX * stream->layout.rate) {
		return fault_set(&call->fault, FAULT_LIMIT,
				 "data: a stream may have %d s queued at most; \"%s\" has %" PRIu64
				 " frames, and these are %zu more",
				 QUEUED_SECONDS_MAX, sound->name, queued(stream), frames);
	}
	return frames <= frame_ring_space(stream->ring) ||
	       fault_set(&call->fault, FAULT_BUSY, "the mixer has yet to drop what was flushed");
}

static void store(struct stream *stream, struct span data, size_t frame_size) {
	float samples[CONVERT_FRAMES * CHANNELS_MAX];
	while (data.size > 0) {
		size_t frames = MIN(data.size / frame_size, CONVERT_FRAMES);
		pcm_to_float(stream->layout.format, data.bytes, frames * stream->layout.channels,
			     samples);
		frame_ring_store(stream->ring, samples, frames);
		data = (struct span){data.bytes + frames * frame_size,
				     data.size - frames * frame_size};
	}
}

static bool handle_write(struct call *call) {
	struct sound *sound = named_stream(call);
	if (!sound) {
		return false;
	}
	struct stream *stream = sound->stream;
	struct span data = call->args->values[KEY_data].span;
	size_t frame_size = pcm_sample_size(stream->layout.format) * stream->layout.channels;
	struct command *command = NULL;
	if (!check_write(call, sound, data.size, frame_size) ||
	    !(command = call_command(call, MIX_STREAM))) {
		return false;
	}
	store(stream, data, frame_size);
	fill_command(command, sound, false);
	answer_progress(call, stream);
	return true;
}

static bool handle_status(struct call *call) {
	struct sound *sound = named_stream(call);
	if (sound) {
		answer_progress(call, sound->stream);
	}
	return sound;
}

static bool handle_flush(struct call *call) {
	struct sound *sound = named_stream(call);
	struct command *command = sound ? call_command(call, MIX_STREAM) : NULL;
	if (command) {
		sound->stream->flushed_to = frame_ring_stored(sound->stream->ring);
		fill_command(command, sound, true);
		answer_progress(call, sound->stream);
	}
	return command;
}

static bool handle_close(struct call *call) {
	struct sound *sound = named_stream(call);
	struct command *command = sound ? call_command(call, MIX_STREAM) : NULL;
	if (!command) {
		return false;
	}
	struct stream *stream = sound->stream;
	stream->is_closed = true;
	fill_command(command, sound, false);
	answer_progress(call, stream);
	if (!stream->start && queued(stream) == 0) {
		remove_name(sound);
	}
	return true;
}

const struct handler stream_handlers[] = {
	{"stream.open", handle_open},     {"stream.write", handle_write},
	{"stream.status", handle_status}, {"stream.flush", handle_flush},
	{"stream.close", handle_close},   {0},
};
