// The status method.
#include <unistd.h>

#include "server/methods/handlers.h"
#include "server/methods/music_events.h"
#include "server/methods/output.h"
#include "server/methods/query.h"
#include "server/methods/record.h"
#include "server/methods/route.h"
#include "server/methods/settings.h"
#include "server/methods/voice.h"
#include "server/rpc/event.h"
#include "server/state/banks.h"
#include "server/state/bus.h"

static void pack_voice(struct pack *pack, const struct voice_report *report) {
	const struct mix_voice_play *play = &report->start->voice_play;
	pack_map(pack, NULL);
	if (report->slot == MIX_VIRTUAL) {
		pack_nil(pack, "slot");
	} else {
		pack_integer(pack, "slot", report->slot);
	}
	pack_unsigned(pack, "client", command_of(report->start)->client->id);
	pack_boolean(pack, "private", client_is_private(command_of(report->start)->client));
	pack_unsigned(pack, "voice", play->voice);
	pack_text(pack, "sound", voice_sound_name(report->start));
	pack_text(pack, "state", voice_state_name(report->state));
	pack_number(pack, "position_ms", report->position_ms);
	pack_text(pack, "bus", bus_name(command_of(report->start)->client, play->bus));
	pack_unsigned(pack, "priority", play->priority);
	if (client_is_private(command_of(report->start)->client)) {
		pack_float(pack, "peak", report->peak);
	}
	params_pack(pack, &report->params, ALL_PARAMS);
	if (report->params.placement == PLACED_BY_POSITION) {
		pack_vector(pack, "heard_at", report->heard_at);
	}
	pack_end(pack);
}

// A client of the partition; NULL for a private one whose client has left.
static const struct client *member_of(struct engine *engine,
				      const struct partition_report *partition) {
	return partition->owner ? client_find_mix(engine, partition->owner)
				: engine->operator_client;
}

// The shared channels are always listed, and private ones only while they are in use.
static void pack_channels(struct pack *pack, struct engine *engine,
			  const struct partition_report *partition) {
	const struct client *member = member_of(engine, partition);
	for (unsigned channel = 0; member && channel < MIX_MUSIC_CHANNELS; channel++) {
		const struct music_report *report = &partition->music[channel];
		if (!partition->owner || report->state == PLAY_PLAYING ||
		    report->state == PLAY_PAUSED) {
			pack_map(pack, NULL);
			music_pack_status(pack, member, channel, report);
			pack_end(pack);
		}
	}
}

static void pack_reverbs(struct pack *pack, struct engine *engine,
			 const struct partition_report *partition) {
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		const struct reverb_report *report = &partition->reverbs[unit];
		const struct client *owner = client_find_mix(engine, report->owner);
		if (partition->owner && !(owner && report->params.preset)) {
			continue;
		}
		pack_map(pack, NULL);
		pack_unsigned(pack, "unit", unit);
		pack_text(pack, "preset", preset_choices[report->params.preset]);
		pack_float(pack, "gain", report->params.gain);
		event_pack_client(pack, owner ? owner->id : 0);
		pack_boolean(pack, "private", partition->owner);
		pack_end(pack);
	}
}

static void pack_sounds(struct pack *pack, struct engine *engine,
			const struct mix_snapshot *snapshot) {
	pack_list(pack, "voices");
	for (unsigned i = 0; i < snapshot->voice_count; i++) {
		pack_voice(pack, &snapshot->voices[i]);
	}
	pack_end(pack);
	pack_list(pack, "music");
	for (unsigned i = 0; i < snapshot->partition_count; i++) {
		pack_channels(pack, engine, &snapshot->partitions[i]);
	}
	pack_end(pack);
	pack_list(pack, "reverb");
	for (unsigned i = 0; i < snapshot->partition_count; i++) {
		pack_reverbs(pack, engine, &snapshot->partitions[i]);
	}
	pack_end(pack);
}

static void pack_buses(struct pack *pack, const struct client *client) {
	pack_list(pack, "buses");
	for (enum bus bus = 0; bus < client->bus_count; bus++) {
		if (bus >= BUS_COUNT || client->state.buses[bus].named) {
			pack_map(pack, NULL);
			pack_text(pack, "bus", bus_name(client, bus));
			pack_text(pack, "parent",
				  bus == BUS_MASTER ? NULL
						    : bus_name(client, bus_parent(client, bus)));
			params_pack(pack, &client->state.buses[bus], ALL_PARAMS);
			pack_end(pack);
		}
	}
	pack_end(pack);
}

