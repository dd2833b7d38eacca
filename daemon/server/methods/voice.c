#include "server/methods/voice.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "protocol/trace_format.h"
#include "server/methods/handlers.h"
#include "server/methods/query.h"
#include "server/rpc/event.h"
#include "server/state/banks.h"
#include "server/state/bus.h"
#include "server/state/copy_pool.h"
#include "server/state/group.h"
#include "server/state/sound_settings.h"
#include "server/state/stream.h"
#include "server/state/waiters.h"
#include "server/state/writable.h"

#define PRIORITY_DEFAULT 128

static void on_ended(struct command *command) {
	struct sound *sound = command->subject;
	list_remove(&command->voice_link);
	if (command->is_accepted) {
		pack_unsigned(event_begin(command->engine, "voice.ended"), "voice",
			      command->mix.voice_play.voice);
		event_send_ending(command->engine, command->client, &command->mix);
	}
	if (sound->stream) {
		stream_voice_ended(sound, command);
	}
	sound_settings_release(sound_settings_of_play(&command->mix.voice_play));
	sound_release(sound);
}

static void on_notice(struct command *command, const struct mix_notice *notice) {
	if (notice->kind == NOTICE_STARVED) {
		struct pack *event = event_begin(command->engine, "stream.starved");
		pack_text(event, "sound", voice_sound_name(&command->mix));
		pack_unsigned(event, "frame", notice->frame);
		pack_unsigned(event, "client", command->client->id);
		event_send(command->engine, command->client, TOPIC_VOICES);
	} else if (notice->kind == NOTICE_CUE) {
		struct pack *event = event_begin(command->engine, "voice.marker");
		pack_unsigned(event, "voice", command->mix.voice_play.voice);
		pack_unsigned(event, "frame", notice->frame);
		pack_unsigned(event, "client", command->client->id);
		pack_number(event, "position_ms", notice->cue.position_ms);
		pack_text(event, "text", notice->cue.text);
		event_send(command->engine, command->client, TOPIC_VOICES);
	}
}

const char *voice_sound_name(struct mix_command *start) {
	const struct sound *sound = command_of(start)->subject;
	return sound->name;
}

static uint64_t choose_id(struct client_state *state) {
	uint32_t voice = state->next_voice;
	state->next_voice = voice == UINT32_MAX ? FIRST_OWN_VOICE : voice + 1;
	return voice;
}

static bool give_sample(struct call *call, struct command *start, void *sound) {
	(void)call;
	start->mix.voice_play.sample = ((struct sound *)sound)->sample;
	copy_pool_provide(sound, &start->mix.voice_play);
	return true;
}

struct mix_command *voice_start(struct call *call, const char *sound_name, uint64_t voice) {
	static const struct command_hooks hooks = {on_ended, on_notice};
	struct sound_settings *settings = sound_settings_find(call->client, sound_name);
	const char *name = settings ? sound_settings_pick(call, settings) : sound_name;
	struct sound *sound = banks_find_sound(call->client, name, &call->fault);
	if (!sound && settings && settings->variant_count) {
		fault_prefix(&call->fault, "a variant of \"%s\"", sound_name);
	}
	if (!sound || (sound->stream && !stream_make_way(call, sound, voice))) {
		return NULL;
	}
	voice = (uint64_t)call_choose(call, CHOICE_VOICE,
				      (double)(voice ? voice : choose_id(&call->client->state)));
	struct command *command = call_command(call, MIX_VOICE_PLAY);
	if (!command) {
		return NULL;
	}
	command->hooks = &hooks;
	command->subject = sound_hold(sound);
	command->mix.voice_play = (struct mix_voice_play){
		.voice = voice, .slot = MIX_ANY, .priority = PRIORITY_DEFAULT, .bus = BUS_SFX};
	if (settings) {
		sound_settings_apply(call, settings, &command->mix.voice_play);
	}
	list_append(client_voice_bucket(call->client, voice), &command->voice_link);

	stream_note_stop(call->client, voice);
	if (sound->stream) {
		stream_supply(sound, command);
	} else if (sound->state == SOUND_READY) {
		give_sample(call, command, sound);
	} else if (!waiters_add(&sound->waiters, call, WAIT_FOR_DATA, give_sample, command)) {
		return NULL;
	}
	if (request_of(call)->wants_answer) {
		pack_unsigned(call_result(call), "voice", voice);
	}
	return &command->mix;
}

static bool check_slot(struct call *call, const char *parameter, unsigned slot) {
	const struct client *client = call->client;
	return slot < client->partition->slots ||
	       fault_set(&call->fault, FAULT_BAD_ARGUMENT,
			 "%s: expected a slot from 0 to %u, not %u; %s gives more", parameter,
			 client->partition->slots - 1, slot,
			 client_is_private(client) ? "voices in hello" : "ffsndd --voices");
}

