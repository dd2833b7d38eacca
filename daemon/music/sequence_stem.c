#include "music/sequence_stem.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "music/sequencer.h"

// An event sounds with the first block that begins at or after it. This much of a frame is
// rounding; it is less than the half frame by which a block is rendered ahead of a jump.
#define BLOCK_TOLERANCE 0.25
#define SILENCE 1e-5F
#define SILENCE_SECONDS 0.02 // half a period of the lowest note
#define TAIL_SECONDS_MAX 15
#define ROLAND 0x41
#define ROLAND_DISPLAY 0x45 // the model

struct sequence {
	struct stem stem;
	struct shared_score *shared;
	const struct score *score;
	struct sequencer sequencer;

	size_t next;  // event
	double shift; // frame = time * rate + shift
	bool finished;
	double finish_frame;

	// The MIDI state at the top, and the one before the event `chased`, where a loop will want
	// it.
	struct midi_state first_midi, chased_midi;
	size_t chased;
	bool starts_otherwise; // so the shared checkpoints do not apply

	float block[SYNTH_CHANNELS_MAX * SYNTH_BLOCK];
	uint64_t rendered;   // frames, to the end of `block`
	uint64_t last_sound; // frame
};

static bool is_external(const struct sequence *sequence) {
	return sequence->sequencer.synth->class->is_external;
}

static double next_frame(const struct sequence *sequence) {
	if (sequence->next >= sequence->score->event_count) {
		return INFINITY;
	}
	return sequence->score->events[sequence->next].time * sequence->stem.rate + sequence->shift;
}

static void play_next(struct sequence *sequence) {
	const struct score_event *event = &sequence->score->events[sequence->next];
	sequencer_play(&sequence->sequencer, event, next_frame(sequence));
	// The ring must outlast a port's last message, which is sent as its frame is played.
	if (event->kind == SCORE_NOTE || is_external(sequence)) {
		sequence->last_sound = sequence->rendered + SYNTH_BLOCK;
	}
	sequence->next++;
}

static void play_before(struct sequence *sequence, double frame) {
	while (next_frame(sequence) < frame) {
		play_next(sequence);
	}
}

static void render_block(struct sequence *sequence) {
	double frame = (double)sequence->rendered;
	play_before(sequence, frame + BLOCK_TOLERANCE);
	sequencer_release_until(&sequence->sequencer, frame + BLOCK_TOLERANCE);
	if (sequence->finished &&
	    frame > sequence->finish_frame + TAIL_SECONDS_MAX * sequence->stem.rate) {
		uint16_t *volume = &sequence->sequencer.midi.volume;
		*volume -= MIN(*volume, MIDI_VALUES); // a short fade
	}
	sequencer_render(&sequence->sequencer, sequence->block);
	sequence->rendered += SYNTH_BLOCK;

	bool sounds = false;
	for (size_t i = 0; i < (size_t)sequence->stem.channels.count * SYNTH_BLOCK; i++) {
		if (!isfinite(sequence->block[i])) {
			sequence->block[i] = 0;
		}
		sounds |= fabsf(sequence->block[i]) > SILENCE;
	}
	if (sounds) {
		sequence->last_sound = sequence->rendered;
	}
}

static bool sequence_render(struct stem *stem, double until, struct fault *fault) {
	(void)fault;
	struct sequence *sequence = CONTAINER_OF(stem, struct sequence, stem);
	uint64_t end = (uint64_t)llround(until);
	for (uint64_t stored = frame_ring_stored(stem->ring); stored < end;) {
		if (stored == sequence->rendered) {
			render_block(sequence);
		}
		size_t frames = MIN(end, sequence->rendered) - stored;
		frame_ring_store(stem->ring,
				 sequence->block + stem->channels.count * (stored % SYNTH_BLOCK),
				 frames);
		stored += frames;
	}
	return true;
}

// Whether an external synthesiser keeps something of an event that a midi_state does not. Programs
// count, since they reset parameters. Roland's pictures and texts do not, since files have
// hundreds.
static bool sets_up(const struct score *score, const struct score_event *event) {
	unsigned number = event->data[0];
	if (event->kind == SCORE_SYSEX) {
		const uint8_t *bytes = score->blobs + event->blob;
		return !(event->value > 4 && bytes[1] == ROLAND && bytes[3] == ROLAND_DISPLAY);
	}
	if (event->kind == SCORE_MESSAGE && event->status == MIDI_CONTROL) {
		return number == CONTROL_BANK || number == CONTROL_BANK_LOW ||
		       (midi_is_step_control(number) && number != CONTROL_GLIDE_FROM);
	}
	return event->kind == SCORE_RESET ||
	       (event->kind == SCORE_MESSAGE && event->status == MIDI_PROGRAM);
}

static void replay_setup(struct sequence *sequence) {
	for (size_t i = 0; i < sequence->next; i++) {
		if (sets_up(sequence->score, &sequence->score->events[i])) {
			sequencer_play(&sequence->sequencer, &sequence->score->events[i], 0);
		}
	}
}

