#include "compat/sdl_mixer/stream.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define SOUND "mix"
#define PRIORITY 255
// How far ahead of the speakers blocks are mixed, besides the output's latency. An underrun makes
// it grow, and it shrinks again.
#define LEAD_SECONDS 0.025
#define LEAD_SECONDS_MAX 0.25
#define LATENCY_SECONDS_MAX 0.5
#define LEAD_GROWTH 1.5
#define LEAD_SHRINKING 0.001 // seconds a second
// With this much more than the lead unheard, the daemon has stalled, and blocks are dropped.
#define STALL_SECONDS 0.2
#define SMOOTHING_SECONDS 0.003 // over which the daemon fades a stream back in
#define IDLE_SECONDS 1          // then its voice stops, so that the output can sleep

static struct stream {
	double latency, lead; // seconds; the first is the greatest of late
	double last_tick, last_due;
	double ahead; // frames that have been mixed and are not yet due at the speakers

	bool is_offline;
	bool is_flowing; // the last block was sent
	int64_t voice;
	enum ffsnd_bus bus;
	int64_t written, heard; // frames
} stream;

void stream_open(void) {
	stream = (struct stream){.lead = LEAD_SECONDS};
	ffsnd_stream_open(mixer.ffsnd, SOUND, FFSND_FORMAT_F32, mixer.spec.freq,
			  mixer.spec.channels);
}

void stream_handle_event(const struct ffsnd_event *event) {
	if (event->type == FFSND_EVENT_DISCONNECTED || event->type == FFSND_EVENT_RECONNECTED) {
		stream.is_offline = event->type == FFSND_EVENT_DISCONNECTED;
		stream.is_flowing = false;
		stream.voice = stream.written = stream.heard = 0;
	} else if (event->type == FFSND_EVENT_VOICE_ENDED && event->voice == stream.voice) {
		stream.voice = 0;
	} else if (event->type == FFSND_EVENT_STREAM_STARVED && stream.is_flowing) {
		stream.lead = fmin(stream.lead * LEAD_GROWTH, LEAD_SECONDS_MAX);
	}
}

static double unheard(void) {
	return (double)(stream.written - stream.heard);
}

static void stop_voice(void) {
	if (stream.voice) {
		ffsnd_voice_stop(mixer_command(), stream.voice, NULL);
	}
	stream.voice = 0;
}

static void follow_voice(double now) {
	struct ffsnd_voice_status_result status = {sizeof(status)};
	struct ffsnd_clock_result clock = {0};
	if (ffsnd_clock_peek(mixer.ffsnd, &clock) >= 0) {
		double latency = (double)clock.latency_frames / mixer.daemon_rate;
		stream.latency = fmin(fmax(stream.latency, latency), LATENCY_SECONDS_MAX);
		ffsnd_voice_peek(mixer.ffsnd, stream.voice, &status);
	} else { // the daemon does not say what has been heard
		status.frame = stream.written - (int64_t)stream.ahead;
	}
	if (status.frame > stream.heard) {
		stream.heard = MIN(status.frame, stream.written);
		stream.ahead = stream.is_flowing ? unheard() : stream.ahead;
	}
	if (!stream.is_flowing && now > stream.last_due + IDLE_SECONDS) {
		stop_voice();
	}
}

int stream_advance(bool is_wanted) {
	double now = mixer_now(), elapsed = now - stream.last_tick;
	stream.last_tick = now;
	stream.ahead = fmax(0, stream.ahead - elapsed * mixer.spec.freq);
	stream.lead = fmax(LEAD_SECONDS, stream.lead - elapsed * LEAD_SHRINKING);
	stream.latency = fmax(0, stream.latency - elapsed * LEAD_SHRINKING);
	stream.is_flowing &= is_wanted;
	if (stream.voice) {
		follow_voice(now);
	}
	double missing = (stream.latency + stream.lead) * mixer.spec.freq - stream.ahead;
	return is_wanted && missing > 0 ? (int)ceil(missing / mixer.spec.samples) : 0;
}

static void send_frames(const float *samples, int64_t frames) {
	size_t size = (size_t)frames * mixer.spec.channels * sizeof(float);
	if (samples && ffsnd_stream_write(mixer_command(), SOUND, samples, size) >= 0) {
		stream.written += frames;
	}
}

// Blocks that were not sent may have used up the lead, which silence then restores.
static void restore_lead(void) {
	int64_t frames =
		(int64_t)fmax(stream.ahead - unheard(), SMOOTHING_SECONDS * mixer.spec.freq);
	float *silence = calloc(frames, mixer.spec.channels * sizeof(float));
	send_frames(silence, frames);
	free(silence);
}

// A voice cannot change bus, and a stream has one voice at a time.
static void start_voice(enum ffsnd_bus bus) {
	stop_voice();
	int64_t voice = ffsnd_voice_play(mixer_command(), SOUND,
					 OPTIONS(voice, .pan_law = FFSND_PAN_BALANCE,
						 .priority = ffsnd_int(PRIORITY), .bus = bus));
	stream.voice = MAX(voice, 0);
	stream.bus = bus;
}

void stream_write(const float *block, enum ffsnd_bus bus) {
	bool is_stalled =
		unheard() / mixer.spec.freq > stream.latency + stream.lead + STALL_SECONDS;
	bool is_sent = block && !stream.is_offline && !is_stalled;
	if (is_sent && !stream.is_flowing) {
		restore_lead();
	}
	if (is_sent) {
		send_frames(block, mixer.spec.samples);
	}
	if (block && !stream.is_offline && (!stream.voice || bus != stream.bus)) {
		start_voice(bus);
	}
	stream.is_flowing = is_sent;
	stream.ahead += mixer.spec.samples;
	if (block) {
		stream.last_due = stream.last_tick + stream.ahead / mixer.spec.freq;
	}
}
