// A score while a parser is writing it: in ticks, and in any order.
//
// Failure is sticky, and shares the fault of the parser's readers: once either has failed, the
// readers are empty and additions do nothing.
#ifndef FFSND_DRAFT_H
#define FFSND_DRAFT_H

#include "formats/score/midi.h"
#include "formats/score/tempo_map.h"

// Events of one tick play in this order, and those of one rank as they were added.
enum draft_rank {
	RANK_LOOP_END,
	RANK_LOOP_START,
	RANK_SYSTEM,
	RANK_BAND,
	RANK_PLAIN,
	RANK_LAST,
};

// In the first data byte of a loop's end: the loop is left here, and never repeats.
#define DRAFT_LOOP_BREAK 1
// For a sign: the end of the piece.
#define DRAFT_END_TICK 1e18

struct draft {
	struct score *score; // its events' times and lengths are ticks, until draft_finish()
	struct fault *fault;
	struct tempo_map tempo;
	double start_tick, end_tick;
	double end_seconds; // in place of `end_tick`, unless 0
	bool counted_loop_is_main;
	bool silent_loop_ends; // an endless loop without a note, at the end, means "play once"

	uint32_t added;
	size_t blob_size;
	size_t event_room, change_room, blob_room; // bytes
};

void draft_begin(struct draft *draft, struct score *score, struct fault *fault);
// Completes the score. Either way the draft is gone, and the score is to be freed.
bool draft_finish(struct draft *draft);

// An event of the kind SCORE_NOTHING is a parser's note to itself, and is left out in the end.
void draft_add(struct draft *draft, enum draft_rank rank, struct score_event event);
void draft_add_message(struct draft *draft, enum draft_rank rank, double tick, unsigned channel,
		       enum midi_status status, unsigned first, unsigned second);
// A registered parameter, with a value of 14 bits.
void draft_add_parameter(struct draft *draft, enum draft_rank rank, double tick, unsigned channel,
			 unsigned parameter, unsigned value);
// `body` is what follows F0.
void draft_add_sysex(struct draft *draft, enum draft_rank rank, double tick, struct reader body);
// Anything but a note.
void draft_add_midi(struct draft *draft, double tick, const struct midi_event *event);
void draft_add_tempo(struct draft *draft, double tick, double quarter_seconds);
// A metre that makes no sense is left out, since it changes nothing that is heard.
void draft_add_metre(struct draft *draft, double tick, unsigned beats, unsigned note);
enum draft_rank draft_rank_of(const struct score_event *event);
// Puts the events in the order of play.
void draft_sort(struct draft *draft);

// The parsers. Each sets the score's format and its count of sequences.
bool smf_parse(struct draft *draft, struct reader file, unsigned sequence);
bool xmi_parse(struct draft *draft, struct reader file, struct score_options options);
bool segment_parse(struct draft *draft, struct reader file);
// Rewrites what was meant for a Roland MT-32 for General MIDI.
void mt32_convert(struct draft *draft);

#endif
