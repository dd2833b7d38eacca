#include "mixer/commands/voices.h"

#include "mixer/commands/instances.h"
#include "mixer/commands/virtual_voices.h"
#include "mixer/sources/culling.h"
#include "mixer/sources/gains.h"
#include "mixer/sources/inputs.h"
#include "mixer/sources/seek.h"
#include "mixer/sources/source.h"
#include "mixer/state/schedule.h"

#define start_of(pointer) CONTAINER_OF(pointer, struct mix_command, voice_link)

struct mix_command *voices_find(struct mix_client *client, uint64_t voice) {
	struct mix_command *found = NULL;
	list_for_each(link, client_voices(client, voice)) {
		struct mix_command *start = start_of(link);
		client->work += !start->source;
		if (start->voice_play.voice == voice && (start->source || !found)) {
			found = start;
		}
	}
	return found;
}

// The slots that a start may choose among.
struct choice {
	unsigned first, last;
	const struct slot_set *except;
	enum mix_steal steal;
};

static bool is_offered(const struct choice *choice, unsigned slot) {
	return !choice->except || !slot_set_has(choice->except, slot);
}

static struct choice choice_for(const struct mix_partition *partition,
				const struct mix_voice_play *play) {
	if (play->slot != MIX_ANY) {
		return (struct choice){play->slot, play->slot, NULL, STEAL_OLDEST};
	}
	if (play->grouped) {
		return (struct choice){play->first, play->last, NULL, play->steal};
	}
	struct choice choice = {0, partition->slot_count - 1, &partition->reserved, STEAL_OLDEST};
	for (unsigned slot = 0; slot <= choice.last; slot++) {
		if (is_offered(&choice, slot)) {
			return choice;
		}
	}
	choice.except = NULL;
	return choice;
}

static int find_free(const struct mix_partition *partition, const struct choice *choice) {
	for (unsigned slot = choice->first; slot <= choice->last; slot++) {
		if (!partition->slots[slot].source && is_offered(choice, slot)) {
			return (int)slot;
		}
	}
	return MIX_ANY;
}

static int find_victim(struct mixer *mixer, const struct mix_partition *partition,
		       const struct choice *choice, unsigned priority) {
	const struct slot *victim = NULL;
	float victim_level = 0;
	for (unsigned index = choice->first; index <= choice->last; index++) {
		const struct slot *slot = &partition->slots[index];
		if (!is_offered(choice, index) || slot->priority > priority) {
			continue;
		}
		float level =
			choice->steal == STEAL_QUIETEST ? gains_loudness(mixer, slot->source) : 0;
		if (!victim || slot->priority < priority || level < victim_level ||
		    (level == victim_level && slot->serial < victim->serial)) {
			victim = slot;
			victim_level = level;
			priority = slot->priority;
		}
	}
	return victim ? (int)(victim - partition->slots) : MIX_ANY;
}

// `same_id` gives way in any case: it has the same id, or is one too many of its sound.
static int choose_slot(struct mixer *mixer, const struct mix_command *start,
		       const struct source *same_id) {
	const struct mix_voice_play *play = &start->voice_play;
	const struct mix_partition *partition = partition_of(mixer, start->client);
	if (play->has_first_slot) {
		return play->first_slot;
	}
	if (play->slot != MIX_ANY) {
		const struct source *holder = partition->slots[play->slot].source;
		if (holder && holder->client == client_of(mixer, start)) {
			return play->slot;
		}
	}
	struct choice choice = choice_for(partition, play);
	if (same_id && same_id->slot >= (int)choice.first && same_id->slot <= (int)choice.last &&
	    is_offered(&choice, same_id->slot)) {
		return same_id->slot;
	}
	int slot = find_free(partition, &choice);
	return slot != MIX_ANY || choice.steal == STEAL_NONE
		       ? slot
		       : find_victim(mixer, partition, &choice, play->priority);
}

// Gives true if it starts from the top.
static bool start_playhead(const struct mixer *mixer, struct source *source,
			   const struct mix_voice_play *play) {
	if (play->stream) {
		struct frame_ring_state state = frame_ring_state(play->stream);
		bool from_top = state.played == state.flushed;
		source_add_ring(mixer, source, play->stream, from_top);
		source->is_stream = true;
		source->starved = state.published == state.played;
		return from_top;
	}
	const struct audio_shape *shape = sample_shape(play->sample);
	struct voice_params *now = &source->controls.now;
	if (!(now->named & VOICE_LOOP)) {
		now->loop = shape->loop.end || play->loop_count;
	}
	struct source_input *input = source_add_input(source, &shape->channels);
	struct playhead *head = &input->head;
	source->has_markers = sample_markers(play->sample);
	playhead_start_sample(head, play->sample, mixer->copies, 0, now->loop, play->loop_count);
	playhead_seek(head, seek_frame_of(mixer, head, play->offset), now->loop);
	if (head->is_queue) {
		splice_init(&input->splice, head, mixer->smoothing, true);
		return head->position.frame == head->origin;
	}
	return play->offset.ms == 0 && play->offset.frames == 0;
}

