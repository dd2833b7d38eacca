// The music.* methods.
#include "server/methods/music.h"

#include <sys/param.h>

#include "server/methods/handlers.h"
#include "server/methods/music_events.h"
#include "server/methods/query.h"
#include "server/state/bus.h"
#include "server/state/channels.h"
#include "server/state/job.h"
#include "server/state/preload.h"

struct inspection {
	struct job job;
	struct call *call;
	struct creating_call creating_call;
	struct music_request request;
	struct music_info info;
};

void music_source_free(struct music_request *request, struct creating_call *kept) {
	for (unsigned i = 0; i < request->path_count; i++) {
		free((char *)request->paths[i]);
	}
	free((char *)request->instruments);
	creating_call_release(kept);
}

bool music_source_read(struct call *call, struct music_request *request,
		       struct creating_call *kept) {
	const struct args *args = call->args;
	char *path = NULL, *instruments = NULL;
	bool copied = call_keep(call, kept) &&
		      args_copy_path(args, KEY_path, &path, &call->fault) &&
		      args_copy_path(args, KEY_instruments, &instruments, &call->fault);
	*request = (struct music_request){
		.paths = {path},
		.path_count = path != NULL,
		.synth = args_has(args, KEY_synth) ? args_unsigned(args, KEY_synth) + 1
						   : SYNTH_BY_INSTRUMENTS,
		.instruments = instruments,
		.loop_points = call_loop_points(call),
	};
	if (copied && args_has(args, KEY_data)) {
		request->bytes = call_kept(call, kept, args->values[KEY_data].span);
		request->size = args->values[KEY_data].span.size;
	} else if (args_has(args, KEY_stems)) {
		struct arg_list stems = args->values[KEY_stems].list;
		for (uint32_t left = stems.count; left > 0; left--) {
			path = arg_list_copy_path(&stems);
			request->paths[request->path_count++] = path;
			copied = copied && (path || fault_no_memory(&call->fault));
		}
	}
	return copied;
}

void music_source_add_instruments(const struct call *call, struct music_request *request) {
	const char *font = track_operator_bank(call->engine, request->synth);
	if (!request->instruments && font) {
		request->instruments = strdup(font);
	}
}

// What is wrong with the port itself is told only for a sequence, which is all that needs one.
static bool read_port(struct call *call, struct music_request *request) {
	struct port_request *port = &request->port;
	const char *operators = settings_text(call->engine->settings, SETTING_MIDI_PORT);
	if (args_has(call->args, KEY_port)) {
		if (request->synth != SYNTH_BY_INSTRUMENTS && request->synth != SYNTH_PORT) {
			return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
					 "port: only for synth port, not %s",
					 synth_choices[request->synth - 1]);
		}
		request->synth = SYNTH_PORT;
		output_name_copy(port->name, args_name(call->args, KEY_port).text);
	} else if (request->synth == SYNTH_PORT && operators) {
		output_name_copy(port->name, operators);
	}
	struct output *output = call->engine->out.output;
	port->is_missing = *port->name && output_lacks_midi(output, port->name);
	return !*port->name || port->is_missing ||
	       output_open_midi(output, port->name, &port->out) || fault_no_memory(&call->fault);
}

static unsigned channel_of(struct call *call) {
	return args_has(call->args, KEY_channel)
		       ? args_unsigned(call->args, KEY_channel)
		       : call_choose(call, CHOICE_OTHER, call->client->state.music.last_channel) !=
				 0;
}

static bool start_music(struct call *call, unsigned channel, bool crossfade) {
	static const struct track_hooks hooks = {music_tell_warning, music_tell_notice,
						 music_tell_ending};
	const struct args *args = call->args;
	enum bus bus = 0;
	if (!bus_read(call, KEY_bus, &bus)) {
		return false;
	}
	struct music_request request;
	struct creating_call kept = {0};
	struct mix_command *mix = NULL;
	if (music_source_read(call, &request, &kept) && read_port(call, &request)) {
		request.sequence = args_unsigned(args, KEY_sequence);
		request.mt32 = args_boolean(args, KEY_mt32);
		request.loop = args_boolean(args, KEY_loop);
		request.loop_count = args_unsigned(args, KEY_loop_count);
		request.offset_ms = args_number(args, KEY_offset_ms);
		request.bpm = args_number(args, KEY_bpm);
		request.beats_per_bar = args_unsigned(args, KEY_beats_per_bar);
		mix = track_start(call, &(struct track_start){
						.request = &request,
						.creating_call = &kept,
						.hooks = &hooks,
						.id = args_unsigned(args, KEY_track),
						.channel = channel,
						.crossfade = crossfade,
						.resume = args_boolean(args, KEY_resume),
						.on = call_cue(call),
					});
	}
	music_source_free(&request, &kept);
	if (!mix) {
		return false;
	}
	struct voice_params *params = &mix->music_play.params;
	mix->ramp_frames = call_frames(call, KEY_fade_ms);
	mix->music_play.bus = bus;
	params_read(params, args);
	params->named |= VOICE_LOOP;
	params->loop = request.loop;
	pack_unsigned(call_result(call), "channel", channel);
	pack_unsigned(call_result(call), "track", mix->music_play.id);
	return true;
}

