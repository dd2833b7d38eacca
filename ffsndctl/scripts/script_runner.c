#include "ffsndctl/scripts/script_runner.h"

#include <math.h>

#include "ffsndctl/support/play.h"
#include "ffsndctl/support/result.h"
#include "ffsndctl/support/status.h"

// How closely the end of a sound is followed: a render may run on by this many frames.
#define MANUAL_STEP_FRAMES 64
#define LIVE_STEP_MS 10
// How often to look for sounds that will never end, such as those on a paused bus.
#define STALL_CHECK_MS 500
#define TAIL_STEP_MS 100
#define TAIL_MS_MAX 30000
// Longer than any reverb's silence between echoes.
#define TAIL_QUIET_MS 800
#define TAIL_FLOOR 1e-4

static struct label voice_key(json_int_t voice) {
	return label_format("%lld", voice);
}

// Voices are counted, since an id may be played again before its earlier end event arrives.
static void count_voice(struct script_runner *runner, json_int_t voice, int change) {
	struct label key = voice_key(voice);
	json_int_t count = json_integer_at(runner->voices, key.text) + change;
	if (count > 0) {
		json_object_set_new(runner->voices, key.text, json_integer(count));
	} else {
		json_object_del(runner->voices, key.text);
	}
}

static void handle_event(void *user, const struct ffsnd_event *event) {
	struct script_runner *runner = user;
	if (runner->awaited) {
		play_handle_event(runner->awaited, event);
	}
	if (event->type == FFSND_EVENT_VOICE_ENDED || event->type == FFSND_EVENT_MUSIC_ENDED) {
		runner->endings++;
	}
	if (event->type == FFSND_EVENT_VOICE_ENDED) {
		count_voice(runner, event->voice, -1);
	}
	struct ffsnd_value peaks = ffsnd_value_get(event->fields, "peak");
	for (size_t i = 0; i < ffsnd_value_count(peaks); i++) {
		runner->peak = fmax(runner->peak, ffsnd_value_float(ffsnd_value_item(peaks, i)));
	}
}

bool script_runner_open(struct script_runner *runner, struct session *session,
			const struct request *request, struct fault *fault) {
	*runner = (struct script_runner){.request = request,
					 .latest_call = -1,
					 .voices = must(json_object()),
					 .counted = must(json_object())};
	ffsnd_set_event_handler(session->ffsnd, handle_event, runner);
	return timeline_open(&runner->timeline, session, fault);
}

void script_runner_close(struct script_runner *runner) {
	ffsnd_set_event_handler(runner->timeline.session->ffsnd, NULL, NULL);
	json_decref(runner->voices);
	json_decref(runner->counted);
}

static double step_frames(const struct timeline *timeline) {
	return timeline->manual ? MANUAL_STEP_FRAMES : LIVE_STEP_MS * timeline->frames_per_ms;
}

static void note_music(struct script_runner *runner, json_int_t channel) {
	runner->music_started[channel == 1] = true;
}

static void note_call(struct script_runner *runner, const char *method, const json_t *params,
		      const json_t *result) {
	const struct timeline *timeline = &runner->timeline;
	if (json_has(result, "voice")) {
		count_voice(runner, json_integer_at(result, "voice"), 1);
		json_object_set_new(runner->counted,
				    voice_key(json_integer_at(result, "voice")).text,
				    json_boolean(json_has(params, "loop_count")));
	} else if (json_has(result, "channel") && !json_has(result, "state")) {
		note_music(runner, json_integer_at(result, "channel"));
	}
	size_t index = 0;
	const json_t *call = NULL;
	json_array_foreach(json_object_get(params, "calls"), index, call) {
		note_call(runner, json_string_value(json_array_get(call, 0)),
			  json_array_get(call, 1),
			  json_array_get(json_object_get(result, "results"), index));
	}
	double frame = fmax(timeline->position, json_number_at(params, "at"));
	double fade = strstr(method, ".stop")
			      ? json_number_at(params, "fade_ms") * timeline->frames_per_ms
			      : 0;
	if (frame + fade > timeline->position + 1) {
		runner->busy_until = fmax(runner->busy_until, frame + fade + 1);
	}
	runner->latest_call = timeline->position;
	runner->has_quit = text_is(method, "quit");
}

// Loading makes no sound, so it may be sent before its time.
static bool only_prepares(const char *method) {
	static const char *const methods[] = {"sound.load", "sound.info", "bank.load",
					      "music.info", "ff8.open",   NULL};
	return choice_find(methods, method, strlen(method)) >= 0;
}

