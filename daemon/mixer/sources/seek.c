#include "mixer/sources/seek.h"

#include <math.h>

#include "mixer/sources/publish.h"

uint64_t seek_frame_of(const struct mixer *mixer, const struct playhead *head,
		       struct sound_offset offset) {
	double rate = round(head->unit_step * mixer->config.rate);
	return offset.frames + (uint64_t)round(offset.ms * rate / 1000);
}

// Whether the voice's own playhead is part of what is heard, or the last seek has yet to be.
static bool is_heard(const struct mixer *mixer, const struct source *source) {
	return !source->seeks ||
	       (source->seeks == 1 && source->filters->seek.left < mixer->smoothing);
}

// Nothing of it has been mixed, so it starts as a play with that offset would.
static void move_start(const struct mixer *mixer, struct source *source, bool from_top) {
	uint64_t start = source->born == mixer->clock ? mixer->clock : mixer->horizon;
	if (!source->stopping && !source->command->ramp_frames) {
		source->fade = from_top ? ramp_steady(1)
					: (struct ramp){start, start + mixer->smoothing, 0, 1};
	}
}

void seek_voice(struct mixer *mixer, struct source *source, struct sound_offset offset) {
	struct playhead *head = &source->inputs[0].head;
	struct seek_fade *fade = &source->filters->seek;
	uint64_t frame = seek_frame_of(mixer, head, offset);
	if (source->is_new) {
		move_start(mixer, source, frame <= head->origin);
	} else if (source->state == SOURCE_AWAKE && is_heard(mixer, source)) {
		fade->left = source->seeks ? fade->left : mixer->smoothing;
		fade->from[source->seeks++] = *head;
		source->fast_path = false;
	}
	playhead_seek(head, frame, source->controls.now.loop);
	source->marked_at = MIX_NEVER;
	publish_note_jump(mixer, source);
}

static void crossfade(float planes[][MIX_BLOCK], float incoming[][MIX_BLOCK], unsigned channels,
		      unsigned done, unsigned length) {
	for (unsigned channel = 0; channel < channels; channel++) {
		for (unsigned i = 0; i < MIX_BLOCK; i++) {
			float part = (float)(done + i) / (float)length;
			planes[channel][i] += (incoming[channel][i] - planes[channel][i]) * part;
		}
	}
}

void seek_read(const struct mixer *mixer, struct source *source, float planes[][MIX_BLOCK]) {
	struct playhead *head = &source->inputs[0].head;
	struct seek_fade *fade = &source->filters->seek;
	float pitch = source->block_pitch;
	// A queue may have lost the buffer that the voice is leaving.
	for (unsigned i = 0; head->is_queue && i < source->seeks; i++) {
		if (playhead_is_overtaken(&fade->from[i])) {
			splice_break(&source->inputs[0].splice);
		}
	}
	playhead_read(&fade->from[0], pitch, 0, planes);
	// A voice that is pausing fades out where it was, and will resume on the very frame sought.
	if (source->paused && fade->left == mixer->smoothing) {
		return;
	}
	alignas(64) float incoming[CHANNELS_MAX][MIX_BLOCK];
	playhead_read(source->seeks == 1 ? head : &fade->from[1], pitch, 0, incoming);
	if (source->seeks > 1 && !source->paused) {
		playhead_skip(head, pitch, 0);
	}
	crossfade(planes, incoming, head->channels, mixer->smoothing - fade->left,
		  mixer->smoothing);
	fade->left -= MIX_BLOCK;
	if (fade->left == 0 && --source->seeks) {
		fade->from[0] = fade->from[1];
		fade->left = mixer->smoothing;
	}
}
