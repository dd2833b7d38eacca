#include "mixer/commands/apply.h"

#include "mixer/commands/inserts.h"
#include "mixer/commands/moves.h"
#include "mixer/commands/music_channels.h"
#include "mixer/commands/query.h"
#include "mixer/commands/routes.h"
#include "mixer/commands/voices.h"
#include "mixer/sources/cued_starts.h"
#include "mixer/sources/followers.h"
#include "mixer/sources/source.h"
#include "mixer/spatial/fold.h"
#include "mixer/state/schedule.h"

static void update_client_gains(const struct mixer *mixer, struct mix_client *client,
				uint64_t frames) {
	struct change change = mixer_change(mixer, frames);
	motion_note(&client->buses.motion, &change);
	client->changed_at = change.start;
}

static void update_all_gains(struct mixer *mixer, uint64_t frames) {
	struct change change = mixer_change(mixer, frames);
	motion_note(&mixer->volume_motion, &change);
	list_for_each(link, &mixer->clients) {
		CONTAINER_OF(link, struct mix_client, link)->changed_at = change.start;
	}
}

// A change need not wait for the block's end if nothing in the block can be heard.
static void note_master_change(struct mixer *mixer) {
	mixer->mix.masters_changed = true;
	if (mixer->clock == mixer->horizon ||
	    (!mixer->mix.used && mix_block_inserts_are_idle(&mixer->mix) &&
	     mix_block_masters_are_quiet(&mixer->mix))) {
		mix_block_commit(&mixer->mix);
	}
	update_all_gains(mixer, 0);
}

void apply_speakers(struct mix_output *output, const struct speaker_setup *setup) {
	struct speaker_setup own = *setup;
	fold_match_surrounds(&own);
	panner_init(&output->panner, own.layout, own.disabled);
	output->upmix = own.upmix;
	output->is_mono = speaker_setup_is_mono(&own);
	output->uses_hrtf = own.layout == LAYOUT_HEADPHONES && own.hrtf;
	output->hrtf = own.hrtf ? own.hrtf : output->hrtf;
}

static void set_up_output(struct mixer *mixer, unsigned output, const struct speaker_setup *setup) {
	apply_speakers(&mixer->mix.outputs[output], setup);
	master_set_speakers(mixer->mix.outputs[output].master, setup);
	note_master_change(mixer);
}

static void cut_sends(struct source *source, unsigned unit) {
	source->cut_sends |= SEND_PLANES(unit);
	for (unsigned i = 0; i < source->input_count; i++) {
		struct source_input *input = &source->inputs[i];
		for (unsigned channel = 0; channel < input->map.count; channel++) {
			gain_ramp_cut(&input->gain_ramps[channel], SEND_PLANES(unit));
		}
	}
}

static void set_reverb(struct mixer *mixer, struct mix_client *owner, unsigned unit,
		       const struct reverb_params *params) {
	struct mix_partition *partition = partition_of(mixer, owner);
	partition->reverb_owners[unit] = owner;
	if (params->named & REVERB_PRESET) {
		partition->reverb_on[unit] = params->preset != 0;
	}
	for (unsigned output = 0; output < MIX_OUTPUTS; output++) {
		master_set_reverb(mixer->mix.outputs[output].master,
				  &partition->outputs[output].reverbs, unit, params);
	}
	note_master_change(mixer);
	if (!params->clear) {
		return;
	}
	list_for_each(link, &mixer->sources) {
		if (source_of(link)->stopping && source_of(link)->partition == partition) {
			cut_sends(source_of(link), unit);
		}
	}
}

static void set_bus(struct mixer *mixer, struct mix_client *client,
		    const struct mix_command *command) {
	struct change change = mixer_change(mixer, command->ramp_frames);

	buses_set(&client->buses, command->bus.bus, &command->bus.params, &change);
	client->changed_at = change.start;
	if (command->bus.params.named & BUS_CUTOFFS) {
		inserts_set(mixer, command);
	}
	if (!(command->bus.params.named & BUS_PAUSED)) {
		return;
	}
	list_for_each(link, &mixer->sources) {
		if (source_of(link)->client == client) {
			source_review(mixer, source_of(link), command->ramp_frames);
		}
	}
}

static void set_ducking(struct mixer *mixer, struct mix_client *client,
			const struct mix_command *command) {
	struct change change = mixer_change(mixer, 0);
	struct ducking ducking = {command->duck.bus, command->duck.under, command->duck.gain,
				  command->duck.attack_frames, command->duck.release_frames};
	buses_duck(&client->buses, &ducking, &change);
	client->changed_at = change.start;
}

