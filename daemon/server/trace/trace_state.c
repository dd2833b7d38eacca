#include "server/trace/trace_state.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "formats/instruments/hd.h"
#include "protocol/trace_format.h"
#include "server/state/banks.h"
#include "server/state/bus.h"
#include "server/state/client_moves.h"
#include "server/state/group.h"
#include "server/state/sound.h"
#include "server/state/sound_settings.h"
#include "server/state/track.h"
#include "server/state/writable.h"

#define AS_MASK(name, bit, ...) | (bit)
#define MUSIC_MASK (0 MUSIC_PARAMS(AS_MASK) MUSIC_START_PARAMS(AS_MASK))
#define WRITE_FRAMES_MAX 65536

struct writer {
	struct trace_file *file;
	const struct client *client;
	bool under_way;                    // the calls start a sound that is already playing
	const struct deviation *deviation; // of a voice whose name has settings, or NULL
	unsigned place;                    // of a voice with `virtual`, or 0; see TRACE_SLOT_BIAS
};

// In the order in which a play makes them.
static void pack_choices(struct pack *pack, const struct writer *writer) {
	pack_list(pack, "values");
	if (writer->deviation) {
		pack_unsigned(pack, NULL, 0); // the only variant
		pack_unsigned(pack, NULL,
			      (uint64_t)((1.0 + writer->deviation->gain) * FACTOR_UNIT));
		pack_unsigned(pack, NULL,
			      (uint64_t)((1.0 + writer->deviation->pitch) * FACTOR_UNIT));
	}
	if (writer->place) {
		pack_unsigned(pack, NULL, writer->place);
	}
	pack_end(pack);
}

// `id` is that of the voice or the track that the call starts, or 0.
static struct pack *write_head(const struct writer *writer, const char *method, uint64_t id) {
	struct pack *pack = trace_file_pack(writer->file);
	pack_map(pack, NULL);
	pack_unsigned(pack, "client", writer->client->id);
	pack_text(pack, "method", method);
	if (writer->under_way) {
		pack_boolean(pack, "under_way", true);
	}
	if (id) {
		pack_list(pack, strcmp(method, "music.play") == 0 ? "tracks" : "voices");
		pack_unsigned(pack, NULL, id);
		pack_end(pack);
	}
	if (id && (writer->deviation || writer->place)) {
		pack_choices(pack, writer);
	}
	pack_end(pack);
	return pack;
}

