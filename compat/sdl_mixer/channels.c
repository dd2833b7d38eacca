#include "compat/sdl_mixer/channels.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "compat/sdl_mixer/sounds.h"

#define ENDLESS INT64_MAX
// A playing chunk is compared with the daemon's copy this often, and this far ahead.
#define CHECK_SECONDS 0.02
#define CHECK_AHEAD_SECONDS 0.06
// A callback comes this early, so that the sound which it starts can follow without a gap.
#define CALLBACK_LEAD_SECONDS 0.02
#define PEEK_TRIES 3

static struct channel **channels;
static int count, allocated;
static int master_volume = MIX_MAX_VOLUME;
static bool streams_all;
static void (*finished_callback)(int channel);

int channels_count(void) {
	return count;
}

struct channel *channel_at(int index) {
	return index >= 0 && index < count ? channels[index] : NULL;
}

static void stop_voice(struct channel *channel) {
	if (channel->voice) {
		ffsnd_voice_stop(mixer_command(), channel->voice, NULL);
	}
	channel->voice = 0;
}

static void release_sound(struct channel *channel) {
	sound_release(channel->sound);
	channel->sound = NULL;
}

static void move_to_stream(struct channel *channel) {
	stop_voice(channel);
	release_sound(channel);
}

// Leaves the voice, which is a little behind the clock, to play to its end.
static void mark_ended(struct channel *channel) {
	release_sound(channel);
	channel->is_playing = channel->is_paused = false;
	channel->fade.kind = MIX_NO_FADING;
	channel->expiry = 0;
}

static void stop(struct channel *channel) {
	stop_voice(channel);
	mark_ended(channel);
}

bool channels_resize(int wanted) {
	if (wanted > allocated) {
		struct channel **grown = reallocarray(channels, wanted, sizeof(struct channel *));
		channels = grown ? grown : channels;
		while (grown && allocated < wanted &&
		       (channels[allocated] = calloc(1, sizeof(struct channel)))) {
			allocated++;
		}
		if (allocated < wanted) {
			return mixer_fail(false, "Out of memory");
		}
	}
	for (; count > wanted; count--) {
		stop(channels[count - 1]);
		free(channels[count - 1]->effects.chain);
		channels[count - 1]->effects = (struct effects){0};
	}
	for (; count < wanted; count++) {
		*channels[count] = (struct channel){count, MIX_MAX_VOLUME, .tag = -1};
	}
	return true;
}

void channels_close(void) {
	channels_resize(0);
}

enum ffsnd_speaker channels_speaker(int device_channel) {
	bool skips_centre = mixer.spec.channels == 4 && device_channel >= 2;
	return (enum ffsnd_speaker)(device_channel + 2 * skips_centre);
}

int channels_set_master_volume(int volume) {
	int previous = master_volume;
	if (volume >= 0) {
		master_volume = MIN(volume, MIX_MAX_VOLUME);
		channels_update();
	}
	return previous;
}

// Rounded down to a step, as the real library's is.
static float level_of(const struct channel *channel) {
	// The field is public, and a game may store to it at any time without a lock.
	int chunk_volume = __atomic_load_n(&channel->chunk->volume, __ATOMIC_RELAXED);
	int steps =
		master_volume * channel->volume * chunk_volume / (MIX_MAX_VOLUME * MIX_MAX_VOLUME);
	return (float)steps / MIX_MAX_VOLUME;
}

// Gives whether they have changed.
static bool compute_gains(struct channel *channel) {
	struct position position = effects_position(&channel->effects);
	bool has_changed = false;
	for (int i = 0; i < MAX(mixer.spec.channels, 2); i++) {
		float gain = level_of(channel) * position.nearness *
			     position.gains[i % mixer.spec.channels];
		has_changed |= gain != channel->gains[channels_speaker(i)];
		channel->gains[channels_speaker(i)] = gain;
	}
	return has_changed;
}

static int64_t frames_played(const struct channel *channel, double now) {
	double seconds = (channel->is_paused ? channel->paused_at : now) - channel->start;
	return (int64_t)(fmax(seconds, 0) * mixer.spec.freq);
}

// A voice's `gain` is its fade, and `speakers` its volume and place.
static void send_fade(const struct channel *channel, double now) {
	if (channel->sound && channel->fade.kind != MIX_NO_FADING) {
		ffsnd_voice_set(mixer_command(), channel->voice,
				OPTIONS(voice, .gain = ffsnd_float(fade_target(&channel->fade)),
					.ramp_ms = fade_left_ms(&channel->fade, now)));
	}
}