static bool handle_play(struct call *call) {
	return start_music(call, channel_of(call), false);
}

static bool handle_crossfade(struct call *call) {
	return start_music(call, channel_for_crossfade(call), true);
}

static bool check_stem(struct call *call, const struct mix_music_change *set) {
	unsigned count = 0;
	list_for_each(link, &call->engine->tracks) {
		const struct track *track = track_in_list(link);
		if (channel_reaches(track, call->client, set, UINT64_MAX)) {
			count = MAX(count, MAX(track->request.path_count, 1));
		}
	}
	return count == 0 || args_unsigned(call->args, KEY_stem) < count ||
	       fault_set(&call->fault, FAULT_BAD_ARGUMENT,
			 "stem: expected 0 to %u, the stems that are playing", count - 1);
}

// A later seek opens the track afresh, and must loop as it now does.
static void note_loop(struct command *command, const struct mix_notice *notice) {
	(void)notice;
	const struct mix_music_change *change = &command->mix.music_change;
	list_for_each(link, &command->engine->tracks) {
		struct track *track = track_in_list(link);
		if (channel_reaches(track, command->client, change, command->mix.tag)) {
			track->request.loop = change->params.loop;
			track->request.loop_as_written = false;
		}
	}
}

static void follow_loop(struct call *call, struct command *command) {
	static const struct command_hooks hooks = {.noticed = note_loop};
	command->hooks = &hooks;
	command->mix.tag = engine_serial(call->engine);
	command->mix.announce = true;
	// A seek may come before the mixer's notice. A call in a batch may yet be refused.
	bool is_alone = call->method->flags & METHOD_BATCH;
	if (is_alone && call->at <= mixer_frame(call->engine->out.mixer)) {
		note_loop(command, NULL);
	}
}

static bool handle_set(struct call *call) {
	const struct args *args = call->args;
	struct command *command = call_command(call, MIX_MUSIC_SET);
	if (!command) {
		return false;
	}
	struct mix_music_change *change = &command->mix.music_change;
	command->mix.on = call_cue(call);
	command->mix.ramp_frames = call_frames(call, KEY_ramp_ms);
	change->id = args_unsigned(args, KEY_track);
	change->channel = change->id ? MIX_ANY : (int)channel_of(call);
	if (!check_stem(call, change)) {
		return false;
	}
	change->stem = args_has(args, KEY_stem) ? (int)args_unsigned(args, KEY_stem) : MIX_ANY;
	params_read(&change->params, args);
	if (args_has(args, KEY_loop)) {
		follow_loop(call, command);
	}
	return true;
}

static bool handle_seek(struct call *call) {
	const struct args *args = call->args;
	uint32_t id = args_unsigned(args, KEY_track);
	struct track *track = channel_target(call, id ? 0 : channel_of(call), id);
	if (!track) {
		return true;
	}
	return args_has(args, KEY_branch)
		       ? track_branch(call, track, args_unsigned(args, KEY_branch), id)
		       : track_seek(call, track, args_number(args, KEY_position_ms));
}

static bool handle_stop(struct call *call) {
	struct command *command = call_command(call, MIX_MUSIC_STOP);
	if (!command) {
		return false;
	}
	int stopped = args_has(call->args, KEY_channel) ? (int)channel_of(call) : MIX_ANY;
	command->mix.on = call_cue(call);
	command->mix.ramp_frames = call_frames(call, KEY_fade_ms);
	uint32_t id = args_unsigned(call->args, KEY_track);
	command->mix.music_change =
		(struct mix_music_change){.channel = stopped, .stem = MIX_ANY, .id = id};
	for (int channel = 0; channel < MIX_MUSIC_CHANNELS; channel++) {
		const struct track *last = channel_last_started(call->client, (unsigned)channel);
		if (id ? last && last->id == id : stopped == MIX_ANY || stopped == channel) {
			call->client->state.music.tags[channel] = 0;
		}
	}
	return true;
}

static bool handle_resume_set(struct call *call) {
	resume_point_set(&call->client->resume_points,
			 (uint64_t)args_number(call->args, KEY_resume_key),
			 args_number(call->args, KEY_position_ms));
	return true;
}

static void answer_status(struct call *call, const struct mix_snapshot *snapshot, unsigned detail) {
	unsigned channel = detail % MIX_MUSIC_CHANNELS;
	struct music_report report = snapshot->partitions->music[channel];
	// A game that polls for the end of a track that is still opening must not see the last
	// one's.
	if (detail >= MIX_MUSIC_CHANNELS && report.state == PLAY_DONE) {
		report = (struct music_report){.state = PLAY_WAITING, .params = voice_defaults};
	}
	music_pack_status(call_result(call), call->client, channel, &report);
}