// One that is fading out would otherwise go on consuming the stream.
static void take_over_stream(struct mixer *mixer, const struct source *source) {
	list_for_each(link, &mixer->sources) {
		struct source *other = source_of(link);
		if (other != source && other->input_count &&
		    other->inputs[0].head.ring == source->inputs[0].head.ring) {
			source_stop(mixer, other, 0, MIX_REPLACED);
		}
	}
}

void voices_supply(struct mixer *mixer, struct source *source) {
	const struct mix_voice_play *play = &source->command->voice_play;
	bool from_top = start_playhead(mixer, source, play);
	source_begin(mixer, source, from_top);
	if (play->stream && source->state != SOURCE_OVER) {
		take_over_stream(mixer, source);
	}
}

static void vacate(struct mixer *mixer, int slot, const struct mix_command *start) {
	struct source *holder = partition_of(mixer, start->client)->slots[slot].source;
	if (!holder) {
		return;
	}
	bool replaces = start->voice_play.slot == slot && holder->client == client_of(mixer, start);
	culling_end(mixer, holder);
	bool is_stolen = !replaces && !holder->stopping && holder->state != SOURCE_OVER;
	if (is_stolen && virtual_voices_admit(mixer, holder->command)) {
		virtual_voices_add(mixer, holder);
		return;
	}
	mixer->stolen += is_stolen;
	source_stop(mixer, holder, 0, replaces ? MIX_REPLACED : MIX_STOLEN);
}

void voices_play(struct mixer *mixer, struct mix_command *start) {
	const struct mix_voice_play *play = &start->voice_play;
	struct mix_client *client = client_of(mixer, start);
	schedule_applied(mixer, start);
	struct source *same_id = voices_find(client, play->voice)->source;
	bool is_barred = buses_include(client->buses.blocked, play->bus) ||
			 instances_is_too_soon(mixer, start);
	int slot = is_barred
			   ? MIX_ANY
			   : choose_slot(mixer, start, same_id ? same_id : instances_victim(start));
	if (slot == MIX_ANY && (is_barred || !virtual_voices_admit(mixer, start))) {
		mixer->dropped++;
		schedule_hand_back(mixer, start, MIX_DROPPED);
		return;
	}

	// The newcomer begins before the others stop, so that a ducking does not let go between.
	struct source *source = source_take(mixer, start);
	source->bus = play->bus;
	source->curve = play->curve;
	source->deviation = play->deviation;
	source->serial = mixer->voice_serial++;
	if (slot == MIX_ANY) {
		virtual_voices_add(mixer, source);
	}
	if (!start->is_loading) {
		voices_supply(mixer, source);
	}
	// Taking its stream over may have ended the old voice already.
	if (same_id && same_id->slot != MIX_ANY) {
		source_stop(mixer, same_id, 0, MIX_REPLACED);
	}
	instances_add(mixer, start);
	if (slot != MIX_ANY) {
		vacate(mixer, slot, start);
		source->slot = slot;
		source->partition->slots[slot] =
			(struct slot){source, play->priority, source->serial};
	}
	*client_shortcut(client, play->voice) = (struct shortcut){play->voice, source};
}

static NOINLINE void seek_playing(struct mixer *mixer, struct source *source,
				  struct sound_offset offset) {
	culling_end(mixer, source);
	if (source->state == SOURCE_LOADING) {
		source->command->voice_play.offset = offset;
	} else if (source->state != SOURCE_OVER && !source->is_stream) {
		seek_voice(mixer, source, offset);
	}
}

static inline void change_playing(struct mixer *mixer, const struct mix_command *command,
				  struct source *source) {
	const struct voice_params *params = &command->voice_change.params;
	if (command->op == MIX_VOICE_STOP) {
		source_stop(mixer, source, command->ramp_frames, MIX_STOPPED);
		return;
	}
	if (command->op == MIX_VOICE_SEEK) {
		seek_playing(mixer, source, command->voice_change.offset);
		return;
	}
	source_set(mixer, source, params, command->ramp_frames);
	if (params->named & VOICE_LOOP && source->input_count) {
		playhead_set_looping(&source->inputs[0].head, params->loop);
	}
}