// Gives the open map of the call's parameters.
static struct pack *begin(const struct writer *writer, const char *method) {
	struct pack *pack = write_head(writer, method, 0);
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

void trace_state_pack_volume(struct pack *pack, const struct engine *engine, const char *client,
			     enum bus bus) {
	pack_text(pack, "bus", bus_choices[bus]);
	pack_float(pack, "gain", settings_volume(engine->settings, client, bus));
	if (client) {
		pack_text(pack, "client", client);
	}
}

void trace_state_pack_hello(struct pack *pack, const struct client *client) {
	pack_text(pack, "name", client->name.text);
	if (client_is_private(client)) {
		pack_boolean(pack, "private", true);
		pack_unsigned(pack, "voices", client->partition->slots);
	}
	if (client->has_headphones) {
		pack_text(pack, "layout", layout_name(LAYOUT_HEADPHONES));
	}
}

// This thread may not look into the bank, so its name has to tell whether it has a second file.
static void note_instruments(struct trace_file *file, const char *path) {
	const char *extension = path ? strrchr(path, '.') : NULL;
	char *samples = extension && !strcasecmp(extension, ".hd") ? hd_samples_path(path) : NULL;
	trace_file_note(file, path);
	trace_file_note(file, samples);
	free(samples);
}

void trace_state_note_files(struct trace_file *file, const struct mix_command *start) {
	if (start->op == MIX_VOICE_PLAY) {
		trace_file_note(file, ((const struct sound *)command_of(start)->subject)->path);
		return;
	}
	const struct track *track = track_of(start);
	const struct music_request *request = &track->request;
	for (unsigned i = 0; i < request->path_count; i++) {
		trace_file_note(file, request->paths[i]);
	}
	if (track_player(track) && player_has_sequence(track_player(track))) {
		trace_file_note(file, request->prelude);
		note_instruments(file, music_request_bank(request));
	}
}

static void write_output(const struct writer *writer, const struct engine *engine) {
	struct pack *pack = begin(writer, TRACE_OUTPUT);
	trace_state_pack_output(pack, &engine->out.setup);
	pack_end(pack);
	const char *client = NULL; // everyone's come first
	do {
		for (enum bus bus = 0; bus < BUS_COUNT; bus++) {
			if (settings_volume(engine->settings, client, bus) != 1) {
				trace_state_pack_volume(begin(writer, TRACE_VOLUME), engine, client,
							bus);
				pack_end(pack);
			}
		}
	} while ((client = settings_next_owner(engine->settings, SCOPE_CLIENT, client)));
}

static void write_creating_call(struct named *item, void *context) {
	const struct writer *writer = context;
	write_head(writer, item->creating_call.method, 0);
	trace_file_append(writer->file, &item->creating_call.params);
}

static void write_frames(const struct writer *writer, const struct sound *sound, uint64_t first,
			 size_t count) {
	const struct writable *writable = sound->writable;
	struct pack *pack = begin(writer, writable->is_queue ? "queue.append" : "sound.write");
	size_t size = count * writable->pages.frame_size;
	uint8_t *bytes = malloc(size + 1);
	pack_text(pack, "sound", sound->name);
	if (!writable->is_queue) {
		pack_unsigned(pack, "first_frame", first);
	}
	if (bytes) {
		writable_read(writable, first, count, bytes);
		pack_bytes(pack, "data", (struct span){bytes, size});
	}
	pack->failed |= !bytes;
	pack_end(pack);
	free(bytes);
}

static void write_writable(const struct writer *writer, const struct sound *sound) {
	const struct writable *writable = sound->writable;
	uint64_t frame = writable->pages.first, end = writable->pages.end;
	struct pack *pack = begin(writer, writable->is_queue ? "queue.open" : "sound.create");
	pack_text(pack, "sound", sound->name);
	pack_text(pack, "format", format_choices[writable->layout.format]);
	pack_unsigned(pack, "rate", writable->layout.rate);
	pack_unsigned(pack, "channels", writable->layout.channels);
	pack_unsigned(pack, writable->is_queue ? "first_frame" : "frames",
		      writable->is_queue ? frame : end);
	pack_end(pack);
	list_for_each(link, &writable->buffers) {
		uint64_t count = CONTAINER_OF(link, struct queued_buffer, link)->frames;
		write_frames(writer, sound, frame, count);
		frame += count;
	}
	for (; frame < end; frame += WRITE_FRAMES_MAX) {
		write_frames(writer, sound, frame, MIN(end - frame, WRITE_FRAMES_MAX));
	}
}

static void write_sound(struct named *item, void *writer) {
	if (sound_of(item)->writable) {
		write_writable(writer, sound_of(item));
	} else {
		write_creating_call(item, writer);
	}
}

// Gives the open list of variants.
static struct pack *begin_settings(const struct writer *writer, const char *name,
				   unsigned max_voices, double min_gap_ms) {
	struct pack *pack = begin(writer, "sound.set");
	pack_text(pack, "sound", name);
	pack_unsigned(pack, "max_voices", max_voices);
	pack_number(pack, "min_gap_ms", min_gap_ms);
	pack_list(pack, "variants");
	return pack;
}

// Sounds that have been unloaded since would have the call refused. The spreads are left out
// because each play has its factors among its `values`.
static void write_settings(struct named *item, void *context) {
	const struct writer *writer = context;
	const struct sound_settings *settings = sound_settings_of(item);
	bool is_playable = banks_has_sound(writer->client, item->name);
	for (unsigned i = 0; i < settings->variant_count; i++) {
		is_playable |= banks_has_sound(writer->client, settings->variants[i].text);
	}
	if (!is_playable) {
		return;
	}
	struct pack *pack =
		begin_settings(writer, item->name, settings->max_voices, settings->min_gap_ms);
	for (unsigned i = 0; i < settings->variant_count; i++) {
		if (banks_has_sound(writer->client, settings->variants[i].text)) {
			pack_text(pack, NULL, settings->variants[i].text);
		}
	}
	pack_end(pack);
	pack_end(pack);
}

static void write_group(struct named *item, void *writer) {
	static const char *const steals[] = {"oldest", "quietest", "none"};
	const struct group *group = CONTAINER_OF(item, struct group, item);
	struct pack *pack = begin(writer, "group.set");
	pack_text(pack, "group", item->name);
	pack_unsigned(pack, "first", group->first);
	pack_unsigned(pack, "last", group->last);
	pack_text(pack, "steal", steals[group->steal]);
	pack_end(pack);
}

// Parents come before their children.
static void write_buses(const struct writer *writer) {
	const struct client *client = writer->client;
	const struct client_state *state = &client->state;
	struct pack *pack = trace_file_pack(writer->file);
	for (enum bus bus = 0; bus < client->bus_count; bus++) {
		if (bus >= BUS_COUNT) {
			pack_text(begin(writer, "bus.create"), "bus", bus_name(client, bus));
			pack_text(pack, "parent", bus_name(client, bus_parent(client, bus)));
			pack_end(pack);
		}
		if (state->buses[bus].named) {
			pack_text(begin(writer, "bus.set"), "bus", bus_name(client, bus));
			params_pack(pack, &state->buses[bus], state->buses[bus].named);
			pack_end(pack);
		}
	}
	for (unsigned i = 0; i < state->duck_count; i++) {
		pack_text(begin(writer, "bus.duck"), "bus", bus_name(client, state->ducks[i].bus));
		pack_text(pack, "under", bus_name(client, state->ducks[i].under));
		params_pack(pack, &state->ducks[i].params, ALL_PARAMS);
		pack_end(pack);
	}
}

static void write_ff8(const struct writer *writer) {
	const struct client_ff8 *ff8 = &writer->client->state.ff8;
	struct pack *pack = begin(writer, "ff8.sfx_master");
	pack_unsigned(pack, "volume", ff8->master);
	pack_end(pack);
	for (unsigned channel = 0; channel < MIX_MUSIC_CHANNELS; channel++) {
		pack_unsigned(begin(writer, "ff8.music_volume"), "channel", channel);
		pack_unsigned(pack, "volume", ff8->volumes[channel]);
		pack_end(pack);
	}
}

static void write_client(struct trace_file *file, struct client *client) {
	struct writer *writer = &(struct writer){file, client};
	struct pack *pack = begin(writer, "hello");
	trace_state_pack_hello(pack, client);
	pack_end(pack);
	names_each(&client->names, NAME_OF_BANK, write_creating_call, writer);
	names_each(&client->names, NAME_OF_SOUND, write_sound, writer);
	names_each(&client->names, NAME_OF_SOUND_SETTINGS, write_settings, writer);
	names_each(&client->names, NAME_OF_GROUP, write_group, writer);
	if (client->ff8_game) {
		write_ff8(writer);
	}
	const struct listener_params *listener = client_listener(client);
	if (listener->named) {
		params_pack(begin(writer, "listener.set"), listener, listener->named);
		pack_end(pack);
	}
	write_buses(writer);
}

void trace_state_write_clients(struct trace_file *file, struct engine *engine) {
	write_output(&(struct writer){file, engine->operator_client}, engine);
	list_for_each(link, &engine->clients) {
		write_client(file, CONTAINER_OF(link, struct client, link));
	}
}

static void write_reverb(const struct writer *writer, unsigned unit,
			 const struct reverb_params *params) {
	struct pack *pack = begin(writer, "reverb.set");
	pack_unsigned(pack, "unit", unit);
	params_pack(pack, params, params->named);
	pack_end(pack);
}

struct group_search {
	const struct mix_voice_play *play;
	const char *name;
};

static void match_group(struct named *item, void *context) {
	const struct group *group = CONTAINER_OF(item, struct group, item);
	struct group_search *search = context;
	if (group->first == search->play->first && group->last == search->play->last) {
		search->name = group->name.text;
	}
}

// A voice with `virtual` keeps the slots that it may come back to, wherever it is now.
static void pack_slots(struct pack *pack, const struct client *client,
		       const struct voice_report *report) {
	const struct mix_voice_play *play = &report->start->voice_play;
	struct group_search search = {play};
	if (!play->is_virtual) {
		pack_integer(pack, "slot", report->slot);
		return;
	}
	pack_boolean(pack, "virtual", true);
	if (play->slot != MIX_ANY) {
		pack_integer(pack, "slot", play->slot);
	} else if (play->grouped) {
		names_each(&client->names, NAME_OF_GROUP, match_group, &search);
	}
	if (search.name) {
		pack_text(pack, "group", search.name);
	}
}

static void write_play(const struct writer *writer, const struct voice_report *report,
		       const char *sound) {
	const struct mix_voice_play *play = &report->start->voice_play;
	struct voice_params params = report->params;
	struct writer placed = *writer;
	placed.place = play->is_virtual ? MAX(report->slot, MIX_ANY) + TRACE_SLOT_BIAS : 0;
	struct pack *pack = write_head(&placed, "voice.play", play->voice);
	pack_map(pack, NULL);
	pack_text(pack, "sound", sound);
	if (play->voice < FIRST_OWN_VOICE) {
		pack_unsigned(pack, "voice", play->voice);
	}
	pack_slots(pack, writer->client, report);
	pack_unsigned(pack, "priority", play->priority);
	pack_text(pack, "bus", bus_name(writer->client, play->bus));
	pack_number(pack, "offset_ms", report->position_ms);
	if (report->passes_left) {
		pack_unsigned(pack, "loop_count", report->passes_left);
	}
	// With `loop`, an offset past the loop's end would fold back into the loop.
	params.loop &= report->passes_left != 1;
	params_pack(pack, &params, ALL_PARAMS);
	pack_end(pack);
}

// A voice is played under the name that it counts for, with its own sound as the only variant.
static void write_varied_play(struct writer *writer, const struct voice_report *report,
			      const char *sound) {
	const struct mix_voice_play *play = &report->start->voice_play;
	const struct sound_settings *own = sound_settings_of_play(play);
	const char *name = own ? own->item.name : sound;
	struct sound_settings *current = sound_settings_find(writer->client, name);
	if (own || current) {
		struct pack *pack = begin_settings(writer, name, 0, 0);
		pack_text(pack, NULL, sound);
		pack_end(pack);
		pack_end(pack);
		writer->deviation = &play->deviation;
	}
	write_play(writer, report, name);
	if (current) {
		write_settings(&current->item, writer);
	} else if (own) {
		struct pack *pack = begin_settings(writer, name, 0, 0);
		pack_end(pack);
		pack_end(pack);
	}
}

// A sound that has been replaced or unloaded under its voice gets its name back for the play.
static void write_voice(struct writer *writer, const struct voice_report *report) {
	struct sound *sound = command_of(report->start)->subject;
	struct named *current = names_find(&writer->client->names, NAME_OF_SOUND, sound->name);
	bool has_lost_name =
		current != &sound->item && (sound->item.creating_call.method || sound->writable);
	trace_state_note_files(writer->file, report->start);
	if (has_lost_name) {
		write_sound(&sound->item, writer);
	}
	write_varied_play(writer, report, sound->name);
	if (has_lost_name && current) {
		write_sound(current, writer);
	}
}

static void write_music(const struct writer *writer, const struct music_report *report) {
	const struct track *track = track_of(report->start);
	const struct music_request *request = &track->request;
	trace_state_note_files(writer->file, report->start);
	struct pack *pack = write_head(writer, "music.play", track->id);
	pack_map(pack, NULL);
	if (track->id < FIRST_OWN_VOICE) {
		pack_unsigned(pack, "track", track->id);
	}
	if (request->loop_count) {
		pack_unsigned(pack, "loop_count",
			      report->passes_left ? report->passes_left : request->loop_count);
	}
	if (request->bytes) {
		pack_bytes(pack, "data", (struct span){request->bytes, request->size});
	} else {
		pack_list(pack, "stems");
		for (unsigned i = 0; i < request->path_count; i++) {
			pack_text(pack, NULL, request->paths[i]);
		}
		pack_end(pack);
	}
	pack_unsigned(pack, "channel", track->channel);
	pack_unsigned(pack, "sequence", request->sequence);
	if (request->synth != SYNTH_BY_INSTRUMENTS) {
		pack_text(pack, "synth", synth_choices[request->synth - 1]);
	}
	if (*request->port.name) {
		pack_text(pack, "port", request->port.name);
	}
	pack_text(pack, "instruments", request->instruments);
	pack_boolean(pack, "mt32", request->mt32);
	pack_boolean(pack, "loop", request->loop || request->loop_as_written);
	if (request->loop_points.start != LOOP_UNSET) {
		pack_integer(pack, "loop_start", request->loop_points.start);
	}
	if (request->loop_points.end != LOOP_UNSET) {
		pack_integer(pack, "loop_end", request->loop_points.end);
	}
	if (request->bpm > 0) {
		pack_number(pack, "bpm", request->bpm);
		pack_unsigned(pack, "beats_per_bar", request->beats_per_bar);
	}
	pack_text(pack, "bus", bus_name(writer->client, report->start->music_play.bus));
	pack_number(pack, "offset_ms", report->position_ms);
	params_pack(pack, &report->params, MUSIC_MASK);
	pack_end(pack);
	for (unsigned stem = 0; stem < MIX_STEMS; stem++) {
		if (report->params.stems[stem] != 1) {
			pack_unsigned(begin(writer, "music.set"), "channel", track->channel);
			pack_unsigned(pack, "stem", stem);
			pack_float(pack, "gain", report->params.stems[stem]);
			pack_end(pack);
		}
	}
}

static void write_reverbs(struct trace_file *file, struct engine *engine,
			  const struct reverb_report *reverbs) {
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		const struct client *owner = client_find_mix(engine, reverbs[unit].owner);
		if (owner) {
			write_reverb(&(struct writer){file, owner}, unit, &reverbs[unit].params);
		}
	}
}

