// Filters on buses, heard through the mixer's interface.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "dsp/isa.h"
#include "mixer/playback/sample.h"
#include "mixer/values/ramp.h"
#include "scene.h"
#include "unit.h"

#define RATE SCENE_RATE
#define FRAMES RATE
#define TENTH (RATE / 10) // whole cycles of every tone here
#define AMPLITUDE 0.25
#define COMMANDS_MAX 64
#define SPU_ROOM 1

// A mixer, two clients, and the front pair that it has given so far.
struct session {
	struct mixer *mixer;
	struct mix_client *client, *other;
	struct mix_command commands[COMMANDS_MAX];
	struct sample *tones[COMMANDS_MAX];
	bool returned[COMMANDS_MAX];
	unsigned count, frames;
	float left[FRAMES], right[FRAMES];
};

static struct assets *assets;

static void make_assets(void) {
	ck_assert(isa_choose(NULL, &(struct fault){0}));
	assets = assets_create();
}

static void free_assets(void) {
	assets_destroy(assets);
}

static struct session *open_session(enum layout layout) {
	struct session *session = calloc(1, sizeof(*session));
	struct speaker_setup setup = {layout, layout_speakers(layout), assets->hrtf};
	session->mixer = mixer_create(&(struct mixer_config){RATE, 8, setup});
	session->client = mix_client_create(false);
	session->other = mix_client_create(false);
	return session;
}

static void record_returned(struct session *session, const struct mix_command *command) {
	for (; command; command = command->next) {
		ck_assert(!session->returned[command->tag]);
		session->returned[command->tag] = true;
	}
}

static void close_session(struct session *session) {
	record_returned(session, mixer_destroy(session->mixer));
	for (unsigned i = 0; i < session->count; i++) {
		ck_assert(session->returned[i]);
		sample_destroy(session->tones[i]);
	}
	mix_client_destroy(session->client);
	mix_client_destroy(session->other);
	free(session);
}

static void record(void *context, const float planes[SPEAKER_COUNT][MIX_BLOCK]) {
	struct session *session = context;
	if (session->frames < FRAMES) {
		memcpy(session->left + session->frames, planes[SPEAKER_FL], sizeof(*planes));
		memcpy(session->right + session->frames, planes[SPEAKER_FR], sizeof(*planes));
		session->frames += MIX_BLOCK;
	}
}

static void run_until(struct session *session, uint64_t frame) {
	mixer_run(session->mixer, frame - mixer_frame(session->mixer), false, record, session);
	record_returned(session, mixer_collect(session->mixer));
}

static void run_to_end(struct session *session) {
	run_until(session, FRAMES + MIX_BLOCK);
}

// Gives the command's index.
static unsigned submit(struct session *session, struct mix_command command) {
	ck_assert_uint_lt(session->count, COMMANDS_MAX);
	struct mix_command *kept = &session->commands[session->count];
	*kept = command;
	kept->tag = session->count;
	kept->client = command.client ? command.client : session->client;
	mixer_submit(session->mixer, kept, kept);
	return session->count++;
}

static const struct voice_params on_the_left = {
	.named = VOICE_PAN | VOICE_LOOP, .pan = -1, .loop = true};
static const struct voice_params as_a_point = {
	.named = VOICE_POSITION | VOICE_PLACEMENT | VOICE_LOOP,
	.placement = PLACED_BY_POSITION,
	.position = {1, 0, 0},
	.loop = true,
};

// A tenth of a second of a sine.
static void play(struct session *session, struct mix_command command, enum bus bus, double hz,
		 struct voice_params params) {
	float samples[TENTH];
	for (unsigned i = 0; i < TENTH; i++) {
		samples[i] = (float)(AMPLITUDE * sin(2 * M_PI * hz * i / RATE));
	}
	struct sample *tone = sample_create(
		&(struct audio_shape){RATE, channel_map_default(1), TENTH}, samples, RATE);
	session->tones[session->count] = tone;
	command.op = MIX_VOICE_PLAY;
	command.voice_play = (struct mix_voice_play){.voice = 1 + session->count,
						     .sample = tone,
						     .slot = MIX_ANY,
						     .bus = bus,
						     .params = params};
	submit(session, command);
}

