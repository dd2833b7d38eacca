#include "compat/dsound/playback.h"

#include <string.h>

#include "client-lib/windows/extras.h"

#define UPDATE_NS (10 * NS_PER_MS)
// The write cursor leads by what the mixer is ahead, and by this for the way there.
#define LEAD_MARGIN_NS (3 * NS_PER_MS)
#define LEAD_MIN_NS (10 * NS_PER_MS)
#define LEAD_DECAY_DIVISOR 500
#define RESAMPLER_FRAMES 32 // that it reads ahead
// How far beyond the write cursor to look for writes that had no Unlock().
#define SEARCH_NS (2 * UPDATE_NS)
#define BATCH_CALLS_MAX 256

static struct list playing = {&playing, &playing};
static struct scene scene;
static bool scene_is_changed;
static int64_t lead_ns = LEAD_MIN_NS;

static bool is_started(const struct playback *playback) {
	return !list_empty(&playback->link);
}

static double frames_in(const struct playback *playback, int64_t duration_ns) {
	return (double)duration_ns * playback->controls.frequency / NS_PER_SECOND;
}

static DWORD offset_of(const struct playback *playback, double frame) {
	return (DWORD)frame % playback->samples->frames * playback->samples->format.frame_size;
}

static void end_voice(struct playback *playback) {
	if (playback->voice) {
		ffsnd_voice_stop(client.ffsnd, playback->voice, NULL);
		playback->voice = 0;
	}
}

static void halt(struct playback *playback) {
	end_voice(playback);
	list_remove(&playback->link);
	notifications_signal_stop(&playback->notifications, playback->samples->size);
}

// Where the cursor is now, counting on past the end if it has reached that.
static double find_frame(struct playback *playback, int64_t time_ns) {
	DWORD frames = playback->samples->frames;
	struct ffsnd_voice_status_result status = {sizeof(status)};
	if (playback->voice) {
		ffsnd_voice_peek(client.ffsnd, playback->voice, &status);
		if (status.state != FFSND_VOICE_STATE_ENDED) {
			double frame = (double)MIN(status.frame, frames - 1);
			bool may_wrap = playback->controls.is_looping || playback->loop_has_changed;
			return frame >= floor(playback->frame) ? frame
			       : may_wrap                      ? frame + frames
							       : playback->frame;
		}
		playback->voice = 0;
		if (ffsnd_hello(client.ffsnd, NULL) == FFSND_OK) {
			// One that was told too late to loop gets a new voice.
			playback->controls.is_looping &= playback->loop_has_changed;
			return frames;
		}
	}
	return playback->frame + frames_in(playback, time_ns - playback->frame_ns);
}

static void advance(struct playback *playback) {
	if (!is_started(playback)) {
		return;
	}
	const struct samples *samples = playback->samples;
	int64_t time_ns = now_ns();
	double frame = find_frame(playback, time_ns);
	bool has_ended = frame >= samples->frames && !playback->controls.is_looping;
	double passed = (has_ended ? samples->frames : floor(frame)) - floor(playback->frame);
	passed =
		passed < samples->frames ? passed : samples->frames + fmod(passed, samples->frames);
	notifications_pass(&playback->notifications, (DWORD)passed * samples->format.frame_size,
			   samples->size);
	playback->frame = has_ended ? 0 : fmod(frame, samples->frames);
	playback->frame_ns = time_ns;
	if (has_ended) {
		halt(playback);
	}
}

// What is mixed ahead jumps with each period, so the lead follows its peaks. It shrinks far more
// slowly than a sound plays, since a write cursor must not go back.
static int64_t measure_lead_ns(void) {
	static int64_t measured_ns;
	int64_t time_ns = now_ns(),
		needed_ns = windows_mixed_ahead_ns(client.ffsnd) + LEAD_MARGIN_NS;
	lead_ns -= MIN(time_ns - measured_ns, UPDATE_NS) / LEAD_DECAY_DIVISOR;
	measured_ns = time_ns;
	return lead_ns = MAX(lead_ns, MAX(needed_ns, LEAD_MIN_NS));
}

static void send_next_samples(struct playback *playback) {
	if (!playback->is_silent) {
		samples_send(playback->samples, (DWORD)playback->frame,
			     (DWORD)frames_in(playback, lead_ns + SEARCH_NS) + RESAMPLER_FRAMES);
	}
}

static struct ffsnd_voice_options describe(const struct playback *playback) {
	return scene_describe_voice(&scene, &playback->controls, playback->samples->format.rate);
}

// If there is no daemon, or the library has no room, the next update tries again.
static void start_voice(struct playback *playback) {
	if (playback->is_silent || !playback->samples->is_created ||
	    ffsnd_hello(client.ffsnd, NULL) < 0) {
		return;
	}
	struct ffsnd_voice_options options = playback->sent = describe(playback);
	options.is_virtual = true;
	options.pan_law = FFSND_PAN_BALANCE;
	options.offset_frames = (int64_t)playback->frame;
	int64_t voice = ffsnd_voice_play(client.ffsnd, playback->samples->name, &options);
	playback->voice = MAX(voice, 0);
	playback->is_changed = playback->loop_has_changed = false;
}

static bool send_reverb(void) {
	static struct eax_listener sent;
	if (scene.eax.is_used ? eax_listeners_are_equal(&scene.eax, &sent) : !sent.is_used) {
		return true;
	}
	struct ffsnd_reverb_options options;
	const char *preset = eax_describe_reverb(&scene.eax, &options);
	bool is_sent = ffsnd_reverb_set(client.ffsnd, preset, &options) == FFSND_OK;
	sent = is_sent ? scene.eax : sent;
	return is_sent;
}

// The calls of one sending, in as few batches as hold them.
struct batches {
	unsigned calls;
	bool has_failed;
};

