// Opening and closing the mixer, and what it does on each tick and each event.
#include "compat/sdl_mixer/channels.h"
#include "compat/sdl_mixer/device.h"
#include "compat/sdl_mixer/local_mix.h"
#include "compat/sdl_mixer/music.h"
#include "compat/sdl_mixer/samples.h"
#include "compat/sdl_mixer/sounds.h"
#include "compat/sdl_mixer/stream.h"

#define VOICES 256
#define RATE_MIN 4000
#define RATE_MAX 384000
#define SDL_DEFAULT_RATE 22050
#define SDL_DEFAULT_BLOCK_MS 46

// Comes before both other locks. A callback that runs while closing may open again.
static pthread_mutex_t opening_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static void tick(void) {
	channels_tick();
	music_tick();
	local_mix_tick();
}

static void note_daemon_rate(void) {
	struct ffsnd_hello_result hello = {0};
	if (ffsnd_hello(mixer.ffsnd, &hello) >= 0) {
		mixer.daemon_rate = hello.rate;
	}
}

static void on_event(void *user, const struct ffsnd_event *event) {
	(void)user;
	if (!mixer.opened) {
		return;
	}
	stream_handle_event(event);
	if (event->type == FFSND_EVENT_RECONNECTED) {
		note_daemon_rate();
		channels_restart_voices();
	} else if (event->type == FFSND_EVENT_VOICE_ENDED && event->reason == FFSND_REASON_FAILED) {
		channels_voice_failed(event->voice);
	} else if (event->type == FFSND_EVENT_MUSIC_ENDED) {
		music_track_ended(event->track);
	}
}

// Fills in SDL's defaults for what is 0.
static bool complete_spec(SDL_AudioSpec *spec) {
	spec->freq = spec->freq ? spec->freq : SDL_DEFAULT_RATE;
	spec->format = spec->format ? spec->format : AUDIO_S16;
	spec->channels = spec->channels ? spec->channels : 2;
	if (spec->freq < RATE_MIN || spec->freq > RATE_MAX) {
		return mixer_fail(false, "Unsupported audio frequency");
	}
	if (!samples_is_known(spec->format)) {
		return mixer_fail(false, "Unsupported audio format");
	}
	if (spec->channels > FFSND_SPEAKERS) {
		return mixer_fail(false, "Unsupported number of audio channels.");
	}
	if (!spec->samples) {
		for (spec->samples = 1; spec->samples < spec->freq / 1000 * SDL_DEFAULT_BLOCK_MS;) {
			spec->samples *= 2;
		}
	}
	spec->size = spec->samples * spec->channels * samples_size(spec->format);
	return true;
}

static void close_session(void) {
	mixer_lock_audio();
	struct session *session = mixer.session;
	mixer.opened = 0;
	channels_close();
	local_mix_close();
	sounds_close();
	mixer.session = NULL;
	mixer.ffsnd = NULL;
	mixer_unlock_audio();
	session_close(session);
}

static bool open_session(const SDL_AudioSpec *spec) {
	struct session *session = session_open(&(struct session_options){
		.voices = VOICES, .on_event = on_event, .lock = &mixer.state_lock});
	if (!session) {
		return mixer_fail(false, "Couldn't connect to ffsnd");
	}
	mixer_lock_state();
	mixer.ffsnd = session_handle(session);
	mixer.session = session;
	mixer.spec = *spec;
	mixer.frame_size = spec->size / spec->samples;
	note_daemon_rate();
	stream_open();
	music_set_volume(MIX_MAX_VOLUME);
	bool opened = channels_resize(MIX_CHANNELS) && local_mix_open();
	mixer.opened = opened;
	local_mix_route(); // closing has removed the effects on the whole mix
	mixer_unlock_state();
	if (!opened) {
		close_session();
	}
	return opened;
}

static int count_opened(void) {
	HOLD_STATE;
	return mixer.opened;
}

static void close_once(void) {
	mixer_lock_audio();
	bool is_last = mixer.opened == 1;
	if (is_last) {
		for (int i = 0; i < channels_count(); i++) {
			effects_clear(&channel_at(i)->effects, i);
		}
		effects_clear(local_mix_effects(), MIX_CHANNEL_POST);
		music_halt(IS_SDL2);
		for (int i = 0; i < channels_count(); i++) {
			channel_halt(channel_at(i));
		}
		music_halt(false); // what a callback has started
	} else if (mixer.opened) {
		mixer.opened--;
	}
	mixer_unlock_audio();
	if (is_last) {
		close_session();
		device_close();
	}
}

static bool open_once(SDL_AudioSpec *spec, const char *device) {
	mixer_lock_state();
	bool is_same = mixer.opened && spec->format == mixer.spec.format &&
		       spec->channels == mixer.spec.channels;
	mixer.opened += is_same;
	mixer_unlock_state();
	if (is_same) {
		return true;
	}
	while (count_opened()) {
		close_once();
	}
	if (!complete_spec(spec) || !device_open(spec, device, tick)) {
		return false;
	}
	if (!open_session(spec)) {
		device_close();
		return false;
	}
	return true;
}

static int open_audio(int frequency, Uint16 format, int channels, int frames, const char *device) {
	SDL_AudioSpec spec = {
		.freq = frequency, .format = format, .channels = channels, .samples = frames};
	pthread_mutex_lock(&opening_lock);
	bool opened = open_once(&spec, device);
	pthread_mutex_unlock(&opening_lock);
	return opened ? 0 : -1;
}

int Mix_OpenAudio(int frequency, Uint16 format, int channels, int chunksize) {
	return open_audio(frequency, format, channels, chunksize, NULL);
}

void Mix_CloseAudio(void) {
	pthread_mutex_lock(&opening_lock);
	close_once();
	pthread_mutex_unlock(&opening_lock);
}

int Mix_QuerySpec(int *frequency, Uint16 *format, int *channels) {
	HOLD_STATE;
	if (mixer.opened && frequency) {
		*frequency = mixer.spec.freq;
	}
	if (mixer.opened && format) {
		*format = mixer.spec.format;
	}
	if (mixer.opened && channels) {
		*channels = mixer.spec.channels;
	}
	return mixer.opened;
}

#if IS_SDL2

// The daemon takes any format, so nothing has to change.
int Mix_OpenAudioDevice(int frequency, Uint16 format, int channels, int chunksize,
			const char *device, int allowed_changes) {
	(void)allowed_changes;
	return open_audio(frequency, format, channels, chunksize, device);
}

#if !SDL_MIXER_VERSION_ATLEAST(2, 8, 0)
DECLSPEC void Mix_PauseAudio(int pause_on);
#endif

void Mix_PauseAudio(int pause_on) {
	device_pause(pause_on);
}

#endif
