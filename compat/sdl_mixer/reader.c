#include "compat/sdl_mixer/reader.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "compat/common/log.h"
#include "compat/sdl_mixer/connection.h"

#define READ_FRAMES 2048
#define AHEAD_SECONDS 0.5
#define RETRY_US 50000
#define OFFSET_MS_MAX 1e11 // the daemon's

struct reader {
	struct source *source;
	struct music_place place;
	int rate, channels;

	pthread_mutex_t lock; // for the rest
	pthread_cond_t changed;
	bool is_closed, is_complete;
	size_t stored, taken, capacity; // frames
	float ring[];                   // in stereo
};

void music_place_apply(struct music_place place, struct ffsnd_music_options *options) {
	options->loop = ffsnd_bool(place.passes != 1);
	options->loop_count = place.passes > 1 ? place.passes : 0;
	options->offset_ms = MIN(place.seconds * 1000, OFFSET_MS_MAX);
}

// Of more than two channels, the front pair is kept.
static void store(struct reader *reader, const float *samples, int frames, int channels) {
	pthread_mutex_lock(&reader->lock);
	for (int i = 0; i < frames; i++, samples += channels) {
		float *frame = &reader->ring[reader->stored++ % reader->capacity * 2];
		frame[0] = samples[0];
		frame[1] = samples[channels > 1];
	}
	pthread_mutex_unlock(&reader->lock);
}

// False once it is closed.
static bool wait_for_room(struct reader *reader, size_t frames) {
	pthread_mutex_lock(&reader->lock);
	while (!reader->is_closed && reader->stored - reader->taken + frames > reader->capacity) {
		pthread_cond_wait(&reader->changed, &reader->lock);
	}
	bool is_open = !reader->is_closed;
	pthread_mutex_unlock(&reader->lock);
	return is_open;
}

static int read_job(struct ffsnd *ffsnd, const char *name, void *user) {
	struct reader *reader = user;
	if (!wait_for_room(reader, 0)) {
		return 0;
	}
	struct source_request request = source_request(reader->source);
	struct music_place place = reader->place;
	place.seconds += (double)reader->stored / reader->rate;
	music_place_apply(place, &request.options);
	struct ffsnd_sound_info_result info = {0};
	int error = ffsnd_decoder_open(ffsnd, name, request.path, reader->rate, &request.options,
				       &info);
	free(request.copy);
	if (error < 0) {
		return error;
	}
	int frames = READ_FRAMES;
	while (frames == READ_FRAMES && wait_for_room(reader, READ_FRAMES)) {
		float samples[READ_FRAMES * FFSND_SPEAKERS];
		ffsnd_update(ffsnd); // discards the client's events
		frames = ffsnd_decoder_read(ffsnd, name, READ_FRAMES, samples, COUNT_OF(samples));
		store(reader, samples, frames, info.channels);
	}
	ffsnd_decoder_close(ffsnd, name);
	return frames;
}

static void *run(void *user) {
	struct reader *reader = user;
	pthread_setname_np(pthread_self(), "ffsnd-reader");
	int error;
	while ((error = connection_run(read_job, reader, CONNECTION_PATIENCE_MS)) < 0 &&
	       (error == FFSND_ERROR_OFFLINE || error == FFSND_ERROR_TIMEOUT) &&
	       wait_for_room(reader, 0)) {
		usleep(RETRY_US);
	}
	pthread_mutex_lock(&reader->lock);
	if (error < 0 && !reader->is_closed) {
		log_once("SDL_mixer: music: %s", SDL_GetError());
	}
	reader->is_complete = true;
	while (!reader->is_closed) {
		pthread_cond_wait(&reader->changed, &reader->lock);
	}
	pthread_mutex_unlock(&reader->lock);
	source_release(reader->source);
	free(reader);
	return NULL;
}

struct reader *reader_open(struct source *source, struct music_place place) {
	size_t capacity =
		(size_t)(AHEAD_SECONDS * mixer.spec.freq) + mixer.spec.samples + READ_FRAMES;
	struct reader *reader = malloc(sizeof(*reader) + capacity * 2 * sizeof(float));
	if (!reader) {
		return NULL;
	}
	*reader = (struct reader){source_share(source),      place,
				  mixer.spec.freq,           mixer.spec.channels,
				  PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
				  .capacity = capacity};
	pthread_t thread;
	if (!mixer_start_thread(&thread, run, reader)) {
		source_release(source);
		free(reader);
		return NULL;
	}
	pthread_detach(thread);
	return reader;
}

// The thread frees it, so that nobody waits for a call that is under way.
void reader_close(struct reader *reader) {
	if (reader) {
		pthread_mutex_lock(&reader->lock);
		reader->is_closed = true;
		pthread_cond_signal(&reader->changed);
		pthread_mutex_unlock(&reader->lock);
	}
}

size_t reader_mix(struct reader *reader, float *mix, size_t frames, float gain) {
	pthread_mutex_lock(&reader->lock);
	size_t ready = reader->stored - reader->taken;
	frames = ready >= frames ? frames : reader->is_complete ? ready : 0;
	for (size_t i = 0; i < frames; i++, mix += reader->channels) {
		const float *frame = &reader->ring[reader->taken++ % reader->capacity * 2];
		if (reader->channels == 1) {
			mix[0] += gain * (frame[0] + frame[1]) / 2;
		} else {
			mix[0] += gain * frame[0];
			mix[1] += gain * frame[1];
		}
	}
	pthread_cond_signal(&reader->changed);
	pthread_mutex_unlock(&reader->lock);
	return frames;
}

bool reader_has_ended(struct reader *reader) {
	pthread_mutex_lock(&reader->lock);
	bool has_ended = reader->is_complete && reader->taken == reader->stored;
	pthread_mutex_unlock(&reader->lock);
	return has_ended;
}