static void publish_stream(const struct mix_stream *stream) {
	frame_ring_publish(stream->ring, stream->published, stream->closed);
	if (stream->flush) {
		frame_ring_flush(stream->ring, stream->published);
	}
}

static void supply(struct mixer *mixer, struct mix_command *start, bool failed) {
	if (start->stage == STAGE_RETURNED) {
		return;
	}
	struct source *source = start->source;
	start->is_loading = false;
	if (failed && source) {
		source->ending = MIX_FAILED;
		source_retire(mixer, source);
	} else if (failed) {
		schedule_hand_back(mixer, start, MIX_FAILED);
	} else if (source) {
		(source->music ? music_channels_supply : voices_supply)(mixer, source);
	}
}

static void reset(struct mixer *mixer, struct mix_client *client,
		  const struct mix_command *command) {
	schedule_drop(mixer, client, command->op == MIX_LEAVE ? UINT64_MAX : command->order);
	list_for_each(link, &mixer->sources) {
		struct source *source = source_of(link);
		// What has not begun to sound must not begin once its client has gone.
		bool is_unheard = command->op == MIX_LEAVE && source->command->is_loading;
		if (source->client == client) {
			source_stop(mixer, source, is_unheard ? 0 : command->ramp_frames,
				    MIX_STOPPED);
		}
	}
	music_channels_forget(mixer, client);
	buses_release(&client->buses);
}

static void leave(struct mixer *mixer, struct mix_client *client, struct mix_command *command) {
	static const struct reverb_params off = {.named = REVERB_PRESET | REVERB_GAIN, .gain = 1};
	struct mix_partition *partition = partition_of(mixer, client);
	reset(mixer, client, command);
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		if (partition->reverb_owners[unit] == client) {
			set_reverb(mixer, client, unit, &off);
			partition->reverb_owners[unit] = NULL;
		}
	}
	inserts_fade_out(mixer, client, command->ramp_frames);
	client->leave = command;
	schedule_finish_leave(mixer, client);
}

// For the commands that are over once they are applied.
static void carry_out(struct mixer *mixer, struct mix_client *client,
		      const struct mix_command *command) {
	struct change change = mixer_change(mixer, command->ramp_frames);
	switch (command->op) {
	case MIX_VOICE_SET:
	case MIX_VOICE_STOP:
	case MIX_VOICE_SEEK:
		voices_change(mixer, command);
		break;
	case MIX_MUSIC_SET:
	case MIX_MUSIC_STOP:
	case MIX_MUSIC_BRANCH:
		music_channels_change(mixer, command);
		break;
	case MIX_STREAM:
		publish_stream(&command->stream);
		break;
	case MIX_PAGES:
		sample_set_pages(command->pages.sample, &command->pages.version);
		break;
	case MIX_LISTENER:
		moves_set_listener(mixer, client, &command->listener, command->ramp_frames);
		break;
	case MIX_BUS_CREATE:
		buses_add(&client->buses, command->parent);
		break;
	case MIX_BUS:
		set_bus(mixer, client, command);
		break;
	case MIX_DUCK:
		set_ducking(mixer, client, command);
		break;
	case MIX_REVERB:
		set_reverb(mixer, command->client, command->reverb.unit, &command->reverb.params);
		break;
	case MIX_CURVES:
		client->curves = *command->curves;
		update_client_gains(mixer, client, 0);
		break;
	case MIX_EFFECT_MASTER:
		ramp_to(&client->effect_master, command->effect_master, change.start,
			change.frames);
		update_client_gains(mixer, client, change.frames);
		break;
	case MIX_VOLUME:
		ramp_to(&(command->client ? client->volumes : mixer->volumes)[command->volume.bus],
			command->volume.gain, change.start, change.frames);
		update_all_gains(mixer, change.frames);
		break;
	case MIX_RESERVE:
		partition_of(mixer, client)->reserved = command->reserved;
		partition_of(mixer, client)->may_promote = true;
		break;
	case MIX_SETUP:
		set_up_output(mixer, MAIN_OUTPUT, &command->setup);
		break;
	case MIX_ROUTED_SETUP:
		set_up_output(mixer, command->routed.output, &command->routed.setup);
		break;
	case MIX_ROUTE:
		routes_set(mixer, &command->route);
		break;
	case MIX_METERS:
		meters_switch(&mixer->meters, command->meters);
		break;
	case MIX_SUPPLY:
		supply(mixer, command->supply.start, command->supply.failed);
		break;
	case MIX_QUERY:
		query_answer(mixer, command);
		break;
	case MIX_RESET:
		reset(mixer, client, command);
		break;
	default:
		break;
	}
}

