// The speaker-test command: plays noise on each speaker in turn, or circles it round the listener.
#include <math.h>
#include <stdlib.h>

#include "ffsndctl/commands/handlers.h"
#include "ffsndctl/support/interrupt.h"
#include "ffsndctl/support/table.h"
#include "ffsndctl/support/terminal.h"
#include "ffsndctl/support/timeline.h"

#define NOISE_RATE 48000
#define NOISE_RMS 0.08
// Noise is easier to place than a tone. A subwoofer gets only what it can play.
#define FULL_RANGE_HZ 2000
#define BASS_HZ 80
#define FADE_MS 10
#define SOUNDING_SHARE 0.8
#define CIRCLE_STEPS 72
// Outside min_distance, where a point would spread to every speaker.
#define CIRCLE_RADIUS 1.05

// Clockwise from the front left.
static const struct {
	const char *speaker, *name;
} speakers[] = {
	{"FL", "front left"}, {"FC", "centre"},    {"FR", "front right"}, {"SR", "side right"},
	{"RR", "rear right"}, {"RL", "rear left"}, {"SL", "side left"},   {"LFE", "subwoofer"},
};

struct test {
	const struct request *request;
	struct session session;
	struct timeline timeline;
	double duration_ms;
	json_int_t voice;
};

// One second of white noise through a low-pass of one pole, or of two for the bass.
static bool load_noise(struct session *session, const char *name, bool is_bass,
		       struct fault *fault) {
	static float samples[NOISE_RATE];
	double pull = 1 - exp(-2 * M_PI * (is_bass ? BASS_HZ : FULL_RANGE_HZ) / NOISE_RATE);
	double once = 0, twice = 0, power = 0;
	// The same noise twice over, so that the filter ends as it began and the loop has no seam.
	for (int pass = 0; pass < 2; pass++) {
		unsigned short seed[3] = {1, 2, 3};
		power = 0;
		for (size_t i = 0; i < NOISE_RATE; i++) {
			once += pull * (erand48(seed) - 0.5 - once);
			twice += pull * (once - twice);
			samples[i] = (float)(is_bass ? twice : once);
			power += samples[i] * samples[i] / NOISE_RATE;
		}
	}
	for (size_t i = 0; i < NOISE_RATE; i++) {
		samples[i] *= (float)(NOISE_RMS / sqrt(power));
	}
	struct ffsnd_sound_options raw = {
		.raw_format = FFSND_FORMAT_F32, .raw_rate = NOISE_RATE, .raw_channels = 1};
	return session_check(
		session,
		ffsnd_sound_load_data(session->ffsnd, name, samples, sizeof(samples), &raw, NULL),
		fault);
}

// Takes `params`.
static json_t *call_on_time(struct test *test, const char *method, json_t *params,
			    struct fault *fault) {
	json_auto_t *taken = params;
	int64_t at = 0;
	if (!timeline_schedule(&test->timeline, &at, fault)) {
		return NULL;
	}
	json_object_set_new(taken, "at", json_integer(at));
	return session_call(&test->session, method, taken, fault);
}

static bool start_noise(struct test *test, const char *sound, const char *place_key, json_t *place,
			struct fault *fault) {
	json_t *params = json_pack("{ss sb si si sf so}", "sound", sound, "loop", true, "priority",
				   UINT8_MAX, "fade_ms", FADE_MS, "gain",
				   request_number(test->request, "gain"), place_key, place);
	json_auto_t *started = call_on_time(test, "voice.play", params, fault);
	test->voice = json_integer_at(started, "voice");
	return started;
}

static bool stop_noise(struct test *test, struct fault *fault) {
	json_auto_t *stopped =
		call_on_time(test, "voice.stop",
			     json_pack("{sI si}", "voice", test->voice, "fade_ms", FADE_MS), fault);
	return stopped;
}

// Waits until the noise has started, and prints the speaker's name.
static bool announce(struct test *test, const char *speaker, const char *name,
		     struct fault *fault) {
	if (!timeline_catch_up(&test->timeline, fault)) {
		return false;
	}
	if (request_wants_json(test->request)) {
		json_auto_t *line = json_pack("{ss? ss}", "speaker", speaker, "name", name);
		json_print_line(line);
	} else {
		terminal_line(stdout, "%-4s %s", speaker ? speaker : "", name);
	}
	fflush(stdout);
	return true;
}

