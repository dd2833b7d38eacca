// Collects the events that a parser finds, timed in ticks and in any order, and turns them into a
// score: sorted, timed in seconds, with its loops matched and its beats listed.
//
// Failure is sticky, and shares the fault of the parser's readers: once either has failed, the
// readers are empty and additions do nothing.
#ifndef FFSND_SCORE_BUILDER_H
#define FFSND_SCORE_BUILDER_H

#include "formats/midi.h"
#include "formats/score/tempo_map.h"

// Events of one tick play in this order, and those of one rank as they were added.
enum event_rank {
	RANK_LOOP_END,
	RANK_LOOP_START,
	RANK_SYSTEM,
	RANK_BAND,
	RANK_PLAIN,
	RANK_LAST,
};

// In the first data byte of a loop's end: the loop is left here, and never repeats.
#define BUILDER_LOOP_BREAK 1
// As the time of a flow event: the end of the piece.
#define BUILDER_END_TICK 1e18

struct score_builder {
	struct score *score; // its events' times and lengths are ticks, until builder_finish()
	struct fault *fault;
	struct tempo_map tempo;
	double start_tick, end_tick;
	double end_seconds;  // in place of `end_tick`, unless 0
	unsigned loop_depth; // deeper loops are ignored
	bool counted_loop_is_main;
	bool silent_loop_ends; // an endless loop without a note, at the end, means "play once"
	bool for_port;

	size_t open_sysex;   // for a port: the bytes so far of a message in pieces, which end the
			     // blobs
	struct fault damage; // the first; see builder_note_damage()
	uint32_t added;
	size_t blob_size;
	size_t event_room, change_room, blob_room; // bytes
};

void builder_begin(struct score_builder *builder, struct score *score, struct fault *fault);
// Completes the score. Either way the builder is spent, and the score is to be freed.
bool builder_finish(struct score_builder *builder);

// Events were lost to a cut or to nonsense. That is a warning, but `corrupt` if no note is left.
void builder_note_damage(struct score_builder *builder, const struct fault *damage);
// The same, with a message that is given the offset of `place`.
void builder_report_damage(struct score_builder *builder, struct reader place, const char *format,
			   ...) PRINTF_LIKE(3);

// An event of the kind SCORE_NOTHING is a parser's placeholder, and is left out of the score.
void builder_add(struct score_builder *builder, enum event_rank rank, struct score_event event);
void builder_add_message(struct score_builder *builder, enum event_rank rank, double tick,
			 unsigned channel, enum midi_status status, unsigned first,
			 unsigned second);
// A registered parameter, with a value of 14 bits.
void builder_add_parameter(struct score_builder *builder, enum event_rank rank, double tick,
			   unsigned channel, unsigned parameter, unsigned value);
// `body` is what follows F0.
void builder_add_sysex(struct score_builder *builder, enum event_rank rank, double tick,
		       struct reader body);
// Anything but a note.
void builder_add_midi(struct score_builder *builder, double tick, const struct midi_event *event);
void builder_add_tempo(struct score_builder *builder, double tick, double quarter_seconds);
// A metre that makes no sense is left out, since it changes nothing that is heard.
void builder_add_metre(struct score_builder *builder, double tick, unsigned beats, unsigned note);
enum event_rank builder_rank_of(const struct score_event *event);
// Puts the events in the order of play.
void builder_sort(struct score_builder *builder);
// Joins each note-on to its note-off. When a key is struck again while it is down, the new note
// lasts until the last of the offs that are owed, so it is neither cut short nor left hanging.
void builder_pair_notes(struct score_builder *builder);

#endif
