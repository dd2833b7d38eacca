// A trace's starting state, written as the calls that would bring a fresh daemon to it.
#include "ff8/methods.h"
#include "protocol/trace_format.h"
#include "server/methods/voice.h"
#include "server/state/banks.h"
#include "server/state/group.h"
#include "server/state/track.h"
#include "server/trace/trace.h"

static struct pack *write_head(const struct client *client, const char *method) {
	struct pack *pack = trace_file_pack(client->server->trace->file);
	pack_map(pack, NULL);
	pack_unsigned(pack, "client", client->id);
	pack_text(pack, "method", method);
	pack_end(pack);
	return pack;
}

// Gives the open map of its parameters.
static struct pack *begin(const struct client *client, const char *method) {
	struct pack *pack = write_head(client, method);
	pack_map(pack, NULL);
	return pack;
}

static void pack_by_speaker(struct pack *pack, const char *key, const float *values) {
	pack_map(pack, key);
	for (enum speaker speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		pack_float(pack, speaker_name(speaker), values[speaker]);
	}
	pack_end(pack);
}

void trace_state_pack_output(struct pack *pack, const struct speaker_setup *setup) {
	pack_text(pack, "device_layout", layout_name(layout_for_speakers(setup->device)));
	pack_text(pack, "layout", layout_name(setup->layout));
	pack_boolean(pack, "upmix", setup->upmix);
	pack_float(pack, "crossover_hz", setup->crossover_hz);
	pack_by_speaker(pack, "trim_db", setup->trim_db);
	pack_by_speaker(pack, "delay_ms", setup->delay_ms);
	pack_list(pack, "disabled");
	for (enum speaker speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		if (setup->disabled & SPEAKER_BIT(speaker)) {
			pack_text(pack, NULL, speaker_name(speaker));
		}
	}
	pack_end(pack);
}

static void write_output(struct server *server) {
	struct pack *pack = begin(server->operator_client, TRACE_OUTPUT);
	trace_state_pack_output(pack, &server->plan.setup);
	pack_end(pack);
	for (enum bus bus = 0; bus < BUS_COUNT; bus++) {
		if (server->volumes[bus] != 1) {
			begin(server->operator_client, TRACE_VOLUME);
			pack_text(pack, "bus", bus_choices[bus]);
			pack_float(pack, "gain", server->volumes[bus]);
			pack_end(pack);
		}
	}
}

static void write_creating_call(struct named *item, void *client) {
	write_head(client, item->creating_call.method);
	trace_file_append(((struct client *)client)->server->trace->file,
			  &item->creating_call.params);
}

static void write_group(struct named *item, void *client) {
	static const char *const steals[] = {"oldest", "quietest", "none"};
	const struct group *group = CONTAINER_OF(item, struct group, item);
	struct pack *pack = begin(client, "group.set");
	pack_text(pack, "group", item->name);
	pack_unsigned(pack, "first", group->first);
	pack_unsigned(pack, "last", group->last);
	pack_text(pack, "steal", steals[group->steal]);
	pack_end(pack);
}

static void write_listener(const struct client *client) {
	const struct listener_params *listener = &client->state.listener;
	if (!listener->named) {
		return;
	}
	struct pack *pack = begin(client, "listener.set");
	params_pack(pack, listener, listener->named);
	pack_end(pack);
}

static void write_bus(const struct client *client, enum bus bus) {
	const struct bus_params *params = &client->state.buses[bus];
	if (params->named) {
		struct pack *pack = begin(client, "bus.set");
		pack_text(pack, "bus", bus_choices[bus]);
		params_pack(pack, params, params->named);
		pack_end(pack);
	}
	for (enum bus under = 0; under < BUS_COUNT; under++) {
		const struct duck_params *duck = &client->state.ducks[bus][under];
		if (duck->named) {
			struct pack *pack = begin(client, "bus.duck");
			pack_text(pack, "bus", bus_choices[bus]);
			pack_text(pack, "under", bus_choices[under]);
			params_pack(pack, duck, duck->named);
			pack_end(pack);
		}
	}
}

static void write_ff8(const struct client *client) {
	const struct client_ff8 *ff8 = &client->state.ff8;
	const struct named *effects = names_find(client, NAME_OF_BANK, FF8_BANK);
	if (!client->ff8_game || !effects) {
		return;
	}
	struct pack *pack = begin(client, "ff8.sfx_master");
	pack_unsigned(pack, "volume", ff8->master);
	pack_end(pack);
	for (unsigned channel = 0; channel < MIX_MUSIC_CHANNELS; channel++) {
		begin(client, "ff8.music_volume");
		pack_unsigned(pack, "channel", channel);
		pack_unsigned(pack, "volume", ff8->volumes[channel]);
		pack_end(pack);
	}
	// Only plays move the turn of the channels that mask 0 takes.
	for (unsigned turn = 0; turn < ff8->turn && bank_count(banks_files(effects)) > 0; turn++) {
		begin(client, "ff8.sfx_play");
		pack_unsigned(pack, "id", strtoul(bank_name(banks_files(effects), 0), NULL, 10));
		pack_unsigned(pack, "volume", 0);
		pack_end(pack);
		begin(client, "ff8.sfx_stop");
		pack_boolean(pack, "all", true);
		pack_end(pack);
	}
}