static const struct mix_command now;

static void set_bus(struct session *session, uint64_t at, uint64_t ramp_frames, enum bus bus,
		    struct bus_params params) {
	ck_assert(mix_client_prepare_insert(session->client, bus, RATE));
	submit(session, (struct mix_command){MIX_BUS, .at = at, .ramp_frames = ramp_frames,
					     .bus = {bus, params}});
}

static void set_filter(struct session *session, uint64_t at, enum bus bus, float lowpass_hz,
		       float highpass_hz) {
	set_bus(session, at, 0, bus,
		(struct bus_params){BUS_CUTOFFS, .lowpass_hz = lowpass_hz,
				    .highpass_hz = highpass_hz});
}

static void set_lowpass(struct session *session, uint64_t at, float hz, uint64_t ramp_frames) {
	set_bus(session, at, ramp_frames, BUS_SFX,
		(struct bus_params){BUS_LOWPASS, .lowpass_hz = hz});
}

static double level(const float *samples, unsigned frames, double hz) {
	double real = 0, imaginary = 0;
	for (unsigned i = 0; i < frames; i++) {
		real += samples[i] * cos(2 * M_PI * hz * i / RATE);
		imaginary += samples[i] * sin(2 * M_PI * hz * i / RATE);
	}
	return 2 * hypot(real, imaginary) / frames;
}

static double last_level(const float *samples, double hz) {
	return level(samples + FRAMES - TENTH, TENTH, hz);
}

static double peak(const float *samples, unsigned first, unsigned end) {
	double highest = 0;
	for (unsigned i = first; i < end; i++) {
		highest = fmax(highest, fabsf(samples[i]));
	}
	return highest;
}

static double largest_difference(const float *a, const float *b, unsigned first, unsigned end) {
	double largest = 0;
	for (unsigned i = first; i < end; i++) {
		largest = fmax(largest, fabsf(a[i] - b[i]));
	}
	return largest;
}

// The second difference, which a step or a corner makes large.
static double largest_bend(const float *samples, unsigned first, unsigned end) {
	double largest = 0;
	for (unsigned i = first + 2; i < end; i++) {
		largest = fmax(largest, fabsf(samples[i] - 2 * samples[i - 1] + samples[i - 2]));
	}
	return largest;
}

// The gain of a second-order Butterworth low-pass under the bilinear transform. With the
// arguments swapped, that of the high-pass.
static double butterworth(double hz, double cutoff_hz) {
	return 1 / sqrt(1 + pow(tan(M_PI * hz / RATE) / tan(M_PI * cutoff_hz / RATE), 4));
}

static void assert_gain(double measured, double expected) {
	ck_assert_double_eq_tol(20 * log10(measured / expected), 0, 0.02);
}

static const struct {
	float hz, lowpass_hz, highpass_hz;
} responses[] = {
	{1000, 1000, 0}, {4000, 1000, 0}, {100, 1000, 0},    {1000, 0, 1000},   {250, 0, 1000},
	{9000, 0, 1000}, {50, 0, 100},    {15000, 12000, 0}, {1000, 2000, 500}, {200, 40, 0},
};

START_TEST(test_the_filter_is_a_second_order_butterworth) {
	float hz = responses[_i].hz, low = responses[_i].lowpass_hz,
	      high = responses[_i].highpass_hz;
	struct session *session = open_session(LAYOUT_STEREO);
	set_filter(session, 0, BUS_SFX, low, high);
	play(session, now, BUS_SFX, hz, on_the_left);
	run_to_end(session);
	assert_gain(last_level(session->left, hz) / AMPLITUDE,
		    (low ? butterworth(hz, low) : 1) * (high ? butterworth(high, hz) : 1));
	ck_assert_double_eq(peak(session->right, 0, FRAMES), 0);
	close_session(session);
}
END_TEST

