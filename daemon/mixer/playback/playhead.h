// The resampler: reads a sample or a ring buffer at any pitch, a block at a time. For the audio
// thread: nothing here allocates, and the bytes depend only on the calls made. A playhead may be
// copied.
//
// No delay is added. At the output's own rate and pitch 1, the source's own samples come out.
#ifndef FFSND_PLAYHEAD_H
#define FFSND_PLAYHEAD_H

#include "dsp/copies.h"
#include "dsp/mix.h"
#include "mixer/playback/frame_ring.h"
#include "mixer/playback/prefetch.h"
#include "mixer/playback/sample.h"

// Pitches outside this range, as Doppler can give, are clamped to it.
#define PLAYHEAD_PITCH_MIN (1.0F / 256)
#define PLAYHEAD_PITCH_MAX ((float)SAMPLE_PITCH_MAX)

// The fields are the playhead's own, but `channels` and `unit_step` may be read.
struct playhead {
	// What most blocks of a voice need comes first.
	struct straight_run straight_run; // in `last_band`
	struct copy_cache *cache;
	uint64_t step;   // in units of 2^-32
	float pitch;     // that `step` and `band` were worked out for
	int band;        // the copy or filter that suits `step`
	int last_band;   // the one that the last block ended on
	bool has_frames; // the source's own samples can be had
	bool is_queue, looping;
	uint64_t frames; // of a sample; a ring has UINT64_MAX
	struct play_position position;

	const struct sample *sample; // or
	struct frame_ring *ring;
	unsigned channels;
	struct loop loop;
	unsigned passes;     // through the loop; 0 is endless
	unsigned copy_count; // 0: it is read through a sinc
	double unit_step;    // frames of the source for each of the output, at pitch 1
	// Of a queue: the oldest frame when it started, before which it reads silence, and the last
	// frame that a removal has made it skip to.
	uint64_t origin, skipped_to;
};

// The loop is the sample's, or the whole of it when it has none. While looping, an offset past
// the loop's end folds into the loop. After `passes` times through, the rest of the file plays.
// A queue starts no earlier than its oldest frame.
void playhead_start_sample(struct playhead *head, const struct sample *sample,
			   struct copy_cache *cache, double offset_ms, bool looping,
			   unsigned passes);
// For any but a ring. A frame folds into the loop as an offset does, and the passes left are kept.
void playhead_seek(struct playhead *head, uint64_t frame, bool looping);
// Starts where the ring was last played to.
void playhead_start_ring(struct playhead *head, struct frame_ring *ring, unsigned output_rate);
// Once the loop's end has been passed, switching it on changes nothing.
void playhead_set_looping(struct playhead *head, bool looping);

// These three play frames `first` to DSP_BLOCK of a block, and give the frame of the block that
// the sound stopped before. That is DSP_BLOCK unless the source ended or a ring underran, which
// holds its position. A sound can also end exactly with a block: ask playhead_ended().

// Fills a whole plane for each channel, with silence outside the frames played.
unsigned playhead_read(struct playhead *head, float pitch, unsigned first,
		       float planes[][DSP_BLOCK]);
// For a source of one channel: adds it to the targets, as mix_add() does.
unsigned playhead_mix(struct playhead *head, float pitch, unsigned first,
		      const struct mix_gain *targets, unsigned target_count);
// Only moves, at almost no cost: for a sound that cannot be heard.
unsigned playhead_skip(struct playhead *head, float pitch, unsigned first);

// These two are for a sample that is no queue, and agree with skipping it block by block.

// Moves on by any number of output frames.
void playhead_advance(struct playhead *head, float pitch, uint64_t count);
// The output frames until its end, or UINT64_MAX if it has none. False if they are too many to
// count.
bool playhead_time_left(const struct playhead *head, float pitch, uint64_t *count);

// Prefetches the samples of the next block.
static ALWAYS_INLINE void playhead_prefetch(const struct playhead *head) {
	if (head->straight_run.end) {
		uint64_t fixed =
			copy_distance((unsigned)head->band, play_position_fixed(&head->position));
		prefetch(head->straight_run.taps + (fixed >> FRACTION_BITS),
			 SAMPLE_BLOCK_BYTES + CACHE_LINE);
	}
}

// True if the frames that it was to play next have been removed from its queue.
bool playhead_is_overtaken(const struct playhead *head);
// Changes whenever a flush or a removal makes it skip frames.
uint64_t playhead_skipped_to(const struct playhead *head);
bool playhead_ring_ended(const struct playhead *head);

static inline bool playhead_ended(const struct playhead *head) {
	return head->frames == UINT64_MAX ? playhead_ring_ended(head)
					  : head->position.frame >= head->frames;
}

// False when a ring would underrun within that many output frames.
bool playhead_ready(const struct playhead *head, float pitch, unsigned frames);
// The next frame to be played, of the file or the ring.
double playhead_position(const struct playhead *head);
// How many more times it will go through the loop, counting this pass; 0 is endless.
unsigned playhead_passes_left(const struct playhead *head);
// Output frames from now until the first one at or past this frame of a ring; 0 if it is behind.
uint64_t playhead_frames_until(const struct playhead *head, float pitch, double ring_frame);

#endif
