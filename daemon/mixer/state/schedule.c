#include "mixer/state/schedule.h"

// Set in the order of every command but those that stand for an ending, which thus go first.
#define AFTER_ENDINGS (UINT64_C(1) << 63)

static bool is_start(const struct mix_command *command) {
	return command->op == MIX_VOICE_PLAY || command->op == MIX_MUSIC_PLAY;
}

static struct list *gate_bucket(struct mix_client *client, uint64_t gate) {
	return &client->gates[gate % CLIENT_GATE_BUCKETS];
}

static void schedule_at(struct mixer *mixer, struct mix_command *command, enum mix_stage stage,
			uint64_t frame) {
	command->stage = stage;
	command->frame = frame;
	command->is_scheduled = true;
	command_heap_add(&mixer->scheduled, command);
}

static void count_if_late(struct mixer *mixer, const struct mix_command *command) {
	mixer->late += is_start(command) && command->at && command->at < mixer->clock;
}

// So that a change need not go through the starts that it cannot reach.
static void index_start(struct mix_client *client, struct mix_command *start) {
	if (start->op == MIX_MUSIC_PLAY) {
		list_append(&client->music_starts, &start->kind_link);
		return;
	}
	list_append(client_voices(client, start->voice_play.voice), &start->voice_link);
	if (start->voice_play.slot != MIX_ANY || start->voice_play.grouped) {
		list_append(&client->slot_starts, &start->kind_link);
	}
}

bool schedule_admit(struct mixer *mixer, struct mix_command *command) {
	struct mix_client *client = client_of(mixer, command);
	if (list_empty(&client->link)) {
		list_append(&mixer->clients, &client->link);
	}
	client->command_count++;
	command->order = AFTER_ENDINGS | mixer->submitted++;
	command->stage = STAGE_SCHEDULED;
	command->is_scheduled = command->beat_block = false;
	command->source = NULL;
	command->early = NULL;
	list_init(&command->client_link);
	list_init(&command->voice_link);
	list_init(&command->kind_link);
	if (is_start(command)) {
		index_start(client, command);
	}

	bool waits = command->gate || command->at > mixer->clock;
	if (waits || is_start(command)) {
		list_append(is_start(command) ? &client->starts : &client->changes,
			    &command->client_link);
	}
	if (command->gate) {
		command->stage = STAGE_GATED;
		list_append(gate_bucket(client, command->gate), &command->gate_link);
		client->gated_count++;
	} else if (waits) {
		schedule_at(mixer, command, STAGE_SCHEDULED, command->at);
	} else {
		count_if_late(mixer, command);
	}
	return !waits;
}

static void take_out(struct mixer *mixer, struct mix_command *command) {
	if (command->is_scheduled) {
		command_heap_remove(&mixer->scheduled, command);
		command->is_scheduled = false;
	} else if (command->stage == STAGE_GATED) {
		list_remove(&command->gate_link);
		client_of(mixer, command)->gated_count--;
	}
}

struct mix_command *schedule_next(struct mixer *mixer) {
	struct mix_command *command = mixer->scheduled.first;
	if (!command || command->frame > mixer->clock) {
		return NULL;
	}
	take_out(mixer, command);
	return command;
}

void schedule_cued(struct mixer *mixer, struct mix_command *start, uint64_t frame) {
	schedule_at(mixer, start, STAGE_CUE_HEARD, frame);
}

void schedule_ending(struct mixer *mixer, struct mix_command *command, uint64_t frame) {
	command->order &= ~AFTER_ENDINGS;
	schedule_at(mixer, command, STAGE_ENDING, frame);
}

void schedule_release(struct mixer *mixer, const struct mix_command *release) {
	list_for_each(link, gate_bucket(client_of(mixer, release), release->release.gate)) {
		struct mix_command *command = CONTAINER_OF(link, struct mix_command, gate_link);
		if (command->gate != release->release.gate) {
			continue;
		}
		if (release->release.failed) {
			schedule_hand_back(mixer, command, MIX_FAILED);
			continue;
		}
		take_out(mixer, command);
		count_if_late(mixer, command);
		schedule_at(mixer, command, STAGE_SCHEDULED, later(command->at, mixer->clock));
	}
}

void schedule_applied(struct mixer *mixer, struct mix_command *command) {
	list_remove(&command->client_link);
	list_remove(&command->kind_link);
	command->stage = STAGE_APPLIED;
	command->frame = mixer->clock;
	if (command->announce) {
		outbox_notify(&mixer->outbox,
			      &(struct mix_notice){NOTICE_APPLIED, mixer->clock, command});
	}
}

void schedule_hand_back(struct mixer *mixer, struct mix_command *command, enum mix_ending ending) {
	take_out(mixer, command);
	if (command->stage == STAGE_CUED) {
		mixer->channels[command->music_play.channel].cued = NULL;
	}
	list_remove(&command->client_link);
	list_remove(&command->voice_link);
	list_remove(&command->kind_link);
	if (command->early) {
		mixer->early_spares[mixer->early_spare_count++] = command->early;
	}
	command->frame = mixer->clock;
	command->ending = ending;
	outbox_return(&mixer->outbox, command);

	struct mix_client *client = client_of(mixer, command);
	client->command_count--;
	schedule_see_off(mixer, client);
}

