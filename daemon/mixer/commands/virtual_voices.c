#include "mixer/commands/virtual_voices.h"

#include "mixer/sources/source.h"

bool virtual_voices_admit(const struct mixer *mixer, const struct mix_command *start) {
	return start->voice_play.is_virtual &&
	       partition_of(mixer, start->client)->virtual_count < MIX_VIRTUAL_MAX;
}

// The reverse of the order in which they would be stolen.
static bool comes_before(const struct source *a, const struct source *b) {
	unsigned priority = a->command->voice_play.priority,
		 other = b->command->voice_play.priority;
	return priority != other ? priority > other : a->serial > b->serial;
}

void virtual_voices_add(struct mixer *mixer, struct source *source) {
	struct mix_partition *partition = source->partition;
	struct list *voices = &partition->virtual_voices, *next = voices->next;
	while (next != voices && comes_before(virtual_voice_of(next), source)) {
		next = next->next;
		source->client->work++;
	}
	list_append(next, &source->virtual_link);
	partition->virtual_count++;
	if (source->slot >= 0) {
		partition->slots[source->slot].source = NULL;
	}
	source_move_to_slot(mixer, source, MIX_VIRTUAL);
}

// The slots that no voice holds.
struct vacancies {
	unsigned count;
	struct slot_set all;
	struct slot_set open; // those for a play that names no slot and no group
};

static struct vacancies find_vacancies(const struct mix_partition *partition) {
	struct vacancies found = {0};
	bool all_reserved = true;
	for (unsigned slot = 0; slot < partition->slot_count; slot++) {
		bool is_reserved = slot_set_has(&partition->reserved, slot);
		all_reserved &= is_reserved;
		if (!partition->slots[slot].source) {
			found.count++;
			slot_set_add(&found.all, slot);
			if (!is_reserved) {
				slot_set_add(&found.open, slot);
			}
		}
	}
	if (all_reserved) {
		found.open = found.all;
	}
	return found;
}

// MIX_SLOTS_MAX if there is none.
static unsigned vacancy_for(const struct vacancies *vacancies, const struct mix_voice_play *play) {
	if (play->slot != MIX_ANY) {
		return slot_set_has(&vacancies->all, play->slot) ? (unsigned)play->slot
								 : MIX_SLOTS_MAX;
	}
	if (!play->grouped) {
		return slot_set_next(&vacancies->open, 0);
	}
	unsigned slot = slot_set_next(&vacancies->all, play->first);
	return slot <= play->last ? slot : MIX_SLOTS_MAX;
}

static void promote(struct mixer *mixer, struct mix_partition *partition) {
	struct vacancies vacancies = find_vacancies(partition);
	list_for_each(link, &partition->virtual_voices) {
		if (vacancies.count == 0) {
			return;
		}
		struct source *source = virtual_voice_of(link);
		const struct mix_voice_play *play = &source->command->voice_play;
		unsigned slot = source->paused || source->state == SOURCE_OVER
					? MIX_SLOTS_MAX
					: vacancy_for(&vacancies, play);
		if (slot == MIX_SLOTS_MAX) {
			continue;
		}
		vacancies.count--;
		slot_set_remove(&vacancies.all, slot);
		slot_set_remove(&vacancies.open, slot);
		list_remove(link);
		partition->virtual_count--;
		partition->slots[slot] = (struct slot){source, play->priority, source->serial};
		source_move_to_slot(mixer, source, (int)slot);
	}
}

void virtual_voices_promote(struct mixer *mixer) {
	list_for_each(link, &mixer->partitions) {
		struct mix_partition *partition = partition_in_list(link);
		if (partition->may_promote && partition->virtual_count) {
			promote(mixer, partition);
		}
		partition->may_promote = false;
	}
}