static void answer_track_status(struct call *call, const struct mix_snapshot *snapshot,
				unsigned id) {
	struct music_report report = {.state = PLAY_STOPPED, .params = voice_defaults};
	unsigned channel = call->client->state.music.last_channel;
	bool is_waiting = false;
	list_for_each(link, &call->engine->tracks) {
		const struct track *track = track_in_list(link);
		if (track->client == call->client && track->id == id && !track->has_failed) {
			channel = track->channel;
			is_waiting = !track->has_started;
		}
	}
	for (unsigned i = 0; i < MIX_MUSIC_CHANNELS; i++) {
		const struct music_report *found = &snapshot->partitions->music[i];
		if (found->id == id && found->owner == call->client->mix &&
		    (found->state != PLAY_DONE || (!is_waiting && report.state == PLAY_STOPPED))) {
			report = *found;
			channel = i;
		}
	}
	music_pack_status(call_result(call), call->client, channel, &report);
}

static bool handle_status(struct call *call) {
	if (args_has(call->args, KEY_track)) {
		return query_send(call, QUERY_NO_VOICE, answer_track_status,
				  args_unsigned(call->args, KEY_track));
	}
	unsigned channel = channel_of(call);
	bool is_pending = pending_has_start(call->client, MIX_MUSIC_PLAY, channel);
	return query_send(call, QUERY_NO_VOICE, answer_status,
			  channel + is_pending * MIX_MUSIC_CHANNELS);
}

static bool inspect_work(struct job *job, struct fault *fault) {
	struct inspection *inspection = CONTAINER_OF(job, struct inspection, job);
	return music_inspect(job->engine->music, &inspection->request, &inspection->info, fault);
}

static void pack_info(struct pack *pack, const struct music_info *info) {
	pack_text(pack, "format", info->format);
	if (warning_text(&info->warning)) {
		pack_text(pack, "warning", warning_text(&info->warning));
	}
	pack_map(pack, "tags");
	for (enum tag tag = 0; tag < TAG_COUNT; tag++) {
		if (*info->tags.text[tag]) {
			pack_text(pack, tag_name(tag), info->tags.text[tag]);
		}
	}
	pack_end(pack);
	pack_list(pack, "sequences");
	for (unsigned i = 0; i < info->sequence_count; i++) {
		const struct sequence_info *sequence = &info->sequences[i];
		pack_map(pack, NULL);
		pack_number(pack, "duration_ms", sequence->duration_ms);
		if (sequence->loop_end_ms > 0) {
			pack_number(pack, "loop_start_ms", sequence->loop_start_ms);
			pack_number(pack, "loop_end_ms", sequence->loop_end_ms);
		} else {
			pack_nil(pack, "loop_start_ms");
			pack_nil(pack, "loop_end_ms");
		}
		pack_unsigned(pack, "notes", sequence->notes);
		pack_end(pack);
	}
	pack_end(pack);
}

static void inspection_free(struct inspection *inspection) {
	music_source_free(&inspection->request, &inspection->creating_call);
	free(inspection);
}

static void inspect_done(struct job *job, const struct fault *fault) {
	struct inspection *inspection = CONTAINER_OF(job, struct inspection, job);
	if (!fault) {
		pack_info(call_result(inspection->call), &inspection->info);
	}
	call_resume(inspection->call, fault);
	inspection_free(inspection);
}

static bool handle_info(struct call *call) {
	struct inspection *inspection = calloc(1, sizeof(*inspection));
	if (!inspection) {
		return fault_no_memory(&call->fault);
	}
	struct music_request *request = &inspection->request;
	if (!music_source_read(call, request, &inspection->creating_call) ||
	    !read_port(call, request)) {
		inspection_free(inspection);
		return false;
	}
	music_source_add_instruments(call, request);
	inspection->job = (struct job){inspect_work, inspect_done};
	inspection->call = call;
	call_start_job(call, &inspection->job, JOB_OPEN, WAIT_FOR_RESULT);
	return true;
}

static bool handle_preload(struct call *call) {
	char *path = NULL;
	bool is_started =
		args_copy_path(call->args, KEY_instruments, &path, &call->fault) &&
		(preload_instruments(call->engine, call, path) || fault_no_memory(&call->fault));
	free(path);
	return is_started;
}

const struct handler music_handlers[] = {
	{"music.play", handle_play},       {"music.crossfade", handle_crossfade},
	{"music.set", handle_set},         {"music.seek", handle_seek},
	{"music.stop", handle_stop},       {"music.resume_set", handle_resume_set},
	{"music.status", handle_status},   {"music.info", handle_info},
	{"music.preload", handle_preload}, {0},
};