static void end_batch(struct batches *batches) {
	batches->has_failed |= batches->calls && ffsnd_batch_end(client.ffsnd, 0) < 0;
	batches->calls = 0;
}

static struct ffsnd *in_batch(struct batches *batches) {
	if (batches->calls == BATCH_CALLS_MAX) {
		end_batch(batches);
	}
	if (!batches->calls++) {
		ffsnd_batch_begin(client.ffsnd);
	}
	return client.ffsnd;
}

static void send_changes(void) {
	static DS3DLISTENER sent;
	struct batches batches = {.has_failed = scene_is_changed && !send_reverb()};
	// NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): at worst, -0 is sent after 0
	if (scene_is_changed && memcmp(&sent, &scene.listener, sizeof(sent)) != 0) {
		struct ffsnd_listener_options options = scene_describe_listener(&scene);
		ffsnd_listener_set(in_batch(&batches), &options);
		sent = scene.listener;
	}
	list_for_each(link, &playing) {
		struct playback *playback = CONTAINER_OF(link, struct playback, link);
		if (playback->voice && (playback->is_changed || scene_is_changed)) {
			struct ffsnd_voice_options all = describe(playback), changes = all;
			if (scene_drop_unchanged(&changes, &playback->sent)) {
				ffsnd_voice_set(in_batch(&batches), playback->voice, &changes);
			}
			playback->sent = all;
			playback->is_changed = false;
		}
	}
	end_batch(&batches);
	scene_is_changed = batches.has_failed;
	if (batches.has_failed) {
		sent = (DS3DLISTENER){0};
		list_for_each(link, &playing) {
			CONTAINER_OF(link, struct playback, link)->sent =
				(struct ffsnd_voice_options){0};
		}
	}
}

void playback_send(void) {
	send_changes();
	ffsnd_flush(client.ffsnd);
}

// Returns how long it can be left alone.
static int64_t follow(struct playback *playback) {
	const struct samples *samples = playback->samples;
	send_next_samples(playback);
	if (!playback->voice) {
		start_voice(playback);
	}
	DWORD bytes = notifications_signal(&playback->notifications, samples->size);
	double frames = (double)bytes / samples->format.frame_size;
	if (playback->notifications.count && !playback->controls.is_looping) {
		frames = fmin(frames, samples->frames - playback->frame);
	}
	return (int64_t)fmin(frames / frames_in(playback, 1), UPDATE_NS);
}

static int64_t update(void) {
	send_changes();
	bool is_done = !scene_is_changed && list_empty(&playing);
	int64_t pause_ns = UPDATE_NS;
	measure_lead_ns();
	list_for_each(link, &playing) {
		struct playback *playback = CONTAINER_OF(link, struct playback, link);
		advance(playback);
		int64_t its_ns = is_started(playback) ? follow(playback) : UPDATE_NS;
		pause_ns = MIN(pause_ns, its_ns);
	}
	is_done &= samples_send_backlog();
	return is_done ? INT64_MAX : now_ns() + MAX(pause_ns, NS_PER_MS);
}

// The library would restore only the voices that loop.
static void on_disconnected(void) {
	list_for_each(link, &playing) {
		end_voice(CONTAINER_OF(link, struct playback, link));
	}
}

const struct client_hooks playback_hooks = {update, on_disconnected};

void playback_init(struct playback *playback, struct samples *samples, DWORD flags) {
	*playback = (struct playback){samples};
	list_init(&playback->link);
	controls_init(&playback->controls, samples->format.given.Format.nSamplesPerSec, flags);
}

void playback_finish(struct playback *playback) {
	end_voice(playback);
	list_remove(&playback->link);
	notifications_finish(&playback->notifications);
	samples_release(playback->samples);
	client_wake();
}

void playback_start(struct playback *playback, bool loops) {
	advance(playback);
	playback->loop_has_changed |= loops != playback->controls.is_looping;
	playback_change(playback)->is_looping = loops;
	if (!is_started(playback)) {
		list_append(&playing, &playback->link);
		playback->frame_ns = now_ns();
		notifications_seek(&playback->notifications, offset_of(playback, playback->frame));
		send_changes();
		send_next_samples(playback);
		start_voice(playback);
	}
	playback_send();
	client_wake();
}

void playback_stop(struct playback *playback) {
	advance(playback);
	if (is_started(playback)) {
		halt(playback);
		ffsnd_flush(client.ffsnd);
	}
}

void playback_seek(struct playback *playback, DWORD offset) {
	advance(playback);
	DWORD frame = offset / playback->samples->format.frame_size;
	playback->frame = frame;
	notifications_signal_all(&playback->notifications, playback->samples->size);
	notifications_seek(&playback->notifications, offset_of(playback, frame));
	// A new voice, unlike a seek, cannot come too late for a sound that was about to end.
	if (playback->voice) {
		end_voice(playback);
		send_next_samples(playback);
		start_voice(playback);
		ffsnd_flush(client.ffsnd);
	}
}

bool playback_is_playing(struct playback *playback) {
	advance(playback);
	return is_started(playback);
}

struct cursors playback_cursors(struct playback *playback) {
	double lead = playback_is_playing(playback)
			      ? frames_in(playback, measure_lead_ns()) + RESAMPLER_FRAMES
			      : 0;
	return (struct cursors){offset_of(playback, playback->frame),
				offset_of(playback, floor(playback->frame) + lead)};
}

struct controls *playback_change(struct playback *playback) {
	playback->is_changed = true;
	if (playback->voice) {
		client_wake();
	}
	return &playback->controls;
}

struct scene *playback_change_scene(void) {
	scene_is_changed = true;
	client_wake();
	return &scene;
}

const struct scene *playback_scene(void) {
	return &scene;
}