START_TEST(test_a_bus_passes_through_its_own_effects_and_then_the_master_s) {
	struct session *session = open_session(LAYOUT_STEREO);
	play(session, now, BUS_SFX, 2000, on_the_left);
	play(session, now, BUS_UI, 3000, on_the_left);
	play(session, now, BUS_MASTER, 4000, on_the_left);
	play(session, (struct mix_command){.client = session->other}, BUS_SFX, 5000, on_the_left);
	// In either order.
	set_filter(session, _i ? 500 : 1000, BUS_MASTER, 1500, 0);
	set_filter(session, 700, BUS_SFX, 1000, 0);
	run_to_end(session);
	assert_gain(last_level(session->left, 2000) / AMPLITUDE,
		    butterworth(2000, 1000) * butterworth(2000, 1500));
	assert_gain(last_level(session->left, 3000) / AMPLITUDE, butterworth(3000, 1500));
	assert_gain(last_level(session->left, 4000) / AMPLITUDE, butterworth(4000, 1500));
	assert_gain(last_level(session->left, 5000), AMPLITUDE);
	close_session(session);
}
END_TEST

static struct session *open_with_tone(unsigned on_headphones, double hz) {
	struct session *session = open_session(on_headphones ? LAYOUT_HEADPHONES : LAYOUT_STEREO);
	play(session, now, BUS_SFX, hz, on_headphones ? as_a_point : on_the_left);
	return session;
}

// A high-pass at 2 kHz takes away nearly all of a 200 Hz tone. Switching it abruptly would bend the
// wave by up to the whole amplitude, and a 128-frame crossfade does by a 128th of that.
START_TEST(test_an_insert_comes_and_goes_without_a_click_and_leaves_no_trace) {
	struct session *dry = open_with_tone(_i % 2, 200), *session = open_with_tone(_i % 2, 200);
	unsigned start = 4000 + 37 * _i, end = 20000 + 53 * _i;
	set_filter(session, start, _i < 4 ? BUS_SFX : BUS_MASTER, 0, 2000);
	set_filter(session, end, _i < 4 ? BUS_SFX : BUS_MASTER, 0, 0);
	run_to_end(session);
	run_to_end(dry);
	double amplitude = last_level(dry->left, 200);
	assert_gain(level(session->left + 10000, TENTH, 200) / amplitude, butterworth(2000, 200));
	ck_assert_double_lt(largest_bend(session->left, 1000, FRAMES), amplitude / 80);
	ck_assert_double_eq(largest_difference(session->left, dry->left, 0, grid_ceiling(start)),
			    0);
	ck_assert_double_eq(largest_difference(session->left, dry->left, end + 1000, FRAMES), 0);
	close_session(dry);
	close_session(session);
}
END_TEST

START_TEST(test_no_run_of_changes_to_a_filter_clicks) {
	struct session *session = open_with_tone(false, 200);
	uint64_t random = _i, at = 1000;
	while (session->count < COMMANDS_MAX) {
		at += random_below(&random, 300);
		float hz = random_below(&random, 3) ? 50.0F * (float)(1 << random_below(&random, 9))
						    : 0;
		unsigned choice = random_below(&random, 6);
		if (choice == 0) {
			set_filter(session, at, BUS_SFX, 0, 0);
		} else if (choice < 3) {
			set_filter(session, at, choice == 1 ? BUS_SFX : BUS_MASTER, 0, hz);
		} else {
			set_lowpass(session, at, hz, choice == 3 ? 1000 : 0);
		}
	}
	run_to_end(session);
	ck_assert_double_lt(largest_bend(session->left, 0, FRAMES), AMPLITUDE / 30);
	close_session(session);
}
END_TEST

