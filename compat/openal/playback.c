#include "compat/openal/playback.h"

#include <math.h>
#include <time.h>

#include "common/clock.h"
#include "compat/openal/formats.h"
#include "compat/openal/queue.h"

// Good to a few milliseconds, which is enough while nothing is heard, and a fifth of the cost.
static int64_t coarse_ns(void) {
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static void stop_voice(struct context *context, struct source *source) {
	if (source->voice) {
		ffsnd_voice_stop(context_handle(context), source->voice, NULL);
		session_send(context->session);
		source->voice = 0;
	}
}

void playback_finish(struct context *context, struct source *source) {
	source->state = AL_STOPPED;
	source->voice = 0;
	source->starts_with_others = false;
	queue_close(context, source);
}

static void run_on(struct context *context, struct source *source, double seconds) {
	const struct queue *queue = &source->queue;
	if (!queue->model) {
		playback_finish(context, source);
		return;
	}
	source->frame += seconds * fminf(source->pitch, FLT_MAX) * queue->model->rate;
	double start = (double)queue->first, end = (double)queue->end;
	if (source->looping && source->type == AL_STATIC) {
		end = start + queue->model->loop_end;
		start += queue->model->loop_start;
	}
	if (source->frame >= end && source->looping) {
		source->frame = start + fmod(source->frame - start, end - start);
	} else if (source->frame >= end) {
		playback_finish(context, source);
	}
}

static void refresh(struct context *context, struct source *source, int64_t now) {
	if (source->voice) {
		const struct queue *queue = &source->queue;
		struct ffsnd_voice_status_result status = {sizeof(status)};
		ffsnd_voice_peek(context_handle(context), source->voice, &status);
		if (status.state == FFSND_VOICE_STATE_ENDED) {
			playback_finish(context, source);
		} else if (status.state != FFSND_VOICE_STATE_WAITING) {
			int64_t frame =
				status.frame + (queue->is_open ? queue->origin : queue->first);
			source->frame = (double)(frame > queue->first ? frame : queue->first);
		}
	} else if (!context->is_online && !context->device->is_paused) {
		run_on(context, source, (double)(now - source->counted_ns) / NS_PER_SECOND);
	}
	source->counted_ns = now;
}

void playback_refresh(struct context *context, struct source *source) {
	if (source->state == AL_PLAYING) {
		refresh(context, source, coarse_ns());
	}
}

void playback_refresh_all(struct context *context) {
	int64_t now = coarse_ns();
	FOR_EACH_SOURCE(source, context) {
		if (source->state == AL_PLAYING) {
			refresh(context, source, now);
		}
	}
}

static double units_per_frame(const struct buffer *model, ALenum unit) {
	return unit == AL_BYTE_OFFSET ? format_frame_size(model->format) : 1;
}

// Has a new voice start there. False if the offset is past the end.
static bool start_at(struct context *context, struct source *source, ALenum unit, double offset) {
	const struct queue *queue = &source->queue;
	if (!queue->model) {
		return false;
	}
	double frames = unit == AL_SEC_OFFSET ? offset * queue->model->rate
					      : offset / units_per_frame(queue->model, unit);
	if (frames >= (double)(queue->end - queue->first)) {
		return false;
	}
	stop_voice(context, source);
	source->frame = (double)queue->first + floor(frames);
	source->counted_ns = coarse_ns();
	source_change(context, source);
	return true;
}

static bool voice_has_ended(struct context *context, const struct source *source) {
	struct ffsnd_voice_status_result status = {sizeof(status)};
	ffsnd_voice_peek(context_handle(context), source->voice, &status);
	return status.state == FFSND_VOICE_STATE_ENDED;
}

void playback_play(struct context *context, struct source *source) {
	if (source->state == AL_PAUSED) {
		// If the voice ran out before the pause took hold, a new one plays the rest.
		if (source->voice && source->frame < (double)source->queue.end &&
		    voice_has_ended(context, source)) {
			source->voice = 0;
		}
		source->counted_ns = coarse_ns();
		source_change(context, source);
	} else if (!(source->offset_unit &&
		     start_at(context, source, source->offset_unit, source->offset)) &&
		   !start_at(context, source, AL_SAMPLE_OFFSET, 0)) {
		stop_voice(context, source);
		playback_finish(context, source);
		source->offset_unit = AL_NONE;
		return;
	}
	source->offset_unit = AL_NONE;
	source->state = AL_PLAYING;
}

void playback_pause(struct context *context, struct source *source) {
	playback_refresh(context, source);
	if (source->state == AL_PLAYING) {
		source->state = AL_PAUSED;
		source_change(context, source);
	}
}

void playback_stop(struct context *context, struct source *source) {
	source->offset_unit = AL_NONE;
	if (source->state != AL_INITIAL) {
		stop_voice(context, source);
		playback_finish(context, source);
	}
}

void playback_rewind(struct context *context, struct source *source) {
	playback_stop(context, source);
	source->state = AL_INITIAL;
}

ALenum playback_seek(struct context *context, struct source *source, ALenum unit, double offset) {
	if (!(offset >= 0)) {
		return AL_INVALID_VALUE;
	}
	playback_refresh(context, source);
	if (source_is_active(source)) {
		return start_at(context, source, unit, offset) ? AL_NO_ERROR : AL_INVALID_VALUE;
	}
	source->offset_unit = unit;
	source->offset = offset;
	return AL_NO_ERROR;
}

static double in_unit(const struct queue *queue, int64_t frame, ALenum unit) {
	if (!queue->model) {
		return 0;
	}
	double frames = (double)(frame - queue->first);
	return unit == AL_SEC_OFFSET ? frames / queue->model->rate
				     : frames * units_per_frame(queue->model, unit);
}

double playback_offset(struct context *context, struct source *source, ALenum unit) {
	playback_refresh(context, source);
	return source_is_active(source) ? in_unit(&source->queue, (int64_t)source->frame, unit) : 0;
}

double playback_length(const struct source *source, ALenum unit) {
	return in_unit(&source->queue, source->queue.end, unit);
}

size_t playback_processed(struct context *context, struct source *source) {
	playback_refresh(context, source);
	if (source->looping || source->type != AL_STREAMING || source->state == AL_INITIAL) {
		return 0;
	}
	return source->state == AL_STOPPED
		       ? source->queue.count
		       : queue_count_before(&source->queue, (int64_t)source->frame);
}
