#include "compat/sdl_mixer/music.h"

#include <stdlib.h>
#include <sys/param.h>

#include "compat/common/log.h"
#include "compat/sdl_mixer/fade.h"
#include "compat/sdl_mixer/reader.h"

#define CHANNEL 0
// The callback comes this early, so that the music which it starts can follow without a gap.
#define CALLBACK_LEAD_SECONDS 0.1

static struct {
	struct music_file *file;
	bool has_ended;
	struct fade fade;

	int64_t track;      // 0 while the daemon does not play it
	int track_passes;   // as of its start or last seek
	double track_start; // in seconds
	bool is_cued;       // it was started to follow another, and may still wait for that
	struct reader *reader;
	struct music_place place; // where the reader's last block began
	size_t block_frames;      // in that block
} now_playing;

static int volume = MIX_MAX_VOLUME;
static bool paused, hooked;
static double held_since;
static enum mix_use mix_use;
static void (*finished_callback)(void);
static bool follows; // the callback is running, and the last track has yet to end

struct music_file *music_playing(void) {
	return now_playing.file;
}

static bool is_held(void) {
	return paused || hooked;
}

// A fade stands still with the music.
static double fade_time(void) {
	return is_held() ? held_since : mixer_now();
}

static float full_gain(void) {
	return now_playing.file->info.gain * (float)volume / MIX_MAX_VOLUME;
}

static float present_gain(void) {
	return full_gain() * fade_level(&now_playing.fade, fade_time());
}

static void send_fade(void) {
	float left_ms = fade_left_ms(&now_playing.fade, fade_time());
	if (now_playing.track && left_ms > 0 && !is_held()) {
		float target = full_gain() * fade_target(&now_playing.fade);
		ffsnd_track_set(
			mixer_command(), now_playing.track,
			OPTIONS(music_set, .ramp_ms = left_ms, .gain = ffsnd_float(target)));
	}
}

static void send_settings(void) {
	if (now_playing.track) {
		ffsnd_track_set(mixer_command(), now_playing.track,
				OPTIONS(music_set, .gain = ffsnd_float(present_gain()),
					.paused = ffsnd_bool(is_held())));
		send_fade();
	}
}

// Into the file, as the daemon does it.
static struct music_place fold(struct music_place place) {
	const struct music_info *info = &now_playing.file->info;
	double end = info->loop_end > 0 ? info->loop_end : info->duration;
	double length = end - info->loop_start;
	if (length > 0 && place.seconds >= end) {
		double skipped = floor((place.seconds - info->loop_start) / length);
		skipped = place.passes ? fmin(skipped, place.passes - 1) : skipped;
		place.seconds -= skipped * length;
		place.passes -= place.passes ? (int)skipped : 0;
	}
	return place;
}

static struct music_place present_place(void) {
	if (!now_playing.track) {
		return fold(now_playing.place);
	}
	struct ffsnd_music_status_result status = {sizeof(status)};
	ffsnd_track_peek(mixer.ffsnd, now_playing.track, &status);
	int passes = now_playing.track_passes;
	bool waits = now_playing.is_cued && status.position_ms == 0 && !status.loops;
	return (struct music_place){waits ? now_playing.track_start : status.position_ms / 1000,
				    passes ? (int)MAX(1, passes - status.loops) : 0};
}

static bool is_near_end(struct music_place place) {
	return place.passes == 1 &&
	       place.seconds >= now_playing.file->info.duration - CALLBACK_LEAD_SECONDS;
}

static bool start_track(struct music_place place) {
	static int64_t tracks;
	struct source_request request = source_request(now_playing.file->source);
	music_place_apply(place, &request.options);
	request.options.channel = ffsnd_int(CHANNEL);
	request.options.on = follows ? FFSND_ON_END : 0;
	request.options.gain = ffsnd_float(present_gain());
	request.options.paused = ffsnd_bool(is_held());
	request.options.track = tracks = tracks % INT32_MAX + 1;
	int error = ffsnd_music_play(mixer_command(), request.path, &request.options);
	free(request.copy);
	if (error < 0) {
		log_once("SDL_mixer: %s", ffsnd_error_message(mixer.ffsnd));
		return mixer_fail(false, ffsnd_error_message(mixer.ffsnd));
	}
	now_playing.track = tracks;
	now_playing.track_passes = place.passes;
	now_playing.is_cued = follows;
	now_playing.track_start = place.seconds;
	send_fade();
	return true;
}

static void stop_track(void) {
	if (now_playing.track) {
		ffsnd_track_stop(mixer_command(), now_playing.track, NULL);
	}
	now_playing.track = 0;
}

static void close_reader(void) {
	reader_close(now_playing.reader);
	now_playing.reader = NULL;
}

// Gives it a track, a reader or both, as the use of the mix calls for. A port's is not in the mix.
static bool route(struct music_place place) {
	enum mix_use use = now_playing.file->source->is_on_port ? MIX_UNUSED : mix_use;
	if (use == MIX_UNUSED) {
		close_reader();
	} else if (!now_playing.reader) {
		now_playing.place = place;
		now_playing.block_frames = 0;
		now_playing.reader = reader_open(now_playing.file->source, place);
	}
	if (use == MIX_CHANGED) {
		stop_track();
	} else if (use != MIX_ON_TRIAL && !now_playing.track) {
		return start_track(place);
	}
	return now_playing.track || now_playing.reader || mixer_fail(false, "Out of memory");
}

