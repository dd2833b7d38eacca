#include "mixer/sources/awake_list.h"

#include "mixer/sources/publish.h"

// The awake source that it goes in front of. Looking both ways keeps the search short in whatever
// order many of them wake.
static struct list *next_awake(struct mixer *mixer, const struct source *source) {
	struct list *after = source->link.next, *before = source->link.previous;
	for (;; after = after->next, before = before->previous) {
		if (after == &mixer->sources) {
			return &mixer->awake;
		}
		if (before == &mixer->sources) {
			return mixer->awake.next;
		}
		if (source_of(after)->state == SOURCE_AWAKE) {
			return &source_of(after)->mix_link;
		}
		if (source_of(before)->state == SOURCE_AWAKE) {
			return source_of(before)->mix_link.next;
		}
	}
}

void source_set_state(struct mixer *mixer, struct source *source, enum source_state state) {
	if (state == source->state) {
		return;
	}
	if (source->state == SOURCE_AWAKE || source->state == SOURCE_CULLED) {
		list_remove(&source->mix_link);
	}
	if (state == SOURCE_AWAKE) {
		list_append(next_awake(mixer, source), &source->mix_link);
	}
	mixer->awake_count += (state == SOURCE_AWAKE) - (source->state == SOURCE_AWAKE);
	mixer->culled_count += (state == SOURCE_CULLED) - (source->state == SOURCE_CULLED);
	source->state = state;
	publish_note_change(mixer, source);
}