static const struct group *named_group(struct call *call) {
	struct name name = args_name(call->args, KEY_group);
	const struct group *group = group_find(call->client, name.text);
	if (!group) {
		fault_set(&call->fault, FAULT_NOT_FOUND,
			  "group: this client has no group \"%s\"; make it with group.set",
			  name.text);
	}
	return group;
}

static bool handle_play(struct call *call) {
	const struct args *args = call->args;
	const struct group *group = NULL;
	bool has_slot = args_has(args, KEY_slot);
	enum bus bus = 0;
	if (!bus_read(call, KEY_bus, &bus) ||
	    (has_slot && !check_slot(call, "slot", args_unsigned(args, KEY_slot))) ||
	    (args_has(args, KEY_group) && !(group = named_group(call)))) {
		return false;
	}
	struct mix_command *mix =
		voice_start(call, args_name(args, KEY_sound).text, args_unsigned(args, KEY_voice));
	if (!mix) {
		return false;
	}
	struct mix_voice_play *play = &mix->voice_play;
	mix->on = call_cue(call);
	mix->ramp_frames = call_frames(call, KEY_fade_ms);
	play->slot = has_slot ? (int)args_unsigned(args, KEY_slot) : MIX_ANY;
	if (group) {
		play->grouped = true;
		play->first = group->first;
		play->last = group->last;
		play->steal = group->steal;
	}
	play->priority = args_unsigned(args, KEY_priority);
	play->is_virtual = args_boolean(args, KEY_virtual);
	if (play->is_virtual) {
		unsigned place = (unsigned)call_choose(call, CHOICE_VALUE, 0);
		play->first_slot = (int)place - TRACE_SLOT_BIAS;
		play->has_first_slot =
			place && place < TRACE_SLOT_BIAS + call->client->partition->slots;
	}
	play->bus = bus;
	play->offset = (struct sound_offset){args_number(args, KEY_offset_ms),
					     (uint64_t)args_number(args, KEY_offset_frames)};
	play->loop_count = args_unsigned(args, KEY_loop_count);
	params_read(&play->params, args);
	copy_pool_provide(command_of(mix)->subject, play); // it may have turned out to loop
	return true;
}

static bool read_slots(struct call *call, struct slot_set *slots) {
	*slots = (struct slot_set){0};
	if (args_has(call->args, KEY_group)) {
		const struct group *group = named_group(call);
		for (unsigned slot = group ? group->first : 0; group && slot <= group->last;
		     slot++) {
			slot_set_add(slots, slot);
		}
		return group;
	}
	struct arg_list list = call->args->values[KEY_slots].list;
	for (uint32_t left = list.count; left > 0; left--) {
		unsigned slot = (unsigned)arg_list_number(&list);
		if (!check_slot(call, "slots", slot)) {
			return false;
		}
		slot_set_add(slots, slot);
	}
	return true;
}

static bool read_target(struct call *call, struct mix_voice_change *change) {
	const struct args *args = call->args;
	change->voice = 0;
	if (args_has(args, KEY_voice)) {
		change->target = TARGET_VOICE;
		change->voice = args_unsigned(args, KEY_voice);
		return true;
	}
	if (args_has(args, KEY_bus)) {
		change->target = TARGET_BUS;
		return bus_read(call, KEY_bus, &change->bus);
	}
	if (args_has(args, KEY_all)) {
		change->target = TARGET_ALL;
		return args_boolean(args, KEY_all) ||
		       fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "all: expected true, or voice, slots, group or bus in its place");
	}
	change->target = TARGET_SLOTS;
	return read_slots(call, &change->slots);
}

static bool handle_set(struct call *call) {
	struct command *command = call_command(call, MIX_VOICE_SET);
	if (!command) {
		return false;
	}
	command->mix.ramp_frames = call_frames(call, KEY_ramp_ms);
	params_read(&command->mix.voice_change.params, call->args);
	return read_target(call, &command->mix.voice_change);
}

static bool handle_stop(struct call *call) {
	struct command *command = call_command(call, MIX_VOICE_STOP);
	if (!command || !read_target(call, &command->mix.voice_change)) {
		return false;
	}
	command->mix.on = call_cue(call);
	command->mix.ramp_frames = call_frames(call, KEY_fade_ms);
	command->mix.voice_change.params.named = 0;
	stream_note_stop(call->client, command->mix.voice_change.voice);
	return true;
}

