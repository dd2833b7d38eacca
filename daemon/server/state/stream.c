#include "server/state/stream.h"

#include <inttypes.h>
#include <sys/param.h>

#include "mixer/playback/frame_ring.h"
#include "server/state/banks.h"

#define QUEUED_SECONDS_MAX 2
// Flushed frames hold their room until the mixer has passed them.
#define RING_SECONDS (2 * QUEUED_SECONDS_MAX)
#define CONVERT_FRAMES 512

uint64_t stream_queued(const struct stream *stream) {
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
	// The stop may have been meant for other slots, and two voices must never share a ring.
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
	if (!stream->start || stream->start->is_accepted) {
		stream->before = stream->start;
	}
	stream->start = start;
	stream->voice = start->mix.voice_play.voice;
	stream->may_have_stopped = false;
}

static void remove_name(struct sound *sound) {
	if (!list_empty(&sound->stream->link)) {
		names_remove(&sound->stream->client->names, NAME_OF_SOUND, &sound->item);
	}
}

void stream_voice_ended(struct sound *sound, const struct command *start) {
	struct stream *stream = sound->stream;
	stream->before = stream->before == start ? NULL : stream->before;
	if (stream->start != start) {
		return;
	}
	// A start that failed before it landed has made no earlier voice give way.
	stream->start =
		!start->is_accepted || start->mix.ending == MIX_FAILED ? stream->before : NULL;
	stream->before = NULL;
	if (stream->start) {
		stream->voice = stream->start->mix.voice_play.voice;
	} else if (stream->is_closed && start->is_accepted) {
		remove_name(sound);
	}
}

void stream_note_stop(struct client *client, uint64_t voice) {
	list_for_each(link, &client->streams) {
		struct stream *stream = CONTAINER_OF(link, struct stream, link);
		stream->may_have_stopped |= voice == 0 || voice == stream->voice;
	}
}

// Nothing more can be written to it, so its voice plays out and ends.
static void lose_name(struct named *item) {
	struct sound *sound = sound_of(item);
	struct stream *stream = sound->stream;
	list_remove(&stream->link);
	if (stream->start && !stream->is_closed && !stream->client->has_left) {
		stream->is_closed = true;
		struct command *command =
			command_create_or_die(sound->engine, stream->client, MIX_STREAM);
		fill_command(command, sound, false);
		command_send(command);
	}
	sound_release(sound);
}

static bool has_room_for(struct call *call, const char *name) {
	struct named *old = names_find(&call->client->names, NAME_OF_SOUND, name);
	unsigned count = old && sound_of(old)->stream ? 0 : 1;
	list_for_each(link, &call->client->streams) {
		count++;
	}
	return count <= STREAMS_MAX ||
	       fault_set(&call->fault, FAULT_LIMIT, "%s: a client may have %d streams at most",
			 name, STREAMS_MAX);
}

static bool allocate(struct call *call, struct sound *sound, struct pcm_layout layout) {
	struct channel_map channels = channel_map_default(layout.channels);
	size_t frames = (size_t)RING_SECONDS * layout.rate,
	       size = frame_ring_size(channels.count, frames);
	if (!banks_reserve(call->engine, size, &call->fault)) {
		return false;
	}
	sound->reserved = size;
	sound->state = SOUND_READY;
	sound->item.drop = lose_name;
	sound->ring = frame_ring_create(layout.rate, &channels, frames);
	sound->stream = sound->ring ? malloc(sizeof(*sound->stream)) : NULL;
	if (!sound->stream) {
		return fault_no_memory(&call->fault);
	}
	*sound->stream = (struct stream){call->client, .layout = layout, .ring = sound->ring};
	return true;
}

struct sound *stream_open(struct call *call, const char *name, struct pcm_layout layout) {
	struct sound *sound = NULL;
	if (!has_room_for(call, name) ||
	    !(sound = sound_create(call->engine, name, &call->fault)) ||
	    !allocate(call, sound, layout) ||
	    !names_put(&call->client->names, NAME_OF_SOUND, &sound->item, &call->fault)) {
		sound_release(sound);
		return NULL;
	}
	list_append(&call->client->streams, &sound->stream->link);
	return sound;
}

uint64_t stream_played(struct stream *stream) {
	const struct engine *engine = stream->client->engine;
	uint64_t played = frame_ring_heard(stream->ring);
	uint64_t now = mixer_frame(engine->out.mixer);
	if (played != stream->mixed) {
		stream->mixed = played;
		stream->mixed_by = now;
	}
	// The newest frames are still on their way to the speakers, unless the stream has stalled.
	uint64_t idle = stream->start ? now - stream->mixed_by : UINT64_MAX;
	uint64_t unheard = engine_unheard_frames(engine);
	unheard = (unheard - MIN(unheard, idle)) * stream->layout.rate / engine->rate;
	stream->reported = MAX(stream->reported, played - MIN(played, unheard));
	return stream->reported;
}

static bool check_write(struct call *call, const struct sound *sound, struct span data,
			size_t frame_size) {
	const struct stream *stream = sound->stream;
	size_t frames = data.size / frame_size;
	if (stream->is_closed) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "sound: the stream \"%s\" is closed", sound->name);
	}
	if (!sound_check_frames(data, frame_size, &call->fault)) {
		return false;
	}
	if (stream_queued(stream) + frames > (uint64_t)QUEUED_SECONDS_MAX * stream->layout.rate) {
		return fault_set(&call->fault, FAULT_LIMIT,
				 "data: a stream may have %d s queued at most; \"%s\" has %" PRIu64
				 " frames, and these are %zu more",
				 QUEUED_SECONDS_MAX, sound->name, stream_queued(stream), frames);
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

bool stream_write(struct call *call, struct sound *sound, struct span data) {
	struct stream *stream = sound->stream;
	size_t frame_size = pcm_sample_size(stream->layout.format) * stream->layout.channels;
	struct command *command =
		check_write(call, sound, data, frame_size) ? call_command(call, MIX_STREAM) : NULL;
	if (command) {
		store(stream, data, frame_size);
		fill_command(command, sound, false);
	}
	return command;
}

bool stream_flush(struct call *call, struct sound *sound) {
	struct command *command = call_command(call, MIX_STREAM);
	if (command) {
		sound->stream->flushed_to = frame_ring_stored(sound->ring);
		fill_command(command, sound, true);
	}
	return command;
}

bool stream_close(struct call *call, struct sound *sound) {
	struct command *command = call_command(call, MIX_STREAM);
	if (!command) {
		return false;
	}
	sound->stream->is_closed = true;
	fill_command(command, sound, false);
	if (!sound->stream->start && stream_queued(sound->stream) == 0) {
		remove_name(sound);
	}
	return true;
}
