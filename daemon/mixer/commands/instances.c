#include "mixer/commands/instances.h"

#include "mixer/sources/source.h"

#define instance_of(pointer) CONTAINER_OF(pointer, struct mix_command, voice_play.instance_link)

bool instances_is_too_soon(const struct mixer *mixer, const struct mix_command *start) {
	const struct mix_limits *limits = &start->voice_play.limits;
	return limits->instances && limits->instances->has_started &&
	       mixer->clock - limits->instances->last_start < limits->min_gap;
}

// The oldest of the voices that are not on their way out, if there are more than `room`.
static struct source *find_excess(const struct mix_instances *instances, unsigned room) {
	struct source *oldest = NULL;
	unsigned count = 0;
	list_for_each(link, &instances->starts) {
		struct source *source = instance_of(link)->source;
		if (!source->stopping) {
			oldest = oldest ? oldest : source;
			count++;
		}
	}
	return count > room ? oldest : NULL;
}

struct source *instances_victim(const struct mix_command *start) {
	const struct mix_limits *limits = &start->voice_play.limits;
	return limits->max_voices ? find_excess(limits->instances, limits->max_voices - 1) : NULL;
}

void instances_add(struct mixer *mixer, struct mix_command *start) {
	const struct mix_limits *limits = &start->voice_play.limits;
	struct mix_instances *instances = limits->instances;
	if (!instances) {
		return;
	}
	unsigned count = 0;
	for (struct list *link = instances->starts.previous, *previous = NULL;
	     limits->max_voices && link != &instances->starts; link = previous) {
		previous = link->previous;
		struct source *source = instance_of(link)->source;
		if (!source->stopping && ++count >= limits->max_voices) {
			list_remove(link);
			source_stop(mixer, source, 0, MIX_REPLACED);
		}
	}
	list_append(&instances->starts, &start->voice_play.instance_link);
	if (limits->min_gap) {
		instances->has_started = true;
		instances->last_start = mixer->clock;
	}
}
