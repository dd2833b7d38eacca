// The speaker-test command: plays noise on each speaker in turn, circles it round the listener,
// or plays it on each of the device's channels and asks where it came from.
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "ffsndctl/commands/handlers.h"
#include "ffsndctl/support/interrupt.h"
#include "ffsndctl/support/table.h"
#include "ffsndctl/support/terminal.h"
#include "ffsndctl/support/timeline.h"
#include "protocol/choices.h"

#define CLIENT_NAME "speaker-test"
#define NO_SPEAKER "-"
#define NOISE_RATE 48000
#define NOISE_RMS 0.08
// Noise is easier to place than a tone. A subwoofer gets only what it can play.
#define FULL_RANGE_HZ 2000
#define BASS_HZ 80
#define FADE_MS 10
#define PAUSE_MS 100 // round a change of channel, which is not smoothed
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

// On the master bus, which no volume or route of another bus can silence or lead astray.
static bool start_noise(struct test *test, const char *sound, const char *place_key, json_t *place,
			struct fault *fault) {
	json_t *params = json_pack("{ss ss sb si si sf so}", "sound", sound, "bus", "master",
				   "loop", true, "priority", UINT8_MAX, "fade_ms", FADE_MS, "gain",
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

// Sound for a speaker that the layout lacks would come from another one.
static bool check_layout(const json_t *output, const char *speaker, struct fault *fault) {
	return !json_has(output, "layout_speakers") || // an older daemon
	       json_lists_text(json_object_get(output, "layout_speakers"), speaker) ||
	       fault_set(fault, FAULT_NOT_FOUND,
			 "%s is left out, as the layout is %s; see 'ffsndctl output set --layout'",
			 speaker, json_text_at(output, "layout"));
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
	if (*only && !check_layout(output, only, fault)) {
		return false;
	}
	if (text_is(json_text_at(output, "layout"), "mono") && !json_lists_text(present, "FC")) {
		return sound_speaker(test, "FC", "centre (the others play its part)", fault);
	}
	for (size_t i = 0; i < COUNT_OF(speakers) && !interrupted(); i++) {
		const char *speaker = speakers[i].speaker;
		if (*only ? !text_is(only, speaker) : !json_lists_text(present, speaker)) {
			continue;
		}
		if (!check_layout(output, speaker, fault)) {
			terminal_line(stderr, "ffsndctl: %s", fault->message);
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

// By its short name, a word on an amplifier or its long name. NULL if it is none of those.
static const char *find_speaker(const char *word) {
	int alias = choice_find_alias(speaker_choices, word, strlen(word));
	for (size_t i = 0; i < COUNT_OF(speakers); i++) {
		if (strcasecmp(word, speakers[i].speaker) == 0 ||
		    strcasecmp(word, speakers[i].name) == 0) {
			return speakers[i].speaker;
		}
	}
	return alias >= 0                                                   ? speaker_choices[alias]
	       : text_is(word, NO_SPEAKER) || strcasecmp(word, "none") == 0 ? NO_SPEAKER
									    : NULL;
}

// Without the spaces round it. The caller frees it. NULL at the end of the input.
static char *read_answer(void) {
	char *line = NULL;
	size_t size = 0;
	ssize_t length = getline(&line, &size, stdin);
	while (length > 0 && strchr(" \t\r\n", line[length - 1])) {
		line[--length] = '\0';
	}
	char *answer = length < 0 ? NULL : must(strdup(line + strspn(line, " \t")));
	free(line);
	return answer;
}

// Adds the answer to `channels`, or after "done" adds no speaker for all that are left.
static bool ask_speaker(json_t *channels, const json_t *before, struct fault *fault) {
	size_t channel = json_array_size(channels), count = json_array_size(before);
	const char *was = json_string_value(json_array_get(before, channel));
	while (json_array_size(channels) == channel) {
		terminal_write(stderr, STYLE_PLAIN,
			       "Channel %zu of %zu comes from [%s]: ", channel + 1, count, was);
		char *answer = read_answer();
		if (!answer) {
			fputc('\n', stderr);
			return fault_set(fault, FAULT_BAD_ARGUMENT,
					 "no answer for channel %zu, so nothing is saved",
					 channel + 1);
		}
		const char *speaker = *answer ? find_speaker(answer) : was;
		if (strcasecmp(answer, "done") == 0) {
			while (json_array_size(channels) < count) {
				json_array_append_new(channels, json_string(NO_SPEAKER));
			}
		} else if (!speaker) {
			terminal_line(stderr, "\"%.40s\" is not a speaker.", answer);
		} else if (!text_is(speaker, NO_SPEAKER) && json_lists_text(channels, speaker)) {
			terminal_line(stderr, "%s is on an earlier channel.", speaker);
		} else {
			json_array_append_new(channels, json_string(speaker));
		}
		free(answer);
	}
	return true;
}

// Both noises, since the channel may lead to a subwoofer. A person listens while the question is
// up; answers from a pipe come at once, so then it sounds first.
static bool assign_channel(struct test *test, struct session *operator, json_t * channels,
			   const json_t *before, struct fault *fault) {
	double frames_per_ms = test->timeline.frames_per_ms;
	json_t *params =
		json_pack("{sO sI}", "client", json_object_get(test->session.hello, "client"),
			  "channel", (json_int_t)json_array_size(channels));
	return session_do(operator, "output.test", params, fault) &&
	       timeline_pass(&test->timeline, PAUSE_MS * frames_per_ms, fault) &&
	       start_noise(test, "speaker-test", "speakers", json_pack("{si}", "FC", 1), fault) &&
	       start_noise(test, "speaker-test bass", "speakers", json_pack("{si}", "FC", 1),
			   fault) &&
	       timeline_pass(&test->timeline,
			     isatty(STDIN_FILENO) ? 0 : test->duration_ms * frames_per_ms, fault) &&
	       ask_speaker(channels, before, fault) &&
	       session_do(&test->session, "voice.stop",
			  json_pack("{sb si}", "all", true, "fade_ms", FADE_MS), fault) &&
	       timeline_open(&test->timeline, &test->session, fault) &&
	       timeline_pass(&test->timeline, PAUSE_MS * frames_per_ms, fault);
}

static bool save_channels(struct test *test, struct session *operator, const json_t * output,
			  json_t *channels, struct fault *fault) {
	const char *device = json_text_at(output, "device");
	json_auto_t *status = session_call(operator, "status", NULL, fault);
	if (status && !text_is(json_text_at(json_object_get(status, "output"), "device"), device)) {
		return fault_set(fault, FAULT_IO, "%s no longer plays, so nothing is saved",
				 device);
	}
	if (!status ||
	    !session_do(operator, "output.set",
			json_pack("{sO ss}", "channels", channels, "for_device", device), fault) ||
	    !session_do(operator, "output.test",
			json_pack("{sO}", "client", json_object_get(test->session.hello, "client")),
			fault)) {
		return false;
	}
	if (request_wants_json(test->request)) {
		json_auto_t *line = json_pack("{ss sO}", "device", device, "channels", channels);
		json_print_line(line);
	} else {
		char *names = table_format_value(channels);
		terminal_line(stdout, "%s: channels = %s", device, names);
		free(names);
	}
	return true;
}

// An interrupt is left to end the process: the daemon then ends the test, and nothing is saved.
static bool assign(struct test *test, const json_t *output, struct fault *fault) {
	const json_t *before = json_object_get(output, "channels");
	json_auto_t *channels = must(json_array());
	struct session operator= {0};
	bool is_going = session_open(&operator, test->request, NULL, fault);
	if (is_going) {
		terminal_line(stderr,
			      "Answer FL, FR, FC, LFE, RL, RR, SL or SR; - if nothing sounds; "
			      "done if no speaker is left.");
	}
	while (is_going && json_array_size(channels) < json_array_size(before)) {
		is_going = assign_channel(test, &operator, channels, before, fault);
	}
	is_going = is_going && save_channels(test, &operator, output, channels, fault);
	session_close(&operator);
	return is_going;
}

static bool check_volume(const json_t *volumes, const char *option, struct fault *fault) {
	const json_t *master = json_object_get(volumes, "master");
	bool is_muted = json_true_at(master, "mute");
	return !master || (!is_muted && json_number_at(master, "gain") > 0) ||
	       fault_set(fault, FAULT_IO,
			 "the master volume is %s, so nothing would be heard; run 'ffsndctl volume "
			 "set master %s%s'",
			 is_muted ? "muted" : "0", is_muted ? "--no-mute" : "--gain 1", option);
}

static bool check_audible(const json_t *status, struct fault *fault) {
	return check_volume(json_object_get(status, "volumes"), "", fault) &&
	       check_volume(json_object_get(json_object_get(status, "client_volumes"), CLIENT_NAME),
			    " --client " CLIENT_NAME, fault);
}

static bool execute(struct test *test, struct fault *fault) {
	struct session *session = &test->session;
	json_auto_t *status = session_call(session, "status", NULL, fault);
	json_t *output = json_object_get(status, "output");
	if (text_is(json_text_at(output, "state"), "waiting")) {
		return fault_set(fault, FAULT_IO,
				 "there is no device to test; try 'ffsndctl doctor'");
	}
	if (!status || !check_audible(status, fault) ||
	    !load_noise(session, "speaker-test", false, fault) ||
	    !load_noise(session, "speaker-test bass", true, fault) ||
	    !timeline_open(&test->timeline, session, fault)) {
		return false;
	}
	if (json_true_at(test->request->params, "assign")) {
		return assign(test, output, fault);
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
	bool done =
		session_open(&test.session, request, CLIENT_NAME, fault) && execute(&test, fault);
	session_close(&test.session);
	return done;
}