// Moves would pass a backlog, and are not looked for until the client's first command.
static void take_receipt(struct mixer *mixer, struct mix_receipt *receipt) {
	const struct mix_client *client = receipt->client;
	if (!client || list_empty(&client->link) || !list_empty(&client->backlog)) {
		receipt->moves = 0;
	}
	list_append(&mixer->receipts, &receipt->link);
}

static void apply(struct mixer *mixer, struct mix_command *command) {
	struct mix_client *client = client_of(mixer, command);
	if (command->stage == STAGE_ENDING) {
		source_retire(mixer, command->source);
	} else if (command->op == MIX_MUSIC_PLAY) {
		music_channels_play(mixer, command);
	} else if (command->on && followers_add(mixer, command)) {
		return;
	} else if (command->op == MIX_VOICE_PLAY) {
		voices_play(mixer, command);
	} else {
		schedule_applied(mixer, command);
		if (command->op == MIX_MUSIC_SEEK) {
			music_channels_seek(mixer, command);
		} else if (command->op == MIX_DRAIN) {
			list_append(&client->drains, &command->client_link);
			mixer->drain_count++;
		} else if (command->op == MIX_LEAVE) {
			leave(mixer, client, command);
		} else if (command->op == MIX_RECEIPT) {
			take_receipt(mixer, &command->receipt);
			schedule_hand_back(mixer, command, MIX_FINISHED);
		} else {
			carry_out(mixer, client, command);
			schedule_hand_back(mixer, command, MIX_FINISHED);
		}
	}
	if (music_channels_are_cued(mixer)) {
		cued_starts_review(mixer);
	}
}

static struct mix_command *next_due(struct mixer *mixer) {
	if (mixer->has_moves_left) {
		moves_resume(mixer);
	}
	return schedule_next(mixer);
}

// Gives true if anything was due.
static bool apply_scheduled(struct mixer *mixer) {
	bool applied = false;
	for (struct mix_command *command; (command = next_due(mixer)); applied = true) {
		apply(mixer, command);
	}
	return applied;
}

void apply_due(struct mixer *mixer) {
	outbox_reach(&mixer->outbox, mixer->clock);
	if (apply_scheduled(mixer) && mixer->drain_count) {
		query_check_drains(mixer);
	}
}

static ALWAYS_INLINE void prefetch_command(const struct mixer *mixer,
					   const struct mix_command *command) {
	if (command->next) {
		prefetch(command->next, offsetof(struct mix_command, voice_change.params.velocity));
	}
	if (command->op != MIX_VOICE_SET || command->voice_change.target != TARGET_VOICE) {
		return;
	}
	const struct source *source =
		client_shortcut(client_of(mixer, command), command->voice_change.voice)->source;
	if (source) {
		prefetch(source, CACHE_LINE);
		prefetch(&source->controls,
			 offsetof(struct controls, now.velocity) + CACHE_LINE / 2);
	}
}

// Most commands move a voice now, and need none of the bookkeeping of one that may have to wait.
static bool is_simple_set(const struct mixer *mixer, const struct mix_command *command) {
	return command->op == MIX_VOICE_SET && command->at <= mixer->clock && !command->announce &&
	       !client_of(mixer, command)->work;
}

static void set_at_once(struct mixer *mixer, struct mix_command *command) {
	command->order = UINT64_MAX;
	command->frame = mixer->clock;
	command->ending = MIX_FINISHED;
	voices_change(mixer, command);
	outbox_return(&mixer->outbox, command);
}

void apply_submitted(struct mixer *mixer) {
	apply_due(mixer);
	struct mix_command *command = mailbox_take(&mixer->inbox);
	copy_cache_follow(mixer->copies);
	// Only now, so that it finds all that were published before these commands.
	moves_take(mixer);
	if (!command) {
		return;
	}
	while (command) {
		struct mix_command *next = command->next;
		if (next && mixer->awake_count > PREFETCH_ABOVE) {
			prefetch_command(mixer, next);
		}
		if (is_simple_set(mixer, command)) {
			set_at_once(mixer, command);
		} else if (schedule_admit(mixer, command)) {
			apply(mixer, command);
			apply_scheduled(mixer);
		}
		command = next;
	}
	if (mixer->drain_count) {
		query_check_drains(mixer);
	}
}