bool music_play(struct music_file *file, int passes, int fade_ms, double seconds) {
	music_halt(false);
	music_pause(false);
	now_playing.file = file;
	now_playing.has_ended = false;
	now_playing.fade =
		fade_begin(fade_ms > 0 ? MIX_FADING_IN : MIX_NO_FADING, 0, fade_time(), fade_ms);
	bool started = route((struct music_place){seconds > 0 ? seconds : 0, passes});
	if (!started) {
		music_halt(false);
	}
	return started;
}

bool music_seek(double seconds) {
	struct music_place from = present_place(), place = {seconds > 0 ? seconds : 0, from.passes};
	close_reader();
	// The daemon ignores a seek of a track that waits, or that ends before the seek is ready.
	if (now_playing.is_cued || now_playing.has_ended || is_near_end(from)) {
		stop_track();
		now_playing.has_ended = false;
	}
	if (now_playing.track) {
		struct ffsnd_music_options options;
		music_place_apply(place, &options);
		ffsnd_track_seek(mixer_command(), now_playing.track, options.offset_ms, 0);
		now_playing.track_passes = place.passes;
	}
	return route(place);
}

bool music_restart(void) {
	struct music_place top = {0, present_place().passes};
	stop_track();
	close_reader();
	now_playing.has_ended = false;
	return route(top);
}

bool music_jump_to_order(int order) {
	if (now_playing.file->info.type != MUS_MOD || order < 0) {
		return mixer_fail(false, "Jump not implemented for music type");
	}
	if (order == 0) {
		return music_seek(0);
	}
	if (!now_playing.track) {
		log_once("SDL_mixer: a module cannot jump to an order while the game changes the "
			 "mix");
		return mixer_fail(false, "Jump not implemented for music type");
	}
	if (now_playing.is_cued) { // only a track that has begun can jump
		struct music_place place = present_place();
		stop_track();
		follows = false;
		if (!start_track(place)) {
			return false;
		}
	}
	return ffsnd_track_seek_branch(mixer_command(), now_playing.track, order, 0) >= 0 ||
	       mixer_fail(false, ffsnd_error_message(mixer.ffsnd));
}

double music_position(void) {
	return present_place().seconds;
}

void music_halt(bool calls_back) {
	if (!now_playing.file) {
		return;
	}
	now_playing.file->position = music_position();
	stop_track();
	close_reader();
	now_playing.file = NULL;
	now_playing.fade.kind = MIX_NO_FADING;
	void (*callback)(void) = finished_callback;
	if (calls_back && callback) {
		CALL_GAME(callback());
	}
}

void music_set_callback(void (*on_finished)(void)) {
	finished_callback = on_finished;
}

// `ms` is the time from full level.
void music_fade_out(int ms) {
	double level = fade_level(&now_playing.fade, fade_time());
	now_playing.fade = fade_begin(MIX_FADING_OUT, level, fade_time(), level * ms);
	send_fade();
}

Mix_Fading music_fading(void) {
	return now_playing.fade.kind;
}

float music_fade_out_left_ms(void) {
	bool runs = now_playing.fade.kind == MIX_FADING_OUT && !is_held() && !mixer_is_suspended();
	return runs ? fade_left_ms(&now_playing.fade, fade_time()) : 0;
}

static void hold(bool is_paused, bool is_hooked) {
	bool was_held = is_held();
	paused = is_paused;
	hooked = is_hooked;
	if (is_held() == was_held) {
		return;
	}
	double now = mixer_now();
	if (was_held) {
		now_playing.fade.start += now - held_since;
		now_playing.fade.end += now - held_since;
	}
	held_since = now;
	send_settings();
}

void music_pause(bool is_paused) {
	hold(is_paused, hooked);
}

bool music_is_paused(void) {
	return paused;
}

int music_set_volume(int wanted) {
	int previous = volume;
	volume = wanted < 0 ? volume : MIN(wanted, MIX_MAX_VOLUME);
	if (volume != previous) {
		send_settings();
	}
	return previous;
}

int music_faded_volume(void) {
	return (int)((float)volume * fade_level(&now_playing.fade, fade_time()));
}

void music_route(enum mix_use use, bool is_hooked) {
	mix_use = use;
	hold(paused, is_hooked);
	if (now_playing.file && !now_playing.has_ended) {
		now_playing.has_ended = !route(present_place());
	}
}

// MIDI's last notes ring on for a time that is not known.
static bool is_about_to_end(void) {
	const struct music_info *info = &now_playing.file->info;
	return now_playing.track && info->type != MUS_MID &&
	       info->duration >= 2 * CALLBACK_LEAD_SECONDS && is_near_end(present_place());
}

void music_tick(void) {
	if (!now_playing.file || is_held()) {
		return;
	}
	if (now_playing.has_ended || fade_has_silenced(&now_playing.fade, fade_time())) {
		music_halt(true);
	} else if (finished_callback && is_about_to_end()) {
		now_playing.place = present_place();
		now_playing.track = 0; // it plays to its end
		follows = true;
		music_halt(true);
		follows = false;
	}
}

void music_track_ended(int64_t track) {
	now_playing.has_ended |= track && track == now_playing.track;
}

void music_mix(float *mix) {
	if (!now_playing.reader || is_held()) {
		return;
	}
	now_playing.has_ended |= !now_playing.track && reader_has_ended(now_playing.reader);
	now_playing.place.seconds += (double)now_playing.block_frames / mixer.spec.freq;
	now_playing.block_frames =
		reader_mix(now_playing.reader, mix, mixer.spec.samples, present_gain());
}
