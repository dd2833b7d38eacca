// ffsnd as a loopback device. The daemon's server runs on a thread of this process, on a manual
// clock, and the game reaches it through libffsnd at $FFSND_SOCKET. The game's thread then calls
// the mixer as the audio thread would, so that no wake-up is timed here or for any other mixer.
#include <err.h>
#include <ffsnd.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "checks.h"
#include "dsp/isa.h"
#include "peer.h"
#include "process/endpoint.h"
#include "server/server.h"
#include "settings/config.h"

#define BLOCK 256
#define HRTF_POLL_US 10000

const bool peer_is_planar = true;

static struct mixer *mixer;
static struct ffsnd *audio;
static unsigned channels;

static void *serve(void *loop) {
	uv_run(loop, UV_RUN_DEFAULT);
	return NULL;
}

static void start_server(const struct peer_setup *setup) {
	static const char *const layouts[] = {[2] = "headphones", [4] = "quad", [6] = "5.1"};
	static struct settings settings;
	static struct endpoint endpoint;
	struct fault fault;
	char voices[16];
	snprintf(voices, sizeof(voices), "%u", setup->voices);
	struct server *server = NULL;
	if (isa_choose(getenv("FFSND_ISA"), &fault) &&
	    settings_set_flag(&settings, SETTING_LAYOUT, layouts[setup->channels], &fault) &&
	    settings_set_flag(&settings, SETTING_VOICES, voices, &fault) &&
	    config_read(&settings, &fault) && endpoint_open(&endpoint, NULL, &fault)) {
		struct server_config config = {endpoint.socket, &settings, OUTPUT_NONE,
					       .manual_clock = true};
		server = server_create(uv_default_loop(), &config, &fault);
	}
	if (!server) {
		errx(EXIT_FAILURE, "%s", fault.message);
	}
	mixer = server_engine(server)->out.mixer;
	pthread_create(&(pthread_t){0}, NULL, serve, uv_default_loop());
}

static bool uses_hrtf(void) {
	struct ffsnd_value status;
	char path[16];
	checked(audio, ffsnd_status(audio, &status));
	ffsnd_value_text(ffsnd_value_get(ffsnd_value_get(status, "output"), "path"), path,
			 sizeof(path));
	return strcmp(path, "hrtf") == 0;
}

unsigned peer_open(const struct peer_setup *setup) {
	channels = setup->channels;
	start_server(setup);
	audio = ffsnd_connect("bench",
			      &(struct ffsnd_connect_options){.on_event = exit_on_error_event});
	while (uses_hrtf() != setup->hrtf) {
		usleep(HRTF_POLL_US);
	}
	if (setup->reverb) {
		checked(audio, ffsnd_reverb_set(audio, "eax.generic", NULL));
	}
	struct ffsnd_sound_options raw = {
		.raw_format = FFSND_FORMAT_S16, .raw_rate = (int)setup->rate, .raw_channels = 1};
	for (unsigned voice = 0; voice < setup->voices; voice++) {
		char name[16];
		snprintf(name, sizeof(name), "%u", voice);
		checked(audio,
			ffsnd_sound_load_data(audio, name, setup->sound,
					      setup->frames * sizeof(*setup->sound), &raw, NULL));
		struct ffsnd_voice_options options = {
			.voice = voice + 1,
			.loop = ffsnd_bool(true),
			.gain = ffsnd_float(PEER_GAIN),
			.pitch = ffsnd_float(setup->pitches[voice]),
			.position = ffsnd_vector(0, 0, 1),
			.reverb = ffsnd_float(setup->reverb),
		};
		checked(audio, ffsnd_voice_play(audio, name, &options));
	}
	checked(audio, ffsnd_sync(audio));
	return BLOCK;
}

void peer_print_name(void) {
	printf("ffsnd\n");
}

void peer_move(unsigned voice, float right, float ahead) {
	struct ffsnd_voice_options moved = {sizeof(moved),
					    .position = ffsnd_vector(right, 0, ahead)};
	checked(audio, ffsnd_voice_set(audio, voice + 1, &moved));
}

static void take_block(void *context, const float planes[SPEAKER_COUNT][MIX_BLOCK]) {
	float **out = context;
	for (size_t channel = 0; channel < channels; channel++) {
		memcpy(*out + channel * BLOCK, planes[channel], sizeof(planes[channel]));
	}
	*out += MIX_BLOCK;
}

void peer_render(float *out) {
	checked(audio, ffsnd_update(audio));
	mixer_run(mixer, BLOCK, false, take_block, &out);
}

void peer_check_playing(unsigned voice) {
	struct ffsnd_voice_status_result status = {0};
	checked(audio, ffsnd_voice_peek(audio, voice + 1, &status));
	if (status.state != FFSND_VOICE_STATE_PLAYING) {
		errx(EXIT_FAILURE, "voice %u is not playing", voice);
	}
}