static void write_channels(struct trace_file *file, const struct music_report *channels) {
	for (const struct music_report *music = channels; music < channels + MIX_MUSIC_CHANNELS;
	     music++) {
		if (music->start && music->state != PLAY_WAITING) {
			write_music(&(struct writer){file, command_of(music->start)->client, true},
				    music);
		}
	}
}

static int by_age(const void *left, const void *right) {
	const struct voice_report *a = left, *b = right;
	return a->born != b->born ? (a->born > b->born) - (a->born < b->born)
				  : (a->rank > b->rank) - (a->rank < b->rank);
}

// From the oldest, so that the same ones give way in the replay.
static void write_voices(struct trace_file *file, const struct mix_snapshot *snapshot) {
	size_t size = snapshot->voice_count * sizeof(*snapshot->voices);
	struct voice_report *voices = malloc(size + 1);
	if (!voices) {
		trace_file_pack(file)->failed = true;
		return;
	}
	qsort(memcpy(voices, snapshot->voices, size), snapshot->voice_count, sizeof(*voices),
	      by_age);
	for (const struct voice_report *voice = voices; voice < voices + snapshot->voice_count;
	     voice++) {
		write_voice(&(struct writer){file, command_of(voice->start)->client, true}, voice);
	}
	free(voices);
}

void trace_state_write_sounds(struct trace_file *file, struct engine *engine,
			      const struct mix_snapshot *snapshot) {
	for (unsigned i = 0; i < snapshot->partition_count; i++) {
		write_reverbs(file, engine, snapshot->partitions[i].reverbs);
	}
	write_voices(file, snapshot);
	for (unsigned i = 0; i < snapshot->partition_count; i++) {
		write_channels(file, snapshot->partitions[i].music);
	}
}