// Voices end all the time, so that HRTF tails are under way as the buffers come and go.
static struct session *open_with_short_points(void) {
	struct session *session = open_session(LAYOUT_HEADPHONES);
	struct voice_params params = as_a_point;
	params.loop = false;
	params.named |= VOICE_REVERB | VOICE_GAIN;
	params.gain = 0.2F;
	params.reverb = 0.5F;
	submit(session, (struct mix_command){MIX_REVERB,
					     .reverb.params = {REVERB_PRESET, .preset = SPU_ROOM}});
	for (unsigned i = 0; i < 6; i++) {
		play(session, (struct mix_command){.at = 50 * (uint64_t)i}, BUS_SFX, 1003 + 100 * i,
		     params);
	}
	return session;
}

START_TEST(test_a_filter_that_is_off_changes_neither_hrtf_nor_reverb) {
	struct session *dry = open_with_short_points(), *session = open_with_short_points();
	// A filter that is set and at once turned off has its buffer for two blocks.
	uint64_t at = TENTH - 300 + 64 * (uint64_t)_i;
	set_filter(session, 100, BUS_SFX, 500, 0);
	set_filter(session, 100, BUS_SFX, 0, 0);
	set_filter(session, at, _i % 2 ? BUS_SFX : BUS_MASTER, 500, 0);
	set_filter(session, at, _i % 2 ? BUS_SFX : BUS_MASTER, 0, 0);
	run_to_end(dry);
	run_to_end(session);
	ck_assert_double_gt(peak(dry->right, 2 * TENTH, FRAMES), 1e-3);
	ck_assert_double_lt(largest_difference(session->left, dry->left, 0, FRAMES), 2e-6);
	ck_assert_double_lt(largest_difference(session->right, dry->right, 0, FRAMES), 2e-6);
	close_session(dry);
	close_session(session);
}
END_TEST

// Every stage is linear, so filtering the bus must equal filtering the output: HRTF tails, reverb
// and the filter's own tail included.
START_TEST(test_a_filter_reaches_the_hrtf_and_the_reverb_send) {
	struct session *dry = open_with_short_points(), *session = open_with_short_points();
	set_filter(session, 0, _i ? BUS_MASTER : BUS_SFX, 500, 0);
	run_to_end(dry);
	run_to_end(session);
	ck_assert_double_lt(peak(dry->right, 0, FRAMES), 1); // the limiter is not linear
	double k = tan(M_PI * 500 / RATE), a0 = 1 + M_SQRT2 * k + k * k, in[3] = {0}, out[3] = {0};
	for (unsigned i = 0; i < FRAMES; i++) {
		memmove(in + 1, in, 2 * sizeof(*in));
		memmove(out + 1, out, 2 * sizeof(*out));
		in[0] = dry->right[i];
		out[0] = (k * k * (in[0] + 2 * in[1] + in[2]) - (2 * k * k - 2) * out[1] -
			  (1 - M_SQRT2 * k + k * k) * out[2]) /
			 a0;
		dry->right[i] = (float)out[0];
	}
	ck_assert_double_gt(peak(dry->right, 2 * TENTH, FRAMES), 5e-5);
	ck_assert_double_lt(largest_difference(session->right, dry->right, 0, FRAMES), 1e-5);
	close_session(dry);
	close_session(session);
}
END_TEST

START_TEST(test_a_ramp_moves_the_cutoff_in_octaves) {
	struct session *session = open_with_tone(false, 4000);
	set_filter(session, 0, BUS_SFX, 4000, 0);
	set_lowpass(session, 6400, 250, 32000);
	run_to_end(session);
	for (unsigned octave = 1; octave < 4; octave++) {
		double gain = level(session->left + 6400 + (size_t)8000 * octave - 60, 120, 4000) /
			      AMPLITUDE;
		ck_assert_double_eq_tol(gain / butterworth(4000, 4000 >> octave), 1, 0.02);
	}
	assert_gain(last_level(session->left, 4000) / AMPLITUDE, butterworth(4000, 250));
	close_session(session);
}
END_TEST

