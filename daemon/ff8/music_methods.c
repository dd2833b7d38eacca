// The ff8.music_* methods and ff8.concert.
#include "ff8/methods.h"
#include "server/methods/music_events.h"
#include "server/state/channels.h"

#define CONCERT_CHANNEL 0

static bool set_level(struct call *call, int channel, unsigned volume, uint64_t ramp_frames) {
	struct command *command = call_command(call, MIX_MUSIC_SET);
	if (command) {
		command->mix.ramp_frames = ramp_frames;
		command->mix.music_change = (struct mix_music_change){
			.channel = channel,
			.stem = MIX_ANY,
			.params = {.named = VOICE_LEVEL, .level = (float)volume},
		};
	}
	return command;
}

// Moves one channel's volume or both, and keeps it for the songs that start there later.
static bool set_volume(struct call *call, int channel) {
	unsigned volume = args_unsigned(call->args, KEY_volume);
	if (!set_level(call, channel, volume, ff8_ramp_frames(call, FF8_MUSIC_STEP_MS))) {
		return false;
	}
	for (int i = 0; i < MIX_MUSIC_CHANNELS; i++) {
		if (channel == MIX_ANY || channel == i) {
			call->client->state.ff8.volumes[i] = volume;
		}
	}
	return true;
}

bool ff8_music_volume(struct call *call) {
	const struct args *args = call->args;
	int channel = args_has(args, KEY_channel) ? (int)args_number(args, KEY_channel) : MIX_ANY;
	if (args_has(args, KEY_from) &&
	    !set_level(call, channel, args_unsigned(args, KEY_from), 0)) {
		return false;
	}
	return set_volume(call, channel);
}

// A recording repeats for ever, and a segment as its header says.
static void add_stem(struct music_request *request, const struct ff8_game *game,
		     const struct ff8_song *song) {
	request->paths[request->path_count++] = song->path;
	request->loop |= song->streamed;
	if (!song->streamed) {
		request->loop_as_written = true;
		request->instruments = game->instruments;
		request->prelude = game->prelude;
	}
}

static void undo_volume(const struct track *track) {
	unsigned *volume = &track->client->state.ff8.volumes[track->channel];
	if (track->song.is_set && *volume == track->song.volume) {
		*volume = track->song.volume_before;
	}
}

static bool start_song(struct call *call, unsigned id, struct track_start *start) {
	static const struct track_hooks hooks = {music_tell_warning, music_tell_notice,
						 music_tell_ending, undo_volume};
	static const struct creating_call none; // its files are named by path
	start->hooks = &hooks;
	start->creating_call = &none;
	unsigned *volume = &call->client->state.ff8.volumes[start->channel];
	struct mix_command *mix = track_start(call, start);
	if (!mix) {
		return false;
	}
	struct track *track = track_of(mix);
	track->song.is_set = true;
	track->song.id = id;
	track->song.volume_before = *volume;
	if (args_has(call->args, KEY_volume)) {
		*volume = args_unsigned(call->args, KEY_volume);
	}
	track->song.volume = *volume;

	mix->ramp_frames = ff8_ramp_frames(call, FF8_MUSIC_STEP_MS);
	mix->music_play.curve = ff8_is_ambient(id) ? CURVE_EFFECT : CURVE_SONG;
	mix->music_play.params.named |= VOICE_LEVEL;
	mix->music_play.params.level = (float)*volume;
	return true;
}

static bool is_playing(const struct client *client, unsigned id, unsigned channel) {
	const struct track *track = channel_last_started(client, channel);
	return track && track->song.is_set && track->song.id == id &&
	       track->tag > client->state.ff8.opened;
}

static bool read_song_id(struct call *call, unsigned *id) {
	if (args_has(call->args, KEY_song)) {
		*id = args_unsigned(call->args, KEY_song);
		return true;
	}
	struct span akao = call->args->values[KEY_akao].span;
	return ff8_akao_song(akao.bytes, akao.size, id, &call->fault);
}

// Leaves the song playing if it is already on the channel `current`. Else it starts there, or with
// `cross` on the other.
static bool play_song(struct call *call, unsigned current, bool cross) {
	const struct ff8_game *game = ff8_game_of(call);
	unsigned id = 0;
	const struct ff8_song *song =
		game && read_song_id(call, &id) ? ff8_game_song(game, id, &call->fault) : NULL;
	if (!song) {
		return false;
	}
	bool plays_on = call_choose(call, CHOICE_OTHER, is_playing(call->client, id, current)) != 0;
	unsigned channel = cross && !plays_on ? !current : current;

	struct pack *result = call_result(call);
	pack_unsigned(result, "song", id);
	pack_text(result, "kind", song->streamed ? "stream" : "segment");
	pack_text(result, "path", song->path);
	pack_unsigned(result, "channel", channel);
	if (plays_on) {
		return !args_has(call->args, KEY_volume) || set_volume(call, (int)channel);
	}
	struct music_request request = {
		.loop_points = {LOOP_UNSET, LOOP_UNSET},
		.offset_ms = args_number(call->args, KEY_offset_ms),
	};
	add_stem(&request, game, song);
	struct track_start start = {
		.request = &request,
		.channel = channel,
		.crossfade = cross,
		.resume = args_boolean(call->args, KEY_resume),
	};
	return start_song(call, id, &start);
}

bool ff8_music_play(struct call *call) {
	return play_song(call, args_unsigned(call->args, KEY_channel), false);
}

bool ff8_music_cross(struct call *call) {
	return play_song(call, !channel_for_crossfade(call), true);
}

bool ff8_concert(struct call *call) {
	const struct ff8_game *game = ff8_game_of(call);
	uint32_t mask = args_unsigned(call->args, KEY_mask);
	unsigned parts = ff8_concert_parts(mask);
	if (!game) {
		return false;
	}
	if (!parts) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "mask: 0x%x chooses no part; a part needs all of its bits", mask);
	}
	struct music_request request = {.loop_points = {LOOP_UNSET, LOOP_UNSET}};
	struct pack *result = call_result(call);
	pack_list(result, "parts");
	for (unsigned part = 0; part < FF8_CONCERT_PARTS; part++) {
		if (parts >> part & 1) {
			const struct ff8_song *song = ff8_game_part(game, part, &call->fault);
			if (!song) {
				return false;
			}
			add_stem(&request, game, song);
			pack_text(result, NULL, (char[]){(char)('a' + part), '\0'});
		}
	}
	pack_end(result);
	pack_unsigned(result, "channel", CONCERT_CHANNEL);
	struct track_start start = {.request = &request, .channel = CONCERT_CHANNEL};
	return start_song(call, FF8_CONCERT, &start);
}