static bool wait_until_due(struct timeline *timeline, const char *name, json_t *params,
			   struct fault *fault) {
	const struct method *method = method_find(name, strlen(name));
	bool takes_at = method && param_find(method->params, "at", strlen("at")) &&
			!json_has(params, "at") && !json_has(params, "on");
	if (!takes_at && !only_prepares(name)) {
		return timeline_catch_up(timeline, fault);
	}
	int64_t at = 0;
	if (!timeline_schedule(timeline, &at, fault)) {
		return false;
	}
	if (takes_at && at) {
		json_object_set_new(params, "at", json_integer(at));
	}
	return true;
}

static bool run_call(struct script_runner *runner, const struct step *step, struct fault *fault) {
	struct timeline *timeline = &runner->timeline;
	// The daemon would wait for a clock that only we can move.
	if (timeline->manual && text_is(step->method, "sync") &&
	    json_true_at(step->params, "drain")) {
		return script_runner_wait_for_tails(runner, fault);
	}
	if (!wait_until_due(timeline, step->method, step->params, fault)) {
		return false;
	}
	if (timeline_is_over(timeline)) {
		return true;
	}
	json_auto_t *result = session_call(timeline->session, step->method, step->params, fault);
	if (!result) {
		return false;
	}
	if (text_is(step->method, "clock.advance")) {
		timeline->clock = json_integer_at(result, "frame");
		timeline->position = (double)timeline->clock;
	}
	note_call(runner, step->method, step->params, result);
	// The result of a query is printed; the ids that plays return are not.
	const struct method *method = method_find(step->method, strlen(step->method));
	if (step->json ||
	    (method && (method->flags & METHOD_PASSIVE) && json_object_size(result))) {
		if (timeline->progress) {
			progress_hide(timeline->progress);
		}
		if (step->json) {
			json_print_line(result);
		} else {
			result_print(runner->request, step->method, result);
		}
		fflush(stdout);
	}
	return true;
}

static bool is_ours(const struct script_runner *runner, const json_t *sound) {
	return json_integer_at(sound, "client") ==
	       json_integer_at(runner->timeline.session->hello, "client");
}

// Lists the status of each sound that will end by itself, so that two lists differ if any
// has advanced. NULL on failure.
static json_t *query_finite_sounds(struct script_runner *runner, bool *has_tail,
				   struct fault *fault) {
	json_auto_t *status = session_call(runner->timeline.session, "status", NULL, fault);
	json_t *finite = status ? must(json_array()) : NULL, *item = NULL;
	bool has_loop = false, has_reverb = false;
	size_t index = 0;
	json_array_foreach(json_object_get(status, "voices"), index, item) {
		struct label key = voice_key(json_integer_at(item, "voice"));
		bool loops = json_true_at(item, "loop") && !json_true_at(runner->counted, key.text);
		const char *state = json_text_at(item, "state");
		if ((text_is(state, "playing") || text_is(state, "virtual")) &&
		    is_ours(runner, item) && json_has(runner->voices, key.text)) {
			has_loop |= loops;
			json_array_append(finite, loops ? NULL : item);
		}
	}
	json_array_foreach(json_object_get(status, "music"), index, item) {
		if (runner->music_started[json_integer_at(item, "channel") == 1] &&
		    is_ours(runner, item) && text_is(json_text_at(item, "state"), "playing")) {
			bool loops = json_true_at(item, "endless");
			has_loop |= loops;
			json_array_append(finite, loops ? NULL : item);
		}
	}
	json_array_foreach(json_object_get(status, "reverb"), index, item) {
		has_reverb |= !text_is(json_text_at(item, "preset"), "off");
	}
	*has_tail = has_reverb && !has_loop;
	return finite;
}

// Waits until a sound ends, or for STALL_CHECK_MS.
static bool await_ending(struct script_runner *runner, struct fault *fault) {
	struct timeline *timeline = &runner->timeline;
	double until = timeline->position + STALL_CHECK_MS * timeline->frames_per_ms;
	unsigned endings = runner->endings;
	bool connected = true;
	while (connected && endings == runner->endings && timeline->position < until) {
		connected = timeline_pass(timeline, step_frames(timeline), fault);
	}
	return connected;
}

static bool await_silence(struct script_runner *runner, struct fault *fault) {
	struct timeline *timeline = &runner->timeline;
	bool connected =
		session_check(timeline->session,
			      ffsnd_subscribe(timeline->session->ffsnd, FFSND_TOPIC_METERS), fault);
	for (int ms = 0, quiet_ms = 0; connected && ms < TAIL_MS_MAX && quiet_ms < TAIL_QUIET_MS;
	     ms += TAIL_STEP_MS) {
		runner->peak = 0;
		connected = timeline_pass(timeline, TAIL_STEP_MS * timeline->frames_per_ms, fault);
		quiet_ms = runner->peak < TAIL_FLOOR ? quiet_ms + TAIL_STEP_MS : 0;
	}
	return connected;
}

