#include "compat/sdl_mixer/stream.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define SOUND "mix"
#define PRIORITY 255
// How far ahead of the speakers blocks are mixed, besides the output's latency. An underrun makes
// it grow, and it shrinks again.
#define LEAD_SECONDS 0.025
#define LEAD_SECONDS_MAX 0.4
#define LEAD_GROWTH 1.5
#define LEAD_SHRINKING 0.0005 // seconds a second
// With this much more than the lead unheard, the daemon has stalled, and blocks are dropped.
#define STALL_SECONDS 0.2

static struct {
	double least_lead, lead; // seconds
	double last_tick;
	double ahead; // frames that have been mixed and are not yet due at the speakers

	int64_t voice; // 0 while nothing is sent
	enum ffsnd_bus bus;
	int64_t written, heard, removed; // frames of the queue
	int64_t first_end;               // of the silence that it began with
} stream;

void stream_open(void) {
	struct ffsnd_hello_result hello = {0};
	struct ffsnd_clock_result clock = {0};
	ffsnd_clock_get(mixer.ffsnd, &clock);
	ffsnd_hello(mixer.ffsnd, &hello);
	stream.least_lead = LEAD_SECONDS + (double)clock.latency_frames / MAX(hello.rate, 1);
	stream.lead = stream.least_lead;
	stream.voice = 0;
	stream.ahead = 0;
}

static void remove_heard(void) {
	for (;;) {
		int64_t end = stream.removed < stream.first_end ? stream.first_end
								: stream.removed + mixer.spec.samples;
		if (end + mixer.spec.samples > stream.heard) { // the resampler looks back
			return;
		}
		ffsnd_queue_remove(mixer_command(), SOUND, 1);
		stream.removed = end;
	}
}

static void follow_voice(void) {
	struct ffsnd_voice_status_result status = {sizeof(status)};
	ffsnd_voice_peek(mixer.ffsnd, stream.voice, &status);
	if (status.state == FFSND_VOICE_STATE_ENDED) {
		stream.voice = 0;
		if (stream.heard > 0) {
			stream.lead = fmin(stream.lead * LEAD_GROWTH,
					   fmax(LEAD_SECONDS_MAX, stream.least_lead));
		}
	} else if (status.frame > stream.heard) {
		stream.heard = status.frame;
		stream.ahead = (double)(stream.written - stream.heard);
		remove_heard();
	}
}

int stream_advance(bool is_wanted) {
	double now = mixer_now(), elapsed = now - stream.last_tick;
	stream.last_tick = now;
	stream.ahead = fmax(0, stream.ahead - elapsed * mixer.spec.freq);
	stream.lead = fmax(stream.least_lead, stream.lead - elapsed * LEAD_SHRINKING);
	if (!is_wanted) {
		stream.voice = 0; // it plays out what it has
		stream.ahead = 0;
		return 0;
	}
	if (stream.voice) {
		follow_voice();
	}
	return (int)fmax(0, ceil((stream.lead * mixer.spec.freq - stream.ahead) / mixer.spec.samples));
}

static void append(const float *samples, int64_t frames) {
	size_t size = (size_t)frames * mixer.spec.channels * sizeof(float);
	if (ffsnd_queue_append(mixer_command(), SOUND, samples, size) >= 0) {
		stream.written += frames;
	}
}

// Blocks that were not sent may have used up the lead, which silence then restores.
static void begin(const float *block, enum ffsnd_bus bus) {
	ffsnd_queue_open(mixer_command(), SOUND, FFSND_FORMAT_F32, mixer.spec.freq,
			 mixer.spec.channels);
	stream.written = stream.heard = stream.removed = 0;
	int64_t frames = (int64_t)stream.ahead;
	float *silence = frames ? calloc(frames, mixer.spec.channels * sizeof(float)) : NULL;
	if (silence) {
		append(silence, frames);
	}
	free(silence);
	stream.first_end = stream.written;
	append(block, mixer.spec.samples);
	int64_t voice = ffsnd_voice_play(mixer_command(), SOUND,
					 OPTIONS(voice, .pan_law = FFSND_PAN_BALANCE,
						 .priority = ffsnd_int(PRIORITY), .bus = bus));
	stream.voice = MAX(voice, 0);
	stream.bus = bus;
}

void stream_write(const float *block, enum ffsnd_bus bus) {
	double unheard = (double)(stream.written - stream.heard) / mixer.spec.freq;
	if (!block) {
		stream.voice = 0;
	} else if (!stream.voice || bus != stream.bus) {
		begin(block, bus);
	} else if (unheard < stream.lead + STALL_SECONDS) {
		append(block, mixer.spec.samples);
	}
	stream.ahead += mixer.spec.samples;
}