static void count_one(struct named *sound, void *count) {
	*(size_t *)count += sound->count;
}

static void count_bank(struct named *bank, void *count) {
	*(size_t *)count += bank_count(banks_files(bank));
}

static size_t count_sounds(const struct client *client) {
	size_t count = 0;
	names_each(&client->names, NAME_OF_SOUND, count_one, &count);
	names_each(&client->names, NAME_OF_BANK, count_bank, &count);
	return count;
}

static void pack_clients(struct pack *pack, struct engine *engine) {
	pack_list(pack, "clients");
	list_for_each(link, &engine->clients) {
		const struct client *client = CONTAINER_OF(link, struct client, link);
		pack_map(pack, NULL);
		pack_unsigned(pack, "id", client->id);
		pack_text(pack, "name", client->name.text);
		pack_integer(pack, "pid", client->pid);
		pack_buses(pack, client);
		pack_unsigned(pack, "sounds", count_sounds(client));
		pack_boolean(pack, "private", client_is_private(client));
		pack_unsigned(pack, "slots", client->partition->slots);
		pack_text(pack, "layout",
			  client->has_headphones ? layout_name(LAYOUT_HEADPHONES) : NULL);
		pack_end(pack);
	}
	pack_end(pack);
}

static void pack_stats(struct pack *pack, struct engine *engine,
		       const struct mix_snapshot *snapshot) {
	struct output_status output = output_status(engine->out.output);
	pack_map(pack, "stats");
	pack_unsigned(pack, "xruns", output.xruns);
	pack_unsigned(pack, "underruns", snapshot->underruns);
	pack_unsigned(pack, "late", snapshot->late);
	pack_unsigned(pack, "stolen", snapshot->stolen);
	pack_unsigned(pack, "dropped", snapshot->dropped);
	output_pack_limiter(engine, &snapshot->outputs[MAIN_OUTPUT], pack);
	pack_number(pack, "load", output.load);
	pack_number(pack, "peak_load", output.peak_load);
	pack_unsigned(pack, "sound_bytes", engine->budget.used);
	pack_unsigned(pack, "sound_bytes_limit", engine->budget.limit);
	pack_end(pack);
}

static void pack_files(struct engine *engine, struct pack *pack) {
	const struct settings *settings = engine->settings;
	const char *instruments = settings_text(settings, SETTING_INSTRUMENTS),
		   *hrtf = hrtf_store_path(settings);
	// Only the system's own file is looked for: one that is set may be on a slow disk.
	bool has_hrtf = !engine->hrtfs.fault.code &&
			(settings_text(settings, SETTING_HRTF) || access(hrtf, R_OK) == 0);
	settings_pack_files(settings, pack);
	pack_text(pack, "instruments", instruments ? instruments : music_default_instruments());
	const char *opl_bank = settings_text(settings, SETTING_OPL_BANK);
	pack_text(pack, "opl_bank", opl_bank ? opl_bank : music_default_opl_bank());
	for (size_t i = 0; music_module_name(i); i++) {
		pack_text(pack, music_module_name(i), music_module_path(i));
	}
	pack_text(pack, "hrtf", has_hrtf ? hrtf : NULL);
}

static void answer(struct call *call, const struct mix_snapshot *snapshot, unsigned unused) {
	(void)unused;
	struct engine *engine = call->engine;
	struct pack *result = call_result(call);
	pack_unsigned(result, "frame", output_clock(engine->out.output).frame);
	pack_text(result, "version", FFSND_VERSION);
	pack_integer(result, "pid", getpid());
	pack_unsigned(result, "slots", engine->shared.slots);
	pack_map(result, "output");
	output_pack_status(engine, result);
	pack_end(result);
	route_pack_status(engine, snapshot, result);
	record_pack_status(engine, result);
	pack_sounds(result, engine, snapshot);
	pack_clients(result, engine);
	pack_stats(result, engine, snapshot);
	settings_pack_status(engine, result);
	pack_map(result, "files");
	pack_files(engine, result);
	pack_text(result, "trace", engine->recording_to);
	pack_end(result);
}

static bool handle_status(struct call *call) {
	return query_send(call, QUERY_EVERY_VOICE, answer, 0);
}

const struct handler status_handlers[] = {
	{"status", handle_status},
	{0},
};