// Sets programs and controllers as playing from the top would have them before the event `index`.
static void chase(struct sequence *sequence, size_t index) {
	const struct score *score = sequence->score;
	if (index < sequence->chased) {
		sequence->chased_midi = sequence->first_midi;
		sequence->chased = 0;
	}
	// Tunings are kept by the synthesiser, and are no part of a midi_state.
	for (size_t i = sequence->chased;
	     !is_external(sequence) && (i = score_skip_plain(score, i)) < index; i++) {
		if (score->events[i].kind == SCORE_SYSEX) {
			sequencer_play(&sequence->sequencer, &score->events[i], 0);
		}
	}
	size_t checkpoints = sequence->starts_otherwise ? 0 : index / CHECKPOINT_EVENTS;
	if (checkpoints * CHECKPOINT_EVENTS > sequence->chased) {
		sequence->chased_midi = sequence->shared->checkpoints[checkpoints - 1];
		sequence->chased = checkpoints * CHECKPOINT_EVENTS;
	}
	for (; sequence->chased < index; sequence->chased++) {
		midi_state_apply(&sequence->chased_midi, score, &score->events[sequence->chased]);
	}
	sequencer_restore(&sequence->sequencer, &sequence->chased_midi);
}

static void play_up_to_jump(struct sequence *sequence, const struct jump *jump, double frame) {
	if (jump->kind == JUMP_BRANCH) {
		play_before(sequence, frame - BLOCK_TOLERANCE);
		sequencer_release_all(&sequence->sequencer, frame);
	} else if (jump->kind != JUMP_START && sequence->stem.is_first) {
		while (sequence->next < jump->from) {
			play_next(sequence);
		}
	} else if (jump->kind != JUMP_START) {
		play_before(sequence, frame - SEAM_TOLERANCE_SECONDS * sequence->stem.rate);
	}
	sequencer_release_until(&sequence->sequencer, frame);
}

static void sequence_jump(struct stem *stem, const struct jump *jump, double frame) {
	struct sequence *sequence = CONTAINER_OF(stem, struct sequence, stem);
	const struct score *score = sequence->score;
	play_up_to_jump(sequence, jump, frame);
	sequence->next =
		stem->is_first ? jump->to : score_find(score, jump->time - SEAM_TOLERANCE_SECONDS);
	sequence->shift = frame - jump->time * stem->rate;
	if (jump->kind == JUMP_START && is_external(sequence)) {
		replay_setup(sequence);
	}
	if (jump->kind == JUMP_START || jump->kind == JUMP_REPEAT || !score->loops_carry_state) {
		chase(sequence, sequence->next);
	}
}

static void sequence_finish(struct stem *stem, double frame) {
	struct sequence *sequence = CONTAINER_OF(stem, struct sequence, stem);
	play_before(sequence, frame + BLOCK_TOLERANCE);
	sequencer_release_all(&sequence->sequencer, frame);
	sequence->next = sequence->score->event_count;
	sequence->finished = true;
	sequence->finish_frame = frame;
}

static bool sequence_has_tail(const struct stem *stem) {
	const struct sequence *sequence = CONTAINER_OF(stem, struct sequence, stem);
	return sequence->last_sound > 0 &&
	       (double)frame_ring_stored(stem->ring) <
		       (double)sequence->last_sound + SILENCE_SECONDS * stem->rate;
}

static void sequence_destroy(struct stem *stem) {
	struct sequence *sequence = CONTAINER_OF(stem, struct sequence, stem);
	sequence->sequencer.synth->class->close(sequence->sequencer.synth);
	shared_score_release(sequence->shared);
	free(sequence);
}

static const struct stem_class sequence_class = {
	.render = sequence_render,
	.jump = sequence_jump,
	.finish = sequence_finish,
	.has_tail = sequence_has_tail,
	.destroy = sequence_destroy,
};

static void set_first_state(struct sequence *sequence, const struct score *prelude, bool is_full) {
	midi_state_init(&sequence->first_midi, sequence->score);
	for (unsigned channel = 0; is_full && channel < sequence->score->channel_count; channel++) {
		sequence->first_midi.channels[channel].controls[CONTROL_VOLUME] = MIDI_MAX;
	}
	for (size_t i = 0; prelude && i < prelude->event_count; i++) {
		// Only the first sixteen channels have the same numbers in every score.
		if (prelude->events[i].channel < MIDI_CHANNELS) {
			midi_state_apply(&sequence->first_midi, sequence->score,
					 &prelude->events[i]);
		}
	}
	sequence->chased_midi = sequence->first_midi;
	sequence->starts_otherwise = prelude || is_full;
}

struct stem *sequence_stem_open(struct shared_score *shared, const struct score *prelude,
				struct synthesiser *synth, struct fault *fault) {
	struct sequence *sequence = calloc(1, sizeof(*sequence));
	if (!sequence) {
		synth->class->close(synth);
		shared_score_release(shared);
		fault_no_memory(fault);
		return NULL;
	}
	sequence->shared = shared;
	sequence->score = &shared->score;
	sequence->stem = (struct stem){
		.class = &sequence_class,
		.format = shared->score.format,
		.rate = synth->rate,
		.channels = {synthesiser_channels(synth),
			     {SPEAKER_FL, SPEAKER_FR},
			     synth->has_own_send},
		.form = sequence->score,
		.bytes = sizeof(*sequence) + synth->bytes,
		.midi = synth->midi,
	};
	set_first_state(sequence, prelude, synth->starts_at_full_volume);
	sequencer_init(&sequence->sequencer, sequence->score, synth);
	return &sequence->stem;
}
