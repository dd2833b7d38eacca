#include "mixer/state/schedule.h"

#include <string.h>

// Set in the order of every command but those that stand for an ending, which thus go first.
#define AFTER_ENDINGS (UINT64_C(1) << 63)
// A client's budget for one block, beyond a start for every slot. A unit takes 10 to 30 ns.
#define WORK_MAX 12288
#define WORK_OF_CHANGE 2
#define WORK_OF_START 16 // and a unit for every eight slots that it chooses among

#define backlogged_of(pointer) CONTAINER_OF(pointer, struct mix_command, backlog_link)

static void schedule_at(struct mixer *mixer, struct mix_command *command, enum mix_stage stage,
			uint64_t frame) {
	command->stage = stage;
	command->frame = frame;
	command->is_scheduled = true;
	command_heap_add(&mixer->scheduled, command);
}

// So that a change need not go through the starts that it cannot reach.
static void index_start(struct mix_client *client, struct mix_command *start) {
	if (start->op == MIX_MUSIC_PLAY) {
		list_append(&client->music_starts, &start->kind_link);
		list_init(&start->music_play.followers);
		return;
	}
	list_init(&start->voice_play.instance_link);
	list_append(client_voices(client, start->voice_play.voice), &start->voice_link);
	if (start->voice_play.slot != MIX_ANY || start->voice_play.grouped) {
		list_append(&client->slot_starts, &start->kind_link);
	}
}

static unsigned work_of_start(unsigned slots) {
	return WORK_OF_START + slots / 8;
}

// What a scheduled command is charged. One for "now" is not, because the sender already limits how
// many of those it sends in a period. Either is charged for the waiting starts that it visits.
static unsigned work_of(const struct mixer *mixer, const struct mix_command *command) {
	const struct mix_partition *partition = partition_of(mixer, command->client);
	unsigned slots = partition->slot_count;
	if (mix_command_is_start(command)) {
		return work_of_start(slots);
	}
	bool is_one_voice =
		mix_command_changes_voices(command) && command->voice_change.target == TARGET_VOICE;
	return WORK_OF_CHANGE + (is_one_voice ? 0 : slots + partition->virtual_count);
}

static bool has_budget(const struct mixer *mixer, struct mix_client *client) {
	if (client->work_block != grid_floor(mixer->clock)) {
		client->work_block = grid_floor(mixer->clock);
		client->work = 0;
	}
	unsigned slots = partition_of(mixer, client)->slot_count;
	return client->work < WORK_MAX + slots * work_of_start(slots);
}

bool schedule_may_move(const struct mixer *mixer, struct mix_client *client) {
	return has_budget(mixer, client) &&
	       (list_empty(&client->backlog) || (backlogged_of(client->backlog.next)->order &
						 ~AFTER_ENDINGS) >= client->moves_order);
}

// These are cheap, and the control thread may be waiting for them with the clock stopped.
static bool skips_backlog(const struct mix_command *command) {
	return command->stage == STAGE_ENDING || command->op == MIX_SUPPLY ||
	       command->op == MIX_MARK || command->op == MIX_QUERY || command->op == MIX_RESERVE ||
	       command->op == MIX_LEAVE || command->op == MIX_RECEIPT || command->op == MIX_ROUTE;
}

// True if two sets in a row do the same as one that names the parameters of both.
static bool can_merge(const struct mix_command *first, const struct mix_command *second) {
	const struct mix_voice_change *a = &first->voice_change, *b = &second->voice_change;
	return first->op == MIX_VOICE_SET && second->op == MIX_VOICE_SET &&
	       first->starts_before == second->starts_before &&
	       first->ramp_frames == second->ramp_frames && a->target == b->target &&
	       (a->target != TARGET_VOICE || a->voice == b->voice) &&
	       (a->target != TARGET_BUS || a->bus == b->bus) &&
	       (a->target != TARGET_SLOTS || memcmp(&a->slots, &b->slots, sizeof(a->slots)) == 0);
}

// Gives true if the command may be applied now. Otherwise it has gone to the backlog.
static bool apply_or_defer(struct mixer *mixer, struct mix_command *command) {
	struct mix_client *client = client_of(mixer, command);
	if (skips_backlog(command) || has_budget(mixer, client)) {
		return true;
	}
	if (list_empty(&client->backlog)) {
		list_append(&mixer->backlogged, &client->backlog_link);
	} else if (can_merge(backlogged_of(client->backlog.previous), command)) {
		params_merge(&backlogged_of(client->backlog.previous)->voice_change.params,
			     &command->voice_change.params);
		schedule_hand_back(mixer, command, MIX_FINISHED);
		return false;
	}
	list_append(&client->backlog, &command->backlog_link);
	return false;
}