static void start_voice(struct channel *channel, int64_t played, double now) {
	int64_t passes = channel->total_frames / channel->frames - played / channel->frames;
	bool is_counted = channel->total_frames != ENDLESS && passes > 1;
	compute_gains(channel);
	int64_t voice = ffsnd_voice_play(
		mixer_command(), sound_name(channel->sound),
		OPTIONS(voice, .at = llround(channel->start_frame),
			.gain = ffsnd_float(fade_level(&channel->fade, now)),
			.paused = ffsnd_bool(channel->is_paused), .loop = ffsnd_bool(passes > 1),
			.speakers = channel->gains,
			.offset_ms = (double)(played % channel->frames) * 1000 / mixer.spec.freq,
			.loop_count = is_counted ? (int)MIN(passes, INT32_MAX) : 0));
	channel->voice = MAX(voice, 0);
	if (voice < 0) {
		release_sound(channel);
	}
	send_fade(channel, now);
}

static void call_finished(struct channel *channel) {
	void (*callback)(int) = finished_callback;
	if (callback) {
		CALL_GAME(callback(channel->index));
	}
	effects_clear(&channel->effects, channel->index);
}

// As in the real library, the callback finds the channel still playing.
void channel_halt(struct channel *channel) {
	if (channel->is_playing && !channel->is_halting) {
		channel->is_halting = true;
		call_finished(channel);
		channel->is_halting = false;
	}
	stop(channel);
}

// Puts the start on the frame where the sound before ends, if that is still to come.
static void follow_last_sound(struct channel *channel) {
	struct ffsnd_clock_result clock = {0};
	if (channel->follow_frame && ffsnd_clock_peek(mixer.ffsnd, &clock) >= 0 &&
	    channel->follow_frame > (double)clock.frame) {
		channel->start_frame = channel->follow_frame;
		channel->start += (channel->start_frame - (double)clock.frame) / mixer.daemon_rate;
	}
}

void channel_play(struct channel *channel, Mix_Chunk *chunk, int loops, int fade_ms) {
	static uint64_t starts;
	if (channel->fade.kind != MIX_NO_FADING) {
		channel->volume = channel->next_volume;
	}
	if (channel->is_playing) {
		channel_halt(channel);
	}
	double now = mixer_now();
	channel->chunk = chunk;
	channel->is_playing = true;
	channel->fade = fade_begin(fade_ms > 0 ? MIX_FADING_IN : MIX_NO_FADING, 0, now, fade_ms);
	channel->next_volume = channel->volume;
	channel->serial = ++starts;
	channel->samples = chunk->abuf;
	channel->frames = (int64_t)(chunk->alen / mixer.frame_size);
	channel->total_frames = loops < 0 ? ENDLESS : channel->frames * ((int64_t)loops + 1);
	channel->start = now;
	channel->next_check = now + CHECK_SECONDS;
	channel->cursor = channel->voice = 0;
	channel->start_frame = 0;
	if (!streams_all && !effects_need_samples(&channel->effects) &&
	    (channel->sound = sounds_acquire(chunk))) {
		follow_last_sound(channel);
		start_voice(channel, 0, now);
	}
}

void channel_pause(struct channel *channel, bool is_paused) {
	if (!channel->is_playing || channel->is_paused == is_paused) {
		return;
	}
	double now = mixer_now();
	if (!is_paused) {
		channel->start += now - channel->paused_at;
		channel->expiry += channel->expiry ? now - channel->paused_at : 0;
	}
	channel->paused_at = now;
	channel->start_frame = 0;
	channel->is_paused = is_paused;
	if (channel->sound) {
		ffsnd_voice_set(mixer_command(), channel->voice,
				OPTIONS(voice, .paused = ffsnd_bool(is_paused)));
	}
}

void channel_fade_out(struct channel *channel, int ms) {
	double now = mixer_now();
	channel->next_volume = channel->volume;
	channel->fade = fade_begin(MIX_FADING_OUT, fade_level(&channel->fade, now), now, ms);
	send_fade(channel, now);
}

// SDL_mixer 1.2 calls no callback for these.
void channels_drop_chunk(const Mix_Chunk *chunk) {
	for (int i = 0; i < count; i++) {
		if (channels[i]->chunk == chunk && channels[i]->is_playing) {
			(IS_SDL2 ? channel_halt : stop)(channels[i]);
		}
	}
}

void channels_set_callback(void (*on_finished)(int channel)) {
	finished_callback = on_finished;
}

void channel_update(struct channel *channel) {
	if (channel->sound && effects_need_samples(&channel->effects)) {
		move_to_stream(channel);
	} else if (channel->sound && compute_gains(channel)) {
		ffsnd_voice_set(mixer_command(), channel->voice,
				OPTIONS(voice, .speakers = channel->gains));
	}
}

void channels_update(void) {
	for (int i = 0; i < count; i++) {
		channel_update(channels[i]);
	}
}

void channels_set_streaming(bool is_streaming, bool at_once) {
	streams_all = is_streaming;
	for (int i = 0; is_streaming && at_once && i < count; i++) {
		if (channels[i]->sound) {
			move_to_stream(channels[i]);
		}
	}
}

