// The library's calls that tell of voices and music without asking the daemon.
#include "client-lib/src/request.h"

int ffsnd_voice_peek(struct ffsnd *ffsnd, int64_t voice, struct ffsnd_voice_status_result *status) {
	static const enum ffsnd_voice_state states[] = {
		[SHARED_WAITING] = FFSND_VOICE_STATE_WAITING,
		[SHARED_PLAYING] = FFSND_VOICE_STATE_PLAYING,
		[SHARED_PAUSED] = FFSND_VOICE_STATE_PAUSED,
		[SHARED_VIRTUAL] = FFSND_VOICE_STATE_VIRTUAL,
	};
	if (!ffsnd || voice < 1 || voice > UINT32_MAX) {
		RESULT(status, .state = FFSND_VOICE_STATE_ENDED);
		return ffsnd ? failure_set(&ffsnd->failure, FFSND_ERROR_BAD_ARGUMENT,
					   "voice peek: expected an id from 1 to 2^32 - 1")
			     : FFSND_ERROR_BAD_ARGUMENT;
	}
	struct plays *plays = &ffsnd->plays;
	struct play *play = id_table_find(&plays->voices, voice);
	if (play && !plays->table) {
		play->is_watched = ffsnd->has_watched = true;
	}
	struct reading now = plays_read(plays, voice, play);
	if (now.state == SHARED_ENDED || now.state >= COUNT_OF(states)) {
		RESULT(status, .state = FFSND_VOICE_STATE_ENDED);
	} else if (now.in_ms) {
		RESULT(status, .state = states[now.state], .position_ms = now.position);
	} else {
		RESULT(status, .state = states[now.state],
		       .position_ms = now.rate ? now.position * MS_PER_SECOND / now.rate : 0,
		       .frame = shared_whole_frame(now.position));
	}
	return FFSND_OK;
}

static const char *path_of(const struct plays *plays, uint64_t message) {
	for (unsigned i = 1; i <= PLAY_PATHS; i++) {
		unsigned place = (plays->path_count - i) % PLAY_PATHS;
		const struct buffer *text = &plays->paths[place].text;
		if (plays->paths[place].message == message && text->size && !text->failed) {
			return (const char *)text->data;
		}
	}
	return "";
}

int ffsnd_music_peek(struct ffsnd *ffsnd, int channel, struct ffsnd_music_status_result *status) {
	if (!ffsnd || channel < FFSND_CHANNEL_DEFAULT || channel >= PLAY_CHANNELS) {
		RESULT(status, .path = "");
		return ffsnd ? failure_set(&ffsnd->failure, FFSND_ERROR_BAD_ARGUMENT,
					   "music peek: expected channel 0 or 1, not %d", channel)
			     : FFSND_ERROR_BAD_ARGUMENT;
	}
	struct plays *plays = &ffsnd->plays;
	channel = channel == FFSND_CHANNEL_DEFAULT ? plays->last_channel : channel;
	struct channel *own = &plays->channels[channel];
	struct reading now = plays_read(plays, own->play.key, &own->play);
	if (now.state == SHARED_ENDED || (now.state == SHARED_DONE && own->is_stopped)) {
		RESULT(status, .channel = channel, .path = "", .gain = 1);
		return FFSND_OK;
	}
	if (now.message) {
		own->start_message = now.message;
		own->track = now.track;
		own->gain = plays->receipt->music >= own->gain_message ? now.gain : own->gain;
	}
	RESULT(status, .channel = channel,
	       .state = now.state == SHARED_DONE     ? FFSND_MUSIC_STATE_DONE
			: now.state == SHARED_PAUSED ? FFSND_MUSIC_STATE_PAUSED
						     : FFSND_MUSIC_STATE_PLAYING,
	       .position_ms = now.position, .loops = now.loops,
	       .path = path_of(plays, own->start_message), .gain = own->gain,
	       .client = ffsnd->events.client, .track = own->track);
	return FFSND_OK;
}

int ffsnd_track_peek(struct ffsnd *ffsnd, int64_t track, struct ffsnd_music_status_result *status) {
	RESULT(status, .path = "", .gain = 1);
	if (!ffsnd || track < 1 || track > UINT32_MAX) {
		return ffsnd ? failure_set(&ffsnd->failure, FFSND_ERROR_BAD_ARGUMENT,
					   "track peek: expected an id from 1 to 2^32 - 1")
			     : FFSND_ERROR_BAD_ARGUMENT;
	}
	// An id that has moved is on the channel that was started last.
	for (int i = 0; i < PLAY_CHANNELS; i++) {
		int channel = ffsnd->plays.last_channel ^ i;
		struct ffsnd_music_status_result now = {sizeof(now)};
		ffsnd_music_peek(ffsnd, channel, &now);
		if (now.track == track) {
			result_copy(status, &now, sizeof(now), FIRST_SIZE(status));
			break;
		}
		if (ffsnd->plays.channels[channel].next_track == track && now.state) {
			RESULT(status, .channel = channel, .state = FFSND_MUSIC_STATE_PLAYING,
			       .path = "", .gain = 1, .client = now.client, .track = track);
			break;
		}
	}
	return FFSND_OK;
}

int ffsnd_clock_peek(struct ffsnd *ffsnd, struct ffsnd_clock_result *clock) {
	if (!ffsnd || !ffsnd->plays.table) {
		RESULT(clock, .frame = 0);
		return ffsnd ? failure_set(&ffsnd->failure, FFSND_ERROR_OFFLINE,
					   "clock peek: no memory is shared with a daemon")
			     : FFSND_ERROR_BAD_ARGUMENT;
	}
	struct plays *plays = &ffsnd->plays;
	int64_t heard = plays_heard_frame(plays), frame = plays->table->clock;
	RESULT(clock, .frame = frame, .latency_frames = frame - heard,
	       .monotonic_ns =
		       now_ns() + (int64_t)((double)(frame - heard) / plays->frames_per_ns));
	return FFSND_OK;
}