static bool sound_speaker(struct test *test, const char *speaker, const char *name,
			  struct fault *fault) {
	double frames = test->duration_ms * test->timeline.frames_per_ms;
	if (!start_noise(test, text_is(speaker, "LFE") ? "speaker-test bass" : "speaker-test",
			 "speakers", json_pack("{si}", speaker, 1), fault) ||
	    !announce(test, speaker, name, fault)) {
		return false;
	}
	test->timeline.position += SOUNDING_SHARE * frames;
	bool stopped = stop_noise(test, fault);
	test->timeline.position += (1 - SOUNDING_SHARE) * frames;
	return stopped;
}

static bool sound_speakers(struct test *test, json_t *output, struct fault *fault) {
	const char *only = json_text_at(test->request->params, "speaker");
	json_t *present = json_object_get(output, "speakers");
	if (json_array_size(present) == 0) {
		return fault_set(fault, FAULT_IO,
				 "the output has no speakers; try 'ffsndctl doctor'");
	}
	if (*only && !json_lists_text(present, only)) {
		char *names = table_format_value(present);
		fault_set(fault, FAULT_NOT_FOUND, "the output has no %s, only %s", only, names);
		free(names);
		return false;
	}
	for (size_t i = 0; i < COUNT_OF(speakers) && !interrupted(); i++) {
		const char *speaker = speakers[i].speaker;
		if (*only ? !text_is(only, speaker) : !json_lists_text(present, speaker)) {
			continue;
		}
		bool disabled = json_lists_text(json_object_get(output, "disabled"), speaker);
		struct label name =
			label_format("%s%s", speakers[i].name,
				     disabled ? " (disabled: others play its part)" : "");
		if (!sound_speaker(test, speaker, name.text, fault)) {
			return false;
		}
	}
	return true;
}

static json_t *point_on_circle(int step) {
	double angle = 2 * M_PI * step / CIRCLE_STEPS;
	return json_pack("[fif]", CIRCLE_RADIUS * sin(angle), 0, CIRCLE_RADIUS * cos(angle));
}

static bool sound_circle(struct test *test, struct fault *fault) {
	static const char *const quarters[] = {"front", "right", "behind", "left"};
	const int quarter_steps = CIRCLE_STEPS / COUNT_OF(quarters);
	double step_ms = test->duration_ms / quarter_steps;
	if (!start_noise(test, "speaker-test", "position", point_on_circle(0), fault)) {
		return false;
	}
	for (int step = 0; step < CIRCLE_STEPS && !interrupted(); step++) {
		json_t *params = json_pack("{sI so sf}", "voice", test->voice, "position",
					   point_on_circle(step + 1), "ramp_ms", step_ms);
		json_auto_t *moved = call_on_time(test, "voice.set", params, fault);
		if (!moved || (step % quarter_steps == 0 &&
			       !announce(test, NULL, quarters[step / quarter_steps], fault))) {
			return false;
		}
		test->timeline.position += step_ms * test->timeline.frames_per_ms;
	}
	return stop_noise(test, fault);
}

static bool execute(struct test *test, struct fault *fault) {
	struct session *session = &test->session;
	json_auto_t *status = session_call(session, "status", NULL, fault);
	json_t *output = json_object_get(status, "output");
	if (text_is(json_text_at(output, "state"), "waiting")) {
		return fault_set(fault, FAULT_IO,
				 "there is no device to test; try 'ffsndctl doctor'");
	}
	if (!status || !load_noise(session, "speaker-test", false, fault) ||
	    !load_noise(session, "speaker-test bass", true, fault) ||
	    !timeline_open(&test->timeline, session, fault)) {
		return false;
	}
	interrupt_catch();
	bool sounded = json_true_at(test->request->params, "circle")
			       ? sound_circle(test, fault)
			       : sound_speakers(test, output, fault);
	return sounded &&
	       timeline_pass(&test->timeline, FADE_MS * test->timeline.frames_per_ms, fault);
}

bool speaker_test_command(const struct request *request, struct fault *fault) {
	struct test test = {request, .duration_ms = request_number(request, "duration_ms")};
	bool done = session_open(&test.session, request, "speaker-test", fault) &&
		    execute(&test, fault);
	session_close(&test.session);
	return done;
}