void schedule_see_off(struct mixer *mixer, struct mix_client *client) {
	struct mix_command *leave = client->leave;
	if (leave && client->command_count == 1 && !client->source_count) {
		client->leave = NULL;
		client->command_count = 0;
		list_remove(&client->link);
		leave->frame = mixer->clock;
		leave->ending = MIX_FINISHED;
		outbox_return(&mixer->outbox, leave);
	}
}

static void drop_from(struct mixer *mixer, struct list *waiting, uint64_t before,
		      enum mix_ending ending) {
	list_for_each(link, waiting) {
		if (waiting_of(link)->order < before) {
			schedule_hand_back(mixer, waiting_of(link), ending);
		}
	}
}

void schedule_drop(struct mixer *mixer, struct mix_client *client, uint64_t before) {
	drop_from(mixer, &client->starts, before, MIX_STOPPED);
	drop_from(mixer, &client->changes, before, MIX_DROPPED);
}

static enum bus bus_of(const struct mix_command *start) {
	return start->op == MIX_VOICE_PLAY ? start->voice_play.bus : start->music_play.bus;
}

bool schedule_is_blocked(const struct mixer *mixer, const struct mix_command *start) {
	return !start->beat_block &&
	       buses_include(client_of(mixer, start)->buses.blocked, bus_of(start));
}

// Whether a start would have been applied before this command, had its data been there.
static bool was_due_before(const struct mixer *mixer, const struct mix_command *start,
			   const struct mix_command *command) {
	if (start->stage == STAGE_CUED || start->stage == STAGE_CUE_HEARD ||
	    start->at > mixer->clock) {
		return false;
	}
	return start->order < command->order ||
	       (start->at < command->at && command->at == mixer->clock);
}

void schedule_judge_overdue(struct mixer *mixer, const struct mix_command *bus_set,
			    unsigned blocked_before) {
	struct mix_client *client = client_of(mixer, bus_set);
	list_for_each(link, &client->starts) {
		struct mix_command *start = waiting_of(link);
		bool was_blocked = buses_include(blocked_before, bus_of(start));
		if (start->beat_block || !was_due_before(mixer, start, bus_set) ||
		    was_blocked == buses_include(client->buses.blocked, bus_of(start))) {
			continue;
		}
		mixer->overtaken++;
		if (was_blocked) {
			mixer->dropped++;
			schedule_hand_back(mixer, start, MIX_DROPPED);
		} else {
			start->beat_block = true;
		}
	}
}

static bool share_a_place(const struct mix_command *a, const struct mix_command *b) {
	if (a->op != b->op) {
		return false;
	}
	return a->voice_play.voice == b->voice_play.voice ||
	       (a->voice_play.slot != MIX_ANY && a->voice_play.slot == b->voice_play.slot);
}

bool schedule_is_overdue(const struct mixer *mixer, const struct mix_command *start) {
	return start->stage == STAGE_GATED && start->at <= mixer->clock;
}

bool schedule_gives_way(struct mixer *mixer, const struct mix_command *command,
			const struct source *source) {
	bool is_outrun = command->gate && source->command->order > command->order &&
			 source->born >= command->at;
	mixer->overtaken += is_outrun;
	return is_outrun;
}

void schedule_overtake(struct mixer *mixer, const struct mix_command *start) {
	struct mix_client *client = client_of(mixer, start);
	if (!client->gated_count) {
		return;
	}
	list_for_each(link, &client->starts) {
		struct mix_command *other = waiting_of(link);
		if (other->order >= start->order) {
			break;
		}
		if (schedule_is_overdue(mixer, other) && share_a_place(start, other)) {
			mixer->overtaken++;
			schedule_hand_back(mixer, other, MIX_REPLACED);
		}
	}
}

void schedule_set_early(struct mixer *mixer, struct mix_command *start,
			const struct voice_params *changes, uint64_t ramp_frames) {
	struct voice_params *params =
		start->op == MIX_VOICE_PLAY ? &start->voice_play.params : &start->music_play.params;
	// With no spare left, the sound starts where the ramp ends.
	if (ramp_frames && !start->early && mixer->early_spare_count) {
		start->early = mixer->early_spares[--mixer->early_spare_count];
		controls_init(start->early, params);
	}
	if (start->early) {
		struct change change = mixer_change(mixer, ramp_frames);
		controls_set(start->early, changes, &change);
	}
	params_merge(params, changes);
}

void schedule_copy_controls(const struct mix_command *start, struct controls *controls) {
	if (start->early) {
		*controls = *start->early;
	} else {
		controls_init(controls, start->op == MIX_VOICE_PLAY ? &start->voice_play.params
								    : &start->music_play.params);
	}
}
