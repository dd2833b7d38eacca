// status.
#include <unistd.h>

#include "server/methods/music.h"
#include "server/methods/query.h"
#include "server/methods/voice.h"
#include "server/state/setting_changes.h"
#include "server/trace/trace.h"

static void pack_voice(struct pack *pack, const struct voice_report *report) {
	const struct mix_voice_play *play = &report->start->voice_play;
	pack_map(pack, NULL);
	pack_unsigned(pack, "slot", report->slot);
	pack_unsigned(pack, "client", command_of(report->start)->client->id);
	pack_unsigned(pack, "voice", play->voice);
	pack_text(pack, "sound", voice_sound_name(report->start));
	pack_text(pack, "state", voice_state_name(report->state));
	pack_number(pack, "position_ms", report->position_ms);
	pack_text(pack, "bus", bus_choices[play->bus]);
	pack_unsigned(pack, "priority", play->priority);
	params_pack(pack, &report->params, ALL_PARAMS);
	if (report->params.placement == PLACED_BY_POSITION) {
		pack_vector(pack, "heard_at", report->heard_at);
	}
	pack_end(pack);
}

static void pack_reverb(struct pack *pack, struct server *server, unsigned unit,
			const struct reverb_report *report) {
	const struct client *owner = client_find_mix(server, report->owner);
	pack_map(pack, NULL);
	pack_unsigned(pack, "unit", unit);
	pack_text(pack, "preset", preset_choices[report->params.preset]);
	pack_float(pack, "gain", report->params.gain);
	client_pack_id(pack, owner ? owner->id : 0);
	pack_end(pack);
}

static void pack_sounds(struct pack *pack, struct server *server,
			const struct mix_snapshot *snapshot) {
	pack_list(pack, "voices");
	for (unsigned i = 0; i < snapshot->voice_count; i++) {
		pack_voice(pack, &snapshot->voices[i]);
	}
	pack_end(pack);
	pack_list(pack, "music");
	for (unsigned channel = 0; channel < MIX_MUSIC_CHANNELS; channel++) {
		pack_map(pack, NULL);
		music_pack_status(pack, server, channel, &snapshot->music[channel]);
		pack_end(pack);
	}
	pack_end(pack);
	pack_list(pack, "reverb");
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		pack_reverb(pack, server, unit, &snapshot->reverbs[unit]);
	}
	pack_end(pack);
}

static void pack_clients(struct pack *pack, struct server *server) {
	pack_list(pack, "clients");
	list_for_each(link, &server->clients) {
		const struct client *client = CONTAINER_OF(link, struct client, link);
		pack_map(pack, NULL);
		pack_unsigned(pack, "id", client->id);
		pack_text(pack, "name", client->name.text);
		pack_integer(pack, "pid", client->pid);
		pack_unsigned(pack, "sounds", client->names.names);
		pack_end(pack);
	}
	pack_end(pack);
}

static void pack_stats(struct pack *pack, struct server *server,
		       const struct mix_snapshot *snapshot) {
	struct output_status output = output_status(server->output);
	pack_map(pack, "stats");
	pack_unsigned(pack, "xruns", output.xruns);
	pack_unsigned(pack, "underruns", snapshot->underruns);
	pack_unsigned(pack, "late", snapshot->late);
	pack_unsigned(pack, "stolen", snapshot->stolen);
	pack_unsigned(pack, "dropped", snapshot->dropped);
	pack_number(pack, "load", output.load);
	pack_number(pack, "peak_load", output.peak_load);
	pack_unsigned(pack, "sound_bytes", server->budget.used);
	pack_unsigned(pack, "sound_bytes_limit", server->budget.limit);
	pack_end(pack);
}

static void answer(struct call *call, const struct mix_snapshot *snapshot, unsigned unused) {
	(void)unused;
	struct server *server = call->server;
	struct pack *result = call_result(call);
	pack_unsigned(result, "frame", output_clock(server->output).frame);
	pack_text(result, "version", FFSND_VERSION);
	pack_integer(result, "pid", getpid());
	pack_unsigned(result, "slots", server->slots);
	pack_map(result, "output");
	speaker_plan_pack(server, result);
	pack_end(result);
	pack_sounds(result, server, snapshot);
	pack_clients(result, server);
	pack_stats(result, server, snapshot);
	setting_pack_status(server, result);
	pack_map(result, "files");
	setting_pack_files(server, result);
	pack_text(result, "trace", trace_path(server));
	pack_end(result);
}

static bool handle_status(struct call *call) {
	return query_send(call, QUERY_EVERY_VOICE, answer, 0);
}

const struct handler status_handlers[] = {
	{"status", handle_status},
	{0},
};