bool schedule_admit(struct mixer *mixer, struct mix_command *command) {
	struct mix_client *client = client_of(mixer, command);
	if (list_empty(&client->link)) {
		list_append(&mixer->clients, &client->link);
		if (client->partition) {
			mixer_add_partition(mixer, client->partition);
		}
	}
	client->command_count++;
	command->order = AFTER_ENDINGS | mixer->submitted++;
	command->starts_before = client->starts_submitted;
	command->stage = STAGE_SCHEDULED;
	command->is_scheduled = false;
	command->source = NULL;
	command->early = NULL;
	list_init(&command->voice_link);
	list_init(&command->kind_link);
	list_init(&command->backlog_link);
	if (mix_command_is_start(command)) {
		client->starts_submitted++;
		mixer->late += command->at && command->at < mixer->clock;
		index_start(client, command);
	}
	list_append(mix_command_is_start(command) ? &client->starts : &client->changes,
		    &command->client_link);
	if (command->at > mixer->clock) {
		schedule_at(mixer, command, STAGE_SCHEDULED, command->at);
		return false;
	}
	return apply_or_defer(mixer, command);
}

static void take_out(struct mixer *mixer, struct mix_command *command) {
	struct mix_client *client = client_of(mixer, command);
	if (command->is_scheduled) {
		command_heap_remove(&mixer->scheduled, command);
		command->is_scheduled = false;
	} else if (command->stage == STAGE_FOLLOWING) {
		list_remove(&command->follower_link);
		mixer->follower_count--;
	} else if (!list_empty(&command->backlog_link)) {
		list_remove(&command->backlog_link);
		if (list_empty(&client->backlog)) {
			list_remove(&client->backlog_link);
		}
	}
}

static struct mix_command *next_backlogged(struct mixer *mixer) {
	list_for_each(link, &mixer->backlogged) {
		struct mix_client *client = CONTAINER_OF(link, struct mix_client, backlog_link);
		if (has_budget(mixer, client)) {
			struct mix_command *command = backlogged_of(client->backlog.next);
			take_out(mixer, command);
			return command;
		}
	}
	return NULL;
}

struct mix_command *schedule_next(struct mixer *mixer) {
	struct mix_command *command = next_backlogged(mixer);
	while (!command && mixer->scheduled.first &&
	       mixer->scheduled.first->frame <= mixer->clock) {
		command = mixer->scheduled.first;
		take_out(mixer, command);
		command = apply_or_defer(mixer, command) ? command : NULL;
	}
	if (command && !skips_backlog(command)) {
		client_of(mixer, command)->work += work_of(mixer, command);
	}
	return command;
}

uint64_t schedule_next_frame(const struct mixer *mixer) {
	uint64_t frame = mixer->scheduled.first ? mixer->scheduled.first->frame : MIX_NEVER;
	return list_empty(&mixer->backlogged)
		       ? frame
		       : earlier(frame, grid_floor(mixer->clock) + MIX_BLOCK);
}

void schedule_follow(struct mixer *mixer, struct mix_command *command, struct mix_command *lead) {
	command->stage = STAGE_FOLLOWING;
	list_append(&lead->music_play.followers, &command->follower_link);
	mixer->follower_count++;
}

void schedule_release_followers(struct mixer *mixer, struct mix_command *lead) {
	list_for_each(link, &lead->music_play.followers) {
		take_out(mixer, follower_of(link));
		schedule_at(mixer, follower_of(link), STAGE_SCHEDULED, mixer->clock);
	}
}

void schedule_cued(struct mixer *mixer, struct mix_command *command, uint64_t frame) {
	take_out(mixer, command);
	schedule_at(mixer, command, STAGE_CUE_HEARD, frame);
}

void schedule_ending(struct mixer *mixer, struct mix_command *command, uint64_t frame) {
	take_out(mixer, command);
	command->order &= ~AFTER_ENDINGS;
	schedule_at(mixer, command, STAGE_ENDING, frame);
}

void schedule_cancel_ending(struct mixer *mixer, struct mix_command *command) {
	take_out(mixer, command);
	command->order |= AFTER_ENDINGS;
	command->stage = STAGE_APPLIED;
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
	struct mix_partition *partition = partition_of(mixer, command->client);
	if (command->stage == STAGE_CUED) {
		partition->channels[command->music_play.channel].cued = NULL;
	}
	if (command->op == MIX_VOICE_PLAY) {
		list_remove(&command->voice_play.instance_link);
		atomic_fetch_add_explicit(
			&partition->voices_returned[command->voice_play.is_virtual], 1,
			memory_order_relaxed);
	}
	if (command->op == MIX_MUSIC_PLAY) {
		schedule_release_followers(mixer, command);
	}
	if (command->entry && !command->is_done) {
		shared_write(command->entry, &(struct shared_status){.state = SHARED_ENDED});
	}
	list_remove(&command->client_link);
	list_remove(&command->voice_link);
	list_remove(&command->kind_link);
	if (command->early) {
		mixer->early_spares[mixer->early_spare_count++] = command->early;
	}
	command->frame = mixer->clock;
	command->ending = ending;
	command->stage = STAGE_RETURNED;
	outbox_return(&mixer->outbox, command);

	struct mix_client *client = client_of(mixer, command);
	client->command_count--;
	schedule_finish_leave(mixer, client);
}

void schedule_finish_leave(struct mixer *mixer, struct mix_client *client) {
	struct mix_command *leave = client->leave;
	if (leave && client->command_count == 1 && !client->source_count &&
	    !client->buses.inserted &&
	    !(client->partition && partition_has_tail(client->partition))) {
		if (client->partition) {
			mixer_remove_partition(client->partition);
		}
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