static void write_client(struct client *client) {
	struct pack *pack = begin(client, "hello");
	pack_text(pack, "name", client->name.text);
	if (client->state.music.last_tag) {
		pack_unsigned(pack, "channel", client->state.music.last_channel);
	}
	pack_end(pack);
	client->traced_in = client->server->trace->serial;
	names_each(client, NAME_OF_BANK, write_creating_call, client);
	names_each(client, NAME_OF_SOUND, write_creating_call, client);
	names_each(client, NAME_OF_GROUP, write_group, client);
	write_ff8(client);
	write_listener(client);
	for (enum bus bus = 0; bus < BUS_COUNT; bus++) {
		write_bus(client, bus);
	}
}

void trace_state_write_clients(struct server *server) {
	write_output(server);
	list_for_each(link, &server->clients) {
		write_client(CONTAINER_OF(link, struct client, link));
	}
}

static void write_reverb(struct server *server, unsigned unit, const struct reverb_report *report) {
	const struct client *owner = client_find_mix(server, report->owner);
	if (!owner) {
		return;
	}
	const struct reverb_params *params = &report->params;
	struct pack *pack = begin(owner, "reverb.set");
	pack_unsigned(pack, "unit", unit);
	params_pack(pack, params, params->decay_ms > 0 ? ALL_PARAMS : ~(uint64_t)REVERB_DECAY);
	pack_end(pack);
}

static void write_voice(const struct voice_report *report) {
	const struct mix_voice_play *play = &report->start->voice_play;
	const struct command *command = command_of(report->start);
	const struct sound *sound = command->subject;
	struct pack *pack = trace_file_pack(command->server->trace->file);
	trace_note_file(command->server, sound->path);
	pack_map(pack, NULL);
	pack_unsigned(pack, "client", command->client->id);
	pack_text(pack, "method", "voice.play");
	pack_boolean(pack, "under_way", true);
	pack_list(pack, "voices");
	pack_unsigned(pack, NULL, play->voice);
	pack_end(pack);
	pack_end(pack);

	pack_map(pack, NULL);
	pack_text(pack, "sound", sound->name);
	if (play->voice < FIRST_OWN_VOICE) {
		pack_unsigned(pack, "voice", play->voice);
	}
	pack_unsigned(pack, "slot", report->slot);
	pack_unsigned(pack, "priority", play->priority);
	pack_text(pack, "bus", bus_choices[play->bus]);
	pack_number(pack, "offset_ms", report->position_ms);
	params_pack(pack, &report->params, ALL_PARAMS);
	pack_end(pack);
}

static void write_music(unsigned channel, const struct music_report *report) {
	const struct track *track = track_of(report->start);
	const struct music_request *request = &track->request;
	struct pack *pack = trace_file_pack(track->server->trace->file);
	track_note_files(track);
	pack_map(pack, NULL);
	pack_unsigned(pack, "client", track->client->id);
	pack_text(pack, "method", "music.play");
	pack_boolean(pack, "under_way", true);
	pack_end(pack);

	pack_map(pack, NULL);
	if (request->bytes) {
		pack_bytes(pack, "data", (struct span){request->bytes, request->size});
	} else {
		pack_list(pack, "stems");
		for (unsigned i = 0; i < request->path_count; i++) {
			pack_text(pack, NULL, request->paths[i]);
		}
		pack_end(pack);
	}
	pack_unsigned(pack, "channel", channel);
	pack_unsigned(pack, "sequence", request->sequence);
	pack_text(pack, "instruments", request->instruments);
	pack_boolean(pack, "mt32", request->mt32);
	pack_boolean(pack, "loop", request->loop || request->loop_as_written);
	pack_text(pack, "bus", bus_choices[report->start->music_play.bus]);
	pack_number(pack, "offset_ms", report->position_ms);
	pack_float(pack, "gain", report->params.gain);
	pack_float(pack, "pitch", report->params.pitch);
	pack_boolean(pack, "paused", report->params.paused);
	pack_float(pack, "reverb", report->params.reverb);
	pack_unsigned(pack, "reverb_unit", report->params.reverb_unit);
	pack_end(pack);
}

void trace_state_write_sounds(struct server *server, const struct mix_snapshot *snapshot) {
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		write_reverb(server, unit, &snapshot->reverbs[unit]);
	}
	for (unsigned i = 0; i < snapshot->voice_count; i++) {
		write_voice(&snapshot->voices[i]);
	}
	for (unsigned channel = 0; channel < MIX_MUSIC_CHANNELS; channel++) {
		const struct music_report *report = &snapshot->music[channel];
		if (report->start && report->state != PLAY_WAITING) {
			write_music(channel, report);
		}
	}
}