// From where the voice is heard to be. 0 if it has yet to be heard.
static double peek_start_frame(const struct channel *channel, int64_t played) {
	for (int i = 0; i < PEEK_TRIES; i++) {
		struct ffsnd_clock_result before = {0}, after = {0};
		struct ffsnd_voice_status_result voice = {0};
		ffsnd_clock_peek(mixer.ffsnd, &before);
		ffsnd_voice_peek(mixer.ffsnd, channel->voice, &voice);
		int64_t heard = before.frame - before.latency_frames;
		if (ffsnd_clock_peek(mixer.ffsnd, &after) >= 0 && voice.position_ms > 0 &&
		    heard == after.frame - after.latency_frames) {
			double length = (double)channel->frames;
			double frame = voice.position_ms * mixer.spec.freq / 1000;
			if (channel->total_frames > channel->frames) { // the clock tells the pass
				frame += length * round(((double)played - frame) / length);
			}
			return (double)heard - frame * mixer.daemon_rate / mixer.spec.freq;
		}
	}
	return 0;
}

static void finish_voice(struct channel *channel, int64_t played) {
	double start =
		channel->start_frame ? channel->start_frame : peek_start_frame(channel, played);
	double length = (double)channel->total_frames * mixer.daemon_rate / mixer.spec.freq;
	channel->follow_frame = start ? start + length : 0;
	mark_ended(channel);
	call_finished(channel);
	channel->follow_frame = 0;
}

static void follow_voice(struct channel *channel, double now) {
	int64_t played = frames_played(channel, now);
	double lead = finished_callback ? CALLBACK_LEAD_SECONDS : 0;
	if (played > 0 && frames_played(channel, now + lead) >= channel->total_frames) {
		finish_voice(channel, played);
		return;
	}
	channel->cursor = MAX(channel->cursor, played);
	if (now >= channel->next_check) {
		channel->next_check = now + CHECK_SECONDS;
		size_t ahead = (size_t)(CHECK_AHEAD_SECONDS * mixer.spec.freq) * mixer.frame_size;
		if (!sound_matches(channel->sound, played % channel->frames * mixer.frame_size,
				   ahead)) {
			move_to_stream(channel);
		}
	}
	channel_update(channel); // the game may have written the chunk's volume
}

void channels_tick(void) {
	for (int i = 0; i < count; i++) {
		struct channel *channel = channels[i];
		if (!channel->is_playing || channel->is_paused) {
			continue;
		}
		double now = mixer_now();
		if (fade_has_silenced(&channel->fade, now) ||
		    (channel->expiry && now >= channel->expiry)) {
			stop(channel);
			call_finished(channel);
		} else if (channel->sound) {
			follow_voice(channel, now);
		}
	}
}

// libffsnd brings back only loops, and those from the top.
void channels_restart_voices(void) {
	double now = mixer_now();
	for (int i = 0; i < count; i++) {
		struct channel *channel = channels[i];
		stop_voice(channel);
		channel->start_frame = channel->follow_frame = 0;
		if (channel->sound && frames_played(channel, now) < channel->total_frames) {
			start_voice(channel, frames_played(channel, now), now);
		}
	}
}

void channels_voice_failed(int64_t voice) {
	for (int i = 0; i < count; i++) {
		if (channels[i]->voice == voice) {
			move_to_stream(channels[i]);
		}
	}
}

static bool is_sounding(const struct channel *channel, bool streamed) {
	return channel->is_playing && !channel->is_paused && !channel->sound == streamed;
}

bool channels_any_streamed(void) {
	for (int i = 0; i < count; i++) {
		if (is_sounding(channels[i], true)) {
			return true;
		}
	}
	return false;
}

// Up to the end of a pass. Gives how many frames it added.
static size_t mix_part(struct channel *channel, float *mix, size_t room, Uint8 *scratch,
		       float *floats) {
	int64_t first = channel->cursor % channel->frames;
	size_t frames = MIN(room, (size_t)(channel->frames - first));
	float gain = level_of(channel) * fade_level(&channel->fade, mixer_now());
	channel->cursor += (int64_t)frames;
	memcpy(scratch, channel->samples + first * mixer.frame_size, frames * mixer.frame_size);
	effects_run(&channel->effects, channel->index, scratch, frames * mixer.frame_size);
	samples_to_float(floats, scratch, mixer.spec.format, frames * mixer.spec.channels);
	for (size_t i = 0; i < frames * mixer.spec.channels; i++) {
		mix[i] += gain * floats[i];
	}
	return frames;
}

bool channels_mix(bool streamed, float *mix, Uint8 *scratch, float *floats) {
	bool any = false;
	for (int i = 0; i < count; i++) {
		struct channel *channel = channels[i];
		for (size_t done = 0;
		     done < mixer.spec.samples && is_sounding(channel, streamed);) {
			if (channel->cursor < channel->total_frames) {
				done += mix_part(channel, mix + done * mixer.spec.channels,
						 mixer.spec.samples - done, scratch, floats);
				any = true;
			} else if (!streamed) {
				break;
			}
			if (is_sounding(channel, true) &&
			    channel->cursor >= channel->total_frames) {
				mark_ended(channel);
				call_finished(
					channel); // a sound that it starts here follows at once
			}
		}
	}
	return any;
}