static void change_one(struct mixer *mixer, const struct mix_command *command,
		       struct mix_command *start) {
	if (start->source) {
		change_playing(mixer, command, start->source);
		return;
	}
	client_of(mixer, command)->work++;
	if (start->order > command->order) {
		return;
	}
	if (command->op == MIX_VOICE_STOP) {
		schedule_hand_back(mixer, start, MIX_STOPPED);
	} else if (command->op == MIX_VOICE_SEEK) {
		start->voice_play.offset = command->voice_change.offset;
	} else {
		schedule_set_early(mixer, start, &command->voice_change.params,
				   command->ramp_frames);
	}
}

// A start that waits, like a virtual voice, has no slot. It is reached if every slot that it could
// get is.
static bool is_bound_for(const struct mix_voice_play *play, const struct slot_set *slots) {
	if (play->slot != MIX_ANY) {
		return slot_set_has(slots, play->slot);
	}
	bool bound = play->grouped;
	for (unsigned slot = play->first; bound && slot <= play->last; slot++) {
		bound = slot_set_has(slots, slot);
	}
	return bound;
}

// For a target of all voices or of a bus. The buses that a client creates are its own, even if it
// is the operator.
static bool is_on_target_bus(const struct mix_command *command, const struct mix_client *owner,
			     enum bus bus) {
	const struct mix_voice_change *change = &command->voice_change;
	return change->target == TARGET_ALL ||
	       (buses_is_below(&owner->buses, bus, change->bus) &&
		(change->bus < BUS_COUNT || owner == command->client));
}

static void change_waiting(struct mixer *mixer, const struct mix_command *command,
			   struct mix_client *owner) {
	const struct mix_voice_change *change = &command->voice_change;
	if (change->target == TARGET_SLOTS) {
		list_for_each(link, &owner->slot_starts) {
			client_of(mixer, command)->work++;
			if (is_bound_for(&start_of_kind(link)->voice_play, &change->slots)) {
				change_one(mixer, command, start_of_kind(link));
			}
		}
		return;
	}
	list_for_each(link, &owner->starts) {
		struct mix_command *start = waiting_of(link);
		if (start->op != MIX_VOICE_PLAY) {
			continue;
		}
		if (is_on_target_bus(command, owner, start->voice_play.bus)) {
			change_one(mixer, command, start);
		} else {
			client_of(mixer, command)->work++;
		}
	}
}

// The number of a slot means nothing outside the client's own partition.
static bool reaches_partition(const struct mixer *mixer, const struct mix_command *command,
			      const struct mix_partition *partition) {
	return partition == partition_of(mixer, command->client) ||
	       (client_of(mixer, command)->is_operator &&
		command->voice_change.target != TARGET_SLOTS);
}

static void change_slots(struct mixer *mixer, const struct mix_command *command,
			 struct mix_partition *partition) {
	const struct mix_voice_change *change = &command->voice_change;
	const struct mix_client *client = client_of(mixer, command);
	for (unsigned slot = 0; slot < partition->slot_count; slot++) {
		struct source *source = partition->slots[slot].source;
		if (source && client_reaches(client, source->client) &&
		    (change->target == TARGET_SLOTS
			     ? slot_set_has(&change->slots, slot)
			     : is_on_target_bus(command, source->client, source->bus))) {
			change_playing(mixer, command, source);
		}
	}
	list_for_each(link, &partition->virtual_voices) {
		struct source *source = virtual_voice_of(link);
		if (client_reaches(client, source->client) &&
		    (change->target == TARGET_SLOTS
			     ? is_bound_for(&source->command->voice_play, &change->slots)
			     : is_on_target_bus(command, source->client, source->bus))) {
			change_playing(mixer, command, source);
		}
	}
}

static NOINLINE void change_many(struct mixer *mixer, struct mix_client *client,
				 const struct mix_command *command) {
	list_for_each(link, &mixer->partitions) {
		if (reaches_partition(mixer, command, partition_in_list(link))) {
			change_slots(mixer, command, partition_in_list(link));
		}
	}
	list_for_each(link, &mixer->clients) {
		struct mix_client *owner = CONTAINER_OF(link, struct mix_client, link);
		if (client_reaches(client, owner) &&
		    reaches_partition(mixer, command, partition_of(mixer, owner))) {
			change_waiting(mixer, command, owner);
		}
	}
}

void voices_change(struct mixer *mixer, const struct mix_command *command) {
	const struct mix_voice_change *change = &command->voice_change;
	struct mix_client *client = client_of(mixer, command);
	if (change->target != TARGET_VOICE) {
		change_many(mixer, client, command);
		return;
	}
	const struct shortcut *shortcut = client_shortcut(client, change->voice);
	if (shortcut->voice == change->voice && shortcut->source && list_empty(&client->starts)) {
		change_playing(mixer, command, shortcut->source);
		return;
	}
	list_for_each(link, client_voices(client, change->voice)) {
		if (start_of(link)->voice_play.voice == change->voice) {
			change_one(mixer, command, start_of(link));
		}
	}
}