START_TEST(test_a_sound_that_starts_with_its_filter_is_filtered_from_its_first_frame) {
	struct session *early = open_session(LAYOUT_STEREO), *session = open_session(LAYOUT_STEREO);
	set_filter(early, 0, BUS_SFX, 300, 0);
	play(early, (struct mix_command){.at = 1000}, BUS_SFX, 5000, on_the_left);
	play(session, (struct mix_command){.at = 1000}, BUS_SFX, 5000, on_the_left);
	set_filter(session, 1000, BUS_SFX, _i ? 0 : 300, 0);
	set_lowpass(session, 1000, 300, 0);
	run_to_end(early);
	run_to_end(session);
	ck_assert_double_gt(peak(early->left, 1000, 1100), 1e-3);
	ck_assert_double_eq(largest_difference(session->left, early->left, 0, FRAMES), 0);
	close_session(early);
	close_session(session);
}
END_TEST

// The tone ends at a crest, which makes a high-pass at 10 Hz ring for long.
static struct session *open_with_a_long_tail(void) {
	struct session *session = open_session(LAYOUT_STEREO);
	struct voice_params params = on_the_left;
	params.loop = false;
	set_filter(session, 0, BUS_SFX, 0, 10);
	play(session, now, BUS_SFX, 2.5, params);
	return session;
}

START_TEST(test_a_tail_keeps_the_mixer_awake_until_it_is_over) {
	struct session *session = open_with_a_long_tail();
	run_until(session, 2 * (uint64_t)TENTH);
	ck_assert_uint_eq(mixer_quiet_since(session->mixer), MIX_NEVER);
	run_to_end(session);
	ck_assert_double_gt(peak(session->left, TENTH + 1000, FRAMES), 1e-2);
	ck_assert_uint_lt(mixer_quiet_since(session->mixer), FRAMES / 2);
	close_session(session);
}
END_TEST

START_TEST(test_a_tail_fades_out_before_its_client_has_left) {
	struct session *session = open_with_a_long_tail();
	// While the tail rings, and when the mixer has long been quiet.
	uint64_t frame = _i ? 3 * FRAMES : TENTH + 1000;
	run_until(session, frame);
	unsigned leave = submit(session, (struct mix_command){MIX_LEAVE});
	while (!session->returned[leave]) {
		ck_assert_uint_lt(mixer_frame(session->mixer), frame + RATE / 100);
		run_until(session, mixer_frame(session->mixer) + 1);
	}
	mix_client_destroy(session->client);
	session->client = NULL;
	run_until(session, frame + FRAMES);
	ck_assert_double_eq(peak(session->left, _i ? FRAMES : frame + RATE / 100, FRAMES), 0);
	double ringing = peak(session->left, TENTH + 1000, TENTH + 1200);
	ck_assert_double_lt(largest_bend(session->left, TENTH + 900, 3 * TENTH), ringing / 20);
	close_session(session);
}
END_TEST

void add_tests(TCase *tests) {
	tcase_add_unchecked_fixture(tests, make_assets, free_assets);
	tcase_add_loop_test(tests, test_the_filter_is_a_second_order_butterworth, 0,
			    COUNT_OF(responses));
	tcase_add_loop_test(tests, test_a_bus_passes_through_its_own_effects_and_then_the_master_s,
			    0, 2);
	tcase_add_loop_test(
		tests, test_an_insert_comes_and_goes_without_a_click_and_leaves_no_trace, 0, 8);
	tcase_add_loop_test(tests, test_no_run_of_changes_to_a_filter_clicks, 0, 40);
	tcase_add_loop_test(tests, test_a_filter_that_is_off_changes_neither_hrtf_nor_reverb, 0, 8);
	tcase_add_loop_test(tests, test_a_filter_reaches_the_hrtf_and_the_reverb_send, 0, 2);
	tcase_add_test(tests, test_a_ramp_moves_the_cutoff_in_octaves);
	tcase_add_loop_test(
		tests, test_a_sound_that_starts_with_its_filter_is_filtered_from_its_first_frame, 0,
		2);
	tcase_add_test(tests, test_a_tail_keeps_the_mixer_awake_until_it_is_over);
	tcase_add_loop_test(tests, test_a_tail_fades_out_before_its_client_has_left, 0, 2);
}
