#include "ffsndctl/support/play.h"

#include <unistd.h>

#include "ffsndctl/support/status.h"

static bool method_takes(const char *method, const char *name) {
	return param_find(method_find(method, strlen(method))->params, name, strlen(name));
}

static json_t *options_for(const char *method, json_t *options) {
	json_t *params = must(json_object()), *value = NULL;
	const char *name = NULL;
	json_object_foreach(options, name, value) {
		if (method_takes(method, name)) {
			json_object_set(params, name, value);
		}
	}
	return params;
}

// The first option that only music has, or only a voice has; else NULL.
static const char *option_only_for(bool music, json_t *options) {
	const char *name = NULL;
	json_t *value = NULL;
	json_object_foreach(options, name, value) {
		bool for_music = method_takes("music.play", name);
		bool for_voice =
			method_takes("voice.play", name) || method_takes("sound.load", name);
		if (for_music != for_voice && for_music == music) {
			return name;
		}
	}
	return NULL;
}

static json_t *start_params(const char *method, json_t *options, int64_t at) {
	json_t *params = options_for(method, options);
	if (!json_has(params, "loop") && !json_has(params, "loop_count")) {
		json_object_set_new(params, "loop", json_false());
	}
	if (at) {
		json_object_set_new(params, "at", json_integer(at));
	}
	return params;
}

static double time_to_play(double duration_ms, const json_t *options) {
	double pitch = json_has(options, "pitch") ? json_number_at(options, "pitch") : 1;
	return (duration_ms - json_number_at(options, "offset_ms")) / pitch;
}

static void keep_warning(struct play *play, const json_t *answer) {
	if (json_has(answer, "warning")) {
		snprintf(play->warning, sizeof(play->warning), "%s",
			 json_text_at(answer, "warning"));
	}
}

static json_t *load_sound(struct session *session, json_t *name, json_t *options,
			  struct fault *fault) {
	json_auto_t *params = options_for("sound.load", options);
	json_object_set(params, "sound", name);
	json_object_set(params, "path", json_object_get(options, "file"));
	return session_call(session, "sound.load", params, fault);
}

static bool start_voice(struct play *play, struct session *session, json_t *name, json_t *options,
			int64_t at, struct fault *fault) {
	json_auto_t *params = start_params("voice.play", options, at);
	json_object_set(params, "sound", name);
	if (session->reconnects && !json_has(params, "voice")) {
		json_object_set_new(params, "voice",
				    json_integer(1)); // the daemon's ids die with it
	}
	json_auto_t *started = session_call(session, "voice.play", params, fault);
	play->voice = json_integer_at(started, "voice");
	// The voice keeps the sound for as long as it needs it, but a restore needs its name.
	return started &&
	       (session->reconnects ||
		session_do(session, "sound.unload", json_pack("{sO}", "sound", name), fault));
}

// Prefers an idle music channel, so that a game's music is not cut off.
static json_t *free_channel(struct session *session, struct fault *fault) {
	json_auto_t *status = session_call(session, "status", NULL, fault);
	const json_t *music = json_object_get(status, "music");
	return json_integer(status_music_is_busy(json_array_get(music, 0)) &&
			    !status_music_is_busy(json_array_get(music, 1)));
}

static bool start_music(struct play *play, struct session *session, json_t *options, int64_t at,
			struct fault *fault) {
	json_auto_t *source = options_for("music.info", options);
	json_object_set(source, "path", json_object_get(options, "file"));
	json_auto_t *info = session_call(session, "music.info", source, fault);
	if (!info) {
		return false;
	}
	const char *stray = option_only_for(false, options);
	if (stray) {
		return fault_set(fault, FAULT_BAD_ARGUMENT, "%s plays as music, which has no --%s",
				 json_text_at(options, "file"), label_of_name(stray).text);
	}
	const json_t *sequence = json_array_get(json_object_get(info, "sequences"),
						(size_t)json_integer_at(options, "sequence"));
	play->duration_ms = time_to_play(json_number_at(sequence, "duration_ms"), options);

	json_auto_t *params = start_params("music.play", options, at);
	json_object_update(params, source);
	if (!json_has(params, "channel")) {
		json_object_set_new(params, "channel", free_channel(session, fault));
	}
	play->channel = json_integer_at(params, "channel");
	json_auto_t *started = session_call(session, "music.play", params, fault);
	keep_warning(play, started);
	return started;
}

// The file's own name, for status and top, with a suffix that avoids the client's own names.
static json_t *sound_name(const json_t *options) {
	struct label name =
		label_format("%.32s#%d", basename(json_text_at(options, "file")), (int)getpid());
	return json_mended_string(name.text, strlen(name.text));
}

bool play_start(struct play *play, struct session *session, json_t *options, int64_t at,
		struct fault *fault) {
	*play = (struct play){
		.repeats = json_has(options, "loop_count"),
		.endless = (json_true_at(options, "loop") && !json_has(options, "loop_count")) ||
			   json_true_at(options, "paused")};
	if (option_only_for(true, options)) {
		return start_music(play, session, options, at, fault);
	}
	json_auto_t *name = sound_name(options);
	json_auto_t *info = load_sound(session, name, options, fault);
	if (info) {
		keep_warning(play, info);
		play->duration_ms = time_to_play(1000 * json_number_at(info, "frames") /
							 json_number_at(info, "rate"),
						 options);
		return start_voice(play, session, name, options, at, fault);
	}
	bool may_be_music =
		session->error == FFSND_ERROR_UNSUPPORTED || session->error == FFSND_ERROR_LIMIT;
	return may_be_music && !json_has(options, "raw") &&
	       start_music(play, session, options, at, fault);
}

void play_handle_event(void *user, const struct ffsnd_event *event) {
	struct play *play = user;
	if (play->voice
		    ? event->type != FFSND_EVENT_VOICE_ENDED || event->voice != play->voice
		    : event->type != FFSND_EVENT_MUSIC_ENDED || event->channel != play->channel) {
		return;
	}
	ffsnd_value_text(ffsnd_value_get(event->fields, "reason"), play->reason,
			 sizeof(play->reason));
}

bool play_check_end(const struct play *play, struct fault *fault) {
	return !*play->reason || text_is(play->reason, "finished") ||
	       text_is(play->reason, "stopped") ||
	       fault_set(fault, FAULT_IO, "it did not play to its end: %s", play->reason);
}

void play_stop(const struct play *play, struct session *session) {
	struct fault ignored;
	session_do(session, play->voice ? "voice.stop" : "music.stop",
		   play->voice ? json_pack("{sI}", "voice", play->voice)
			       : json_pack("{sI}", "channel", play->channel),
		   &ignored);
}