static bool check_seek(struct call *call, struct command *seek, void *loaded) {
	const struct sound *sound = loaded;
	if (sound->stream) {
		return fault_set(&call->fault, FAULT_UNSUPPORTED,
				 "voice: it plays the stream \"%s\", which has no place to seek to",
				 sound->name);
	}
	const struct audio_shape *shape = sample_shape(sound->sample);
	uint64_t frames = sound->writable ? sound->writable->pages.end : shape->frames;
	struct sound_offset offset = seek->mix.voice_change.offset;
	if (offset.frames > frames) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "frame: %" PRIu64 " is past the end of \"%s\", which has %" PRIu64
				 " frames",
				 offset.frames, sound->name, frames);
	}
	return round(offset.ms * shape->rate / 1000) <= (double)frames ||
	       fault_set(&call->fault, FAULT_BAD_ARGUMENT,
			 "position_ms: %g is past the end of \"%s\", which lasts %g ms", offset.ms,
			 sound->name, (double)frames * 1000 / shape->rate);
}

static bool handle_seek(struct call *call) {
	const struct args *args = call->args;
	struct command *seek = call_command(call, MIX_VOICE_SEEK);
	if (!seek) {
		return false;
	}
	seek->mix.voice_change = (struct mix_voice_change){
		.target = TARGET_VOICE,
		.voice = args_unsigned(args, KEY_voice),
		.offset = {args_number(args, KEY_position_ms),
			   (uint64_t)args_number(args, KEY_frame)},
	};
	const struct command *start = client_find_voice(call->client, seek->mix.voice_change.voice);
	struct sound *sound = start ? start->subject : NULL;
	if (call_choose(call, CHOICE_OTHER, sound != NULL) == 0 || !sound ||
	    sound->state == SOUND_FAILED) {
		return true;
	}
	return sound->state == SOUND_LOADING && !sound->stream
		       ? waiters_add(&sound->waiters, call, WAIT_FOR_DATA, check_seek, seek)
		       : check_seek(call, seek, sound);
}

const char *voice_state_name(enum play_state state) {
	static const char *const names[] = {
		[PLAY_STOPPED] = "ended", [PLAY_WAITING] = "waiting", [PLAY_PLAYING] = "playing",
		[PLAY_PAUSED] = "paused", [PLAY_VIRTUAL] = "virtual", [PLAY_DONE] = "ended",
	};
	return names[state];
}

static void answer_status(struct call *call, const struct mix_snapshot *snapshot,
			  unsigned is_pending) {
	const struct voice_report *report = snapshot->voice_count ? snapshot->voices : NULL;
	enum play_state otherwise = is_pending ? PLAY_WAITING : PLAY_STOPPED;
	pack_text(call_result(call), "state", voice_state_name(report ? report->state : otherwise));
	pack_number(call_result(call), "position_ms", report ? report->position_ms : 0);
	// If this answer is late, more may have been heard than had been mixed for the report.
	int64_t heard = MIN((int64_t)(mixer_frame(call->engine->out.mixer) -
				      engine_unheard_frames(call->engine)),
			    (int64_t)snapshot->frame);
	pack_unsigned(call_result(call), "frame",
		      report ? (uint64_t)shared_whole_frame(
				       shared_position_at(&report->motion, heard).position)
			     : 0);
}

static bool handle_status(struct call *call) {
	uint64_t voice = args_unsigned(call->args, KEY_voice);
	return query_send(call, voice, answer_status,
			  pending_has_start(call->client, MIX_VOICE_PLAY, voice));
}

static bool read_range(struct call *call, struct group *group, bool is_new) {
	const struct args *args = call->args;
	if (is_new && !(args_has(args, KEY_first) && args_has(args, KEY_last))) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT, "%s: a new group needs it",
				 args_has(args, KEY_first) ? "last" : "first");
	}
	group->first = args_has(args, KEY_first) ? args_unsigned(args, KEY_first) : group->first;
	group->last = args_has(args, KEY_last) ? args_unsigned(args, KEY_last) : group->last;
	group->steal = args_has(args, KEY_steal) ? args_unsigned(args, KEY_steal) : group->steal;
	return check_slot(call, "first", group->first) && check_slot(call, "last", group->last) &&
	       (group->first <= group->last ||
		fault_set(&call->fault, FAULT_BAD_ARGUMENT,
			  "last: expected a slot no lower than first, which is %u", group->first));
}

static bool handle_group_set(struct call *call) {
	struct name name = args_name(call->args, KEY_group);
	const struct group *old = group_find(call->client, name.text);
	struct group wanted = old ? *old : (struct group){.name = name};
	// The reservation is nobody's command, so the mark makes a client that floods it wait its
	// turn.
	return read_range(call, &wanted, !old) && group_set(call->client, &wanted, &call->fault) &&
	       call_command(call, MIX_MARK);
}

const struct handler voice_handlers[] = {
	{"group.set", handle_group_set},
	{"voice.play", handle_play},
	{"voice.set", handle_set},
	{"voice.stop", handle_stop},
	{"voice.status", handle_status},
	{"voice.seek", handle_seek},
	{0},
};
