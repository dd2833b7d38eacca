#include "formats/score/xmi.h"

#include <stdlib.h>

#include "formats/chunk.h"

#define XMI_HERTZ 120
#define BRANCHES_MAX 256

enum xmi_control {
	XMI_FIRST = 110, // from here to the branch point, none is for a General MIDI synthesiser
	XMI_FOR = 116,
	XMI_NEXT = 117,
	XMI_CALLBACK = 119,
	XMI_BRANCH_POINT = 120,
};

struct branches {
	struct branch {
		uint32_t id, offset;
	} list[BRANCHES_MAX]; // by offset
	unsigned count, reached;
};

static int compare_branches(const void *first, const void *second) {
	const struct branch *a = first, *b = second;
	return a->offset < b->offset ? -1 : a->offset > b->offset;
}

static bool read_branches(struct branches *branches, struct reader table, size_t events_size) {
	unsigned count = reader_le16(&table);
	if (count > BRANCHES_MAX) {
		return reader_fail(&table, "%u branches, expected at most %d", count, BRANCHES_MAX);
	}
	for (; branches->count < count; branches->count++) {
		struct reader entry = table;
		struct branch *branch = &branches->list[branches->count];
		branch->id = reader_le16(&table);
		branch->offset = reader_le32(&table);
		if (branch->offset >= events_size) {
			return reader_fail(&entry, "branch %u lies past the last event",
					   branch->id);
		}
	}
	qsort(branches->list, count, sizeof(*branches->list), compare_branches);
	return reader_ok(&table);
}

static void add_flow(struct score_builder *builder, double tick, enum score_kind kind,
		     unsigned value) {
	builder_add(builder, RANK_PLAIN,
		    (struct score_event){.time = tick, .kind = kind, .value = value});
}

// The MT-32's driver builds system-exclusive messages out of these.
static bool is_mt32_control(unsigned number) {
	return (number >= 32 && number <= 46) || (number >= 58 && number <= 63);
}

static void add_control(struct score_builder *builder, double tick, const struct midi_event *event,
			bool mt32) {
	unsigned number = event->data[0], value = event->data[1];
	if (number == XMI_FOR) {
		add_flow(builder, tick, SCORE_LOOP_START, value);
	} else if (number == XMI_NEXT) {
		struct score_event end = {.time = tick, .kind = SCORE_LOOP_END};
		end.data[0] = value < MIDI_CENTRE ? BUILDER_LOOP_BREAK : 0;
		builder_add(builder, RANK_PLAIN, end);
	} else if (number == XMI_CALLBACK) {
		add_flow(builder, tick, SCORE_CALLBACK, value);
	} else if ((number < XMI_FIRST || number > XMI_BRANCH_POINT) &&
		   !(mt32 && is_mt32_control(number))) {
		builder_add_midi(builder, tick, event);
	}
}

static void add_note(struct score_builder *builder, double tick, const struct midi_event *event,
		     uint32_t duration) {
	struct score_event note = {
		.time = tick,
		.length = duration ? duration : 1,
		.kind = SCORE_NOTE,
		.channel = event->channel,
		.data = {event->data[0], event->data[1]},
	};
	if (note.data[1] > 0) {
		builder_add(builder, RANK_PLAIN, note);
	}
}

static bool add_events(struct score_builder *builder, struct reader events,
		       struct branches *branches, bool mt32) {
	uint32_t longest = 0; // of the notes that begin on this tick
	for (double tick = 0; reader_left(&events) > 0;) {
		while (branches->reached < branches->count &&
		       branches->list[branches->reached].offset <= events.position) {
			add_flow(builder, tick, SCORE_BRANCH,
				 branches->list[branches->reached++].id);
		}
		uint8_t first = reader_u8(&events);
		struct midi_event event;
		if (first <= MIDI_MAX) {
			tick += first;
			longest = first ? 0 : longest;
		} else if (!midi_read_event(&events, first, &event)) {
			return false;
		} else if (midi_is_meta(&event, META_END)) {
			// With no note-offs to wait for, a writer may end the track on its last
			// chord.
			builder->end_tick = tick + longest;
			return true;
		} else if (event.status == MIDI_NOTE_ON) {
			uint32_t duration = midi_read_quantity(&events);
			add_note(builder, tick, &event, duration);
			longest = event.data[1] > 0 && duration > longest ? duration : longest;
		} else if (event.status == MIDI_CONTROL) {
			add_control(builder, tick, &event, mt32);
		} else if (event.status != MIDI_NOTE_OFF) {
			builder_add_midi(builder, tick, &event);
		}
	}
	return reader_fail(&events, "cut short: expected an End of Track");
}

static bool add_sequence(struct score_builder *builder, struct reader form, bool mt32) {
	struct chunk events, table;
	struct branches branches = {0};
	if (!chunk_require(form, CHUNK_IFF, "EVNT", &events)) {
		return false;
	}
	if (chunk_find(form, CHUNK_IFF, "RBRN", &table) &&
	    !read_branches(&branches, table.body, events.body.size)) {
		return false;
	}
	return add_events(builder, events.body, &branches, mt32);
}

bool xmi_parse(struct score_builder *builder, struct reader file, struct score_options options) {
	struct score *score = builder->score;
	score->format = "xmi";
	score->loops_carry_state = true;
	builder->tempo.tick_seconds = 1.0 / XMI_HERTZ;

	// The directory's count is not needed, and the original driver never read it.
	struct chunk chunk;
	if (!chunk_require(file, CHUNK_IFF, "XMID", &chunk)) {
		return false;
	}
	if (!chunk_is(&chunk, "CAT ")) {
		score->sequence_count = 1;
		return add_sequence(builder, chunk.body, options.mt32);
	}
	struct reader forms = chunk.body;
	while (chunk_next(&forms, CHUNK_IFF, &chunk)) {
		if (chunk_is(&chunk, "XMID") && score->sequence_count++ == options.sequence) {
			add_sequence(builder, chunk.body, options.mt32);
		}
	}
	return score->sequence_count > 0 ? reader_ok(&forms)
					 : reader_fail(&forms, "expected a sequence");
}
