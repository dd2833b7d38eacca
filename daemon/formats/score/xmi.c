#include "formats/score/xmi.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "formats/chunk.h"

#define XMI_HERTZ 120
#define XMI_LOOP_DEPTH 4
#define BRANCHES_MAX 256
#define BRANCH_SIZE 6
#define FORM_HEADER_SIZE 12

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

static void read_branches(struct branches *branches, struct reader table, size_t events_size,
			  struct warning *warning) {
	unsigned count = reader_left(&table) >= 2 ? reader_le16(&table) : 0;
	for (unsigned i = 0; i < MIN(count, BRANCHES_MAX) && reader_left(&table) >= BRANCH_SIZE;
	     i++) {
		struct branch *branch = &branches->list[branches->count];
		branch->id = reader_le16(&table);
		branch->offset = reader_le32(&table);
		branches->count += branch->offset < events_size;
	}
	if (branches->count < count) {
		warning_add(warning, "only %u of %u branches can be used", branches->count, count);
	}
	qsort(branches->list, branches->count, sizeof(*branches->list), compare_branches);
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
	} else if (midi_is_ail_control(number) ||
		   ((number < XMI_FIRST || number > XMI_BRANCH_POINT) &&
		    !(mt32 && is_mt32_control(number)))) {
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
	builder_add(builder, RANK_PLAIN, note);
}

static void add_events(struct score_builder *builder, struct reader events,
		       struct branches *branches, bool mt32) {
	struct warning *warning = &builder->score->warning;
	struct fault damage = {0};
	events.fault = &damage;
	double tick = 0, notes_end = 0;
	uint32_t longest = 0; // of the notes that begin on this tick
	while (reader_left(&events) > 0 && builder->fault->code == FAULT_NONE) {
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
		} else if (!midi_read_event(&events, first, &event, warning)) {
			break;
		} else if (midi_is_meta(&event, META_END)) {
			// With no note-offs to wait for, a writer may end on its last chord.
			builder->end_tick = tick + longest;
			return;
		} else if (event.status == MIDI_NOTE_ON) {
			uint32_t duration = midi_read_quantity(&events);
			if (reader_ok(&events) && event.data[1] > 0) {
				add_note(builder, tick, &event, duration);
				longest = MAX(longest, duration);
				notes_end = fmax(notes_end, tick + duration);
			}
		} else if (event.status == MIDI_CONTROL) {
			add_control(builder, tick, &event, mt32);
		} else if (event.status != MIDI_NOTE_OFF) {
			builder_add_midi(builder, tick, &event);
		}
	}
	builder->end_tick = fmax(tick, notes_end);
	reader_fail(&events, "cut short: expected an End of Track");
	builder_note_damage(builder, &damage);
}

// Sizes are not needed to find a chunk, as none but the last holds more than a small table.
// The body is all that follows in `form`.
static bool find_chunk(struct reader form, const char *id, struct chunk *chunk) {
	const uint8_t *found = memmem(form.bytes, form.size, id, strlen(id));
	if (!found || (size_t)(found - form.bytes) + CHUNK_HEADER_SIZE > form.size) {
		return false;
	}
	reader_seek(&form, (size_t)(found - form.bytes) + strlen(id));
	chunk->size = reader_be32(&form);
	chunk->body = reader_slice(&form, reader_left(&form));
	return true;
}

static bool has_end_of_track(struct reader events, size_t size) {
	return memmem(events.bytes, size, "\xff\x2f", 2) != NULL;
}

static void add_sequence(struct score_builder *builder, struct reader form, bool mt32) {
	struct warning *warning = &builder->score->warning;
	struct chunk events, table;
	struct branches branches = {0};
	if (!find_chunk(form, "EVNT", &events)) {
		reader_fail(&form, "expected an 'EVNT' chunk");
		return;
	}
	// The events end with End of Track. The size counts only where there is none.
	struct reader *body = &events.body;
	if (events.size > body->size || !has_end_of_track(*body, events.size)) {
		warning_add(warning, "the size of the events disagrees with the file");
	}
	if (!has_end_of_track(*body, body->size)) {
		body->size = MIN(body->size, events.size);
	}
	if (find_chunk(form, "RBRN", &table)) {
		table.body.size = MIN(table.body.size, table.size);
		read_branches(&branches, table.body, body->size, warning);
	}
	add_events(builder, *body, &branches, mt32);
}

// The distance to the header of the next sequence, or to the end.
static size_t distance_to_form(const struct reader *file) {
	const uint8_t *start = file->bytes + file->position, *end = start + reader_left(file);
	for (const uint8_t *at = start; (at = memmem(at, (size_t)(end - at), "FORM", 4)); at++) {
		if (end - at >= FORM_HEADER_SIZE &&
		    memcmp(at + CHUNK_HEADER_SIZE, "XMID", 4) == 0) {
			return (size_t)(at - start);
		}
	}
	return reader_left(file);
}

// Each sequence reaches to the next. So the sizes of the containers are not needed, nor is the
// directory's count, which the original driver never read either.
bool xmi_parse(struct score_builder *builder, struct reader file, struct score_options options) {
	struct score *score = builder->score;
	score->format = "xmi";
	score->loops_carry_state = true;
	builder->loop_depth = XMI_LOOP_DEPTH;
	builder->tempo.tick_seconds = 1.0 / XMI_HERTZ;

	reader_skip(&file, distance_to_form(&file));
	while (reader_match(&file, "FORM")) {
		uint32_t claimed = reader_be32(&file);
		struct reader form = reader_slice(&file, distance_to_form(&file));
		struct chunk events;
		if (form.size != claimed && form.size != (size_t)claimed + claimed % 2) {
			warning_add(&score->warning, "a sequence's size disagrees with the file");
		}
		if (score->sequence_count > 0 && reader_left(&file) == 0 &&
		    !find_chunk(form, "EVNT", &events)) {
			warning_add(&score->warning, "the last sequence has no events");
		} else if (score->sequence_count++ == options.sequence) {
			add_sequence(builder, form, options.mt32);
		}
	}
	return score->sequence_count > 0 ? reader_ok(&file)
					 : reader_fail(&file, "expected a sequence");
}