bool script_runner_wait_for_tails(struct script_runner *runner, struct fault *fault) {
	struct timeline *timeline = &runner->timeline;
	// A play at the current position shows in status only once the clock has passed it.
	double until = fmax(timeline->position + (runner->latest_call == timeline->position),
			    runner->busy_until);
	if (!timeline_pass(timeline, until - timeline->position, fault)) {
		return false;
	}
	json_auto_t *before = NULL;
	bool has_tail = false;
	unsigned unmoved = 0;
	while (!timeline_is_over(timeline)) {
		json_auto_t *finite = query_finite_sounds(runner, &has_tail, fault);
		if (!finite) {
			return false;
		}
		// A counted loop may just have come round to the same place, so look once more,
		// soon.
		unmoved = json_equal(finite, before) ? unmoved + 1 : 0;
		if (json_array_size(finite) == 0 || unmoved == 2) {
			break;
		}
		if (unmoved ? !timeline_pass(timeline, step_frames(timeline) + 1, fault)
			    : !await_ending(runner, fault)) {
			return false;
		}
		json_decref(before);
		before = json_incref(finite);
	}
	return !has_tail || !timeline->manual || await_silence(runner, fault);
}

static bool await_play(struct script_runner *runner, struct play *play, struct fault *fault) {
	struct timeline *timeline = &runner->timeline;
	double frames = floor(play->duration_ms * timeline->frames_per_ms + 0.5);
	double limit = timeline->position + frames + TAIL_MS_MAX * timeline->frames_per_ms;
	timeline->expected_ms += play->duration_ms;
	// The track that it replaces ends on its first frame, and must not be taken for it.
	bool connected =
		timeline_pass(timeline, fmin(step_frames(timeline), fmax(frames, 1)), fault);
	if (text_is(play->reason, "replaced")) {
		*play->reason = '\0';
	}
	frames -= step_frames(timeline);
	while (connected && !*play->reason && !timeline_is_over(timeline)) {
		double stride = frames > 0 ? fmin(frames, STALL_CHECK_MS * timeline->frames_per_ms)
					   : step_frames(timeline);
		frames -= stride;
		connected = timeline_pass(timeline, stride, fault);
		// Nobody else can resume a paused bus in a render.
		if (timeline->manual && !play->repeats && timeline->position > limit) {
			return fault_set(fault, FAULT_IO, "it does not end; is its bus paused?");
		}
	}
	return connected && play_check_end(play, fault);
}

static bool run_play(struct script_runner *runner, const struct step *step, struct fault *fault) {
	struct timeline *timeline = &runner->timeline;
	struct play play;
	int64_t at = 0;
	if (!timeline_schedule(timeline, &at, fault) ||
	    !play_start(&play, timeline->session, step->params, at, fault)) {
		return false;
	}
	if (play.voice) {
		count_voice(runner, play.voice, 1);
	} else {
		note_music(runner, play.channel);
	}
	runner->awaited = &play;
	bool played = play.endless || await_play(runner, &play, fault);
	runner->awaited = NULL;
	return played;
}

bool script_runner_run(struct script_runner *runner, const struct script *script,
		       struct fault *fault) {
	struct timeline *timeline = &runner->timeline;
	for (size_t i = 0; i < script->count && !timeline_is_over(timeline); i++) {
		const struct step *step = &script->steps[i];
		timeline->position += step->wait_ms * timeline->frames_per_ms;
		if ((step->kind == STEP_CALL && !run_call(runner, step, fault)) ||
		    (step->kind == STEP_PLAY && !run_play(runner, step, fault))) {
			return script_prefix_line(script, step->line, fault);
		}
		if (runner->has_quit) {
			return true;
		}
	}
	return timeline_catch_up(timeline, fault);
}

void script_runner_stop(struct script_runner *runner) {
	struct session *session = runner->timeline.session;
	const char *key = NULL;
	json_t *ignored = NULL;
	json_object_foreach(runner->voices, key, ignored) {
		play_stop(&(struct play){.voice = strtoll(key, NULL, 10)}, session);
	}
	struct fault unheeded;
	json_auto_t *status = session_call(session, "status", NULL, &unheeded);
	for (json_int_t channel = 0; channel < MUSIC_CHANNELS; channel++) {
		// A game may have taken the channel since, and the operator's stop would reach it.
		const json_t *track = json_array_get(json_object_get(status, "music"), channel);
		if (runner->music_started[channel] &&
		    (json_true_at(session->hello, "private") || !status_music_is_busy(track) ||
		     is_ours(runner, track))) {
			play_stop(&(struct play){.channel = channel}, session);
		}
	}
}
