// Sounds that wait for their data. A manual clock never lets time pass meanwhile, so the
// end-to-end tests cannot place these on a frame.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mixer/mixer.h"
#include "mixer/playback/sample.h"
#include "mixer/playback/track_buffer.h"
#include "unit.h"

#define RATE 48000
#define LEVEL 0.25F
#define HEARD_FRAMES 2048
#define GATE 7
#define COMMANDS_MAX 8

static struct mixer *mixer;
static struct mix_client *client;
static struct sample *steady;
static struct mix_command *commands;
static unsigned command_count;
static float heard[HEARD_FRAMES];
static size_t heard_frames;

static void set_up(void) {
	struct speaker_setup setup = {LAYOUT_STEREO, layout_speakers(LAYOUT_STEREO)};
	mixer = mixer_create(&(struct mixer_config){RATE, 4, setup});
	client = mix_client_create(false);
	command_count = heard_frames = 0;
	commands = calloc(COMMANDS_MAX, sizeof(*commands));
	steady = sample_create(&(struct audio_shape){RATE, channel_map_default(1), 2, {0, 2}},
			       (float[]){LEVEL, LEVEL}, RATE);
}

static void tear_down(void) {
	mixer_destroy(mixer);
	mix_client_destroy(client);
	sample_destroy(steady);
	free(commands);
}

static void listen_left(void *context, const float planes[SPEAKER_COUNT][MIX_BLOCK]) {
	(void)context;
	for (unsigned i = 0; i < MIX_BLOCK && heard_frames < HEARD_FRAMES; i++) {
		heard[heard_frames++] = planes[SPEAKER_FL][i];
	}
}

static void run_until(uint64_t frame) {
	mixer_run(mixer, frame - mixer_frame(mixer), false, listen_left, NULL);
}

static struct mix_command *submit(struct mix_command command) {
	struct mix_command *kept = &commands[command_count++];
	*kept = command;
	kept->client = client;
	mixer_submit(mixer, kept, kept);
	return kept;
}

static struct mix_command *play(uint64_t voice, int slot, uint64_t at, uint64_t gate) {
	return submit((struct mix_command){
		MIX_VOICE_PLAY, .at = at, .gate = gate,
		.voice_play = {voice, steady, .slot = slot, .params = {VOICE_PAN, .pan = -1}}});
}

static void release(bool failed) {
	submit((struct mix_command){MIX_RELEASE, .release = {GATE, failed}});
}

static struct mix_snapshot take_snapshot(void) {
	struct mix_snapshot *snapshot = calloc(1, sizeof(*snapshot) + sizeof(*snapshot->voices));
	submit((struct mix_command){MIX_QUERY, .query = {snapshot, 1}});
	mixer_apply(mixer);
	struct mix_snapshot copy = *snapshot;
	free(snapshot);
	return copy;
}

static bool has_come_back(const struct mix_command *wanted) {
	struct mix_command *command = mixer_collect(mixer);
	while (command && command != wanted) {
		command = command->next;
	}
	return command;
}

START_TEST(test_it_starts_when_ready_with_the_sets_that_came_meanwhile) {
	static const struct {
		uint64_t at, starts, late;
	} cases[] = {{0, 301, 0}, {100, 301, 1}, {777, 777, 0}};
	play(1, MIX_ANY, cases[_i].at, GATE);
	submit((struct mix_command){MIX_VOICE_SET,
				    .voice_change = {TARGET_VOICE, 1, {VOICE_GAIN, .gain = 0.5F}}});
	run_until(301);
	release(false);
	run_until(1024);
	ck_assert_float_eq(heard[cases[_i].starts - 1], 0);
	ck_assert_float_eq(heard[cases[_i].starts], LEVEL / 2);
	ck_assert_uint_eq(take_snapshot().late, cases[_i].late);
}
END_TEST

START_TEST(test_it_never_sounds_once_stopped_or_failed) {
	bool fails = _i;
	struct mix_command *start = play(1, MIX_ANY, 0, GATE);
	if (!fails) {
		submit((struct mix_command){MIX_VOICE_STOP, .voice_change = {TARGET_ALL}});
	}
	release(fails);
	run_until(1024);
	ck_assert(has_come_back(start));
	ck_assert_int_eq(start->ending, fails ? MIX_FAILED : MIX_STOPPED);
	ck_assert_uint_eq(mixer_quiet_since(mixer), 0);
}
END_TEST

START_TEST(test_a_later_start_overtakes_it_only_for_the_same_id_or_slot) {
	static const struct {
		uint64_t voice;
		int slot;
		bool overtakes;
	} cases[] = {{1, MIX_ANY, true}, {2, 3, true}, {2, MIX_ANY, false}};
	struct mix_command *slow = play(1, 3, 0, GATE);
	play(cases[_i].voice, cases[_i].slot, 0, 0);
	run_until(500);
	release(false);
	run_until(1024);
	ck_assert_int_eq(has_come_back(slow) && slow->ending == MIX_REPLACED, cases[_i].overtakes);
	ck_assert_float_eq(heard[0], LEVEL);
	ck_assert_float_eq(heard[900], cases[_i].overtakes ? LEVEL : 2 * LEVEL);
}
END_TEST

static void block(bool blocked, uint64_t at, uint64_t gate) {
	submit((struct mix_command){MIX_BUS, .at = at, .gate = gate,
				    .bus = {BUS_MASTER, {BUS_BLOCKED, .blocked = blocked}}});
}

// The bus is blocked from frame 200 to 400.
START_TEST(test_only_a_start_that_falls_due_inside_a_block_is_dropped) {
	static const struct {
		uint64_t sent, at;
		bool dropped;
	} cases[] = {{0, 0, false},   {199, 0, false}, {200, 0, true},   {399, 0, true},
		     {400, 0, false}, {0, 199, false}, {0, 200, true},   {0, 399, true},
		     {0, 400, false}, {300, 50, true}, {300, 450, false}};
	for (uint64_t ready = cases[_i].sent; ready < 600; ready += 70) {
		block(true, 200, 0);
		block(false, 400, 0);
		run_until(cases[_i].sent);
		struct mix_command *start = play(1, MIX_ANY, cases[_i].at, GATE);
		run_until(ready);
		release(false);
		run_until(1024);
		ck_assert_int_eq(has_come_back(start) && start->ending == MIX_DROPPED,
				 cases[_i].dropped);
		ck_assert_float_eq(heard[900], cases[_i].dropped ? 0 : LEVEL);
		ck_assert_uint_eq(take_snapshot().dropped, cases[_i].dropped);
		tear_down();
		set_up();
	}
}
END_TEST

START_TEST(test_a_block_that_waits_with_a_start_keeps_its_place_in_the_order) {
	bool comes_first = _i;
	if (comes_first) {
		block(true, 0, GATE);
	}
	play(1, MIX_ANY, 0, GATE);
	block(true, 0, GATE);
	run_until(300);
	release(false);
	run_until(1024);
	ck_assert_float_eq(heard[900], comes_first ? 0 : LEVEL);
}
END_TEST

// Two stems that add up to 100 Hz at 0.5, of which one runs out at a crest until frame `back`.
static void play_music_that_underruns(unsigned rate, uint64_t back, uint64_t period) {
	static sem_t wake;
	sem_init(&wake, 0, 0);
	struct track_buffer *track = calloc(1, sizeof(*track));
	track->wake = &wake;
	struct channel_map mono = channel_map_default(1);
	for (; track->stem_count < 2; track->stem_count++) {
		struct frame_ring *stem = track->stems[track->stem_count] =
			frame_ring_create(rate, &mono, rate);
		for (unsigned i = 0; i < rate / 10; i++) {
			frame_ring_store(
				stem, &(float){LEVEL * sinf(2 * (float)M_PI * 100 * i / rate)}, 1);
		}
		frame_ring_publish(stem, track->stem_count ? rate / 75 : rate / 10, false);
	}
	submit((struct mix_command){MIX_MUSIC_PLAY, .music_play = {track, .from_top = true}});
	while (heard_frames < HEARD_FRAMES) {
		uint64_t now = mixer_frame(mixer);
		if (now == back) {
			frame_ring_publish(track->stems[1], rate / 10, false);
		}
		run_until(now < back && now + period > back ? back : now + period);
	}
	ck_assert_uint_eq(take_snapshot().underruns, 1);
	ck_assert_uint_eq(frame_ring_consumed(track->stems[0]),
			  frame_ring_consumed(track->stems[1]));
	tear_down();
	frame_ring_destroy(track->stems[0]);
	frame_ring_destroy(track->stems[1]);
	free(track);
	set_up();
}

START_TEST(test_music_that_underruns_goes_quiet_and_comes_back_without_a_step) {
	unsigned rate = _i % 2 ? 44100 : RATE;
	bool is_brief = _i / 2;
	uint64_t back = is_brief ? 640 : 1300;
	float chunked[HEARD_FRAMES];
	play_music_that_underruns(rate, back, 37);
	memcpy(chunked, heard, sizeof(heard));
	play_music_that_underruns(rate, back, HEARD_FRAMES);

	float peak_after = 0;
	for (unsigned i = 1; i < HEARD_FRAMES; i++) {
		ck_assert_float_eq(heard[i], chunked[i]);
		ck_assert_float_lt(fabsf(heard[i] - heard[i - 1]), 0.02F);
		ck_assert(i < 800 || i >= back || heard[i] == 0);
		peak_after = i > back ? fmaxf(peak_after, heard[i]) : 0;
	}
	ck_assert_float_gt(heard[575], 0.45F);
	ck_assert_float_eq_tol(peak_after, 2 * LEVEL, 0.001F);
}
END_TEST

START_TEST(test_a_stop_that_waits_with_it_spares_what_it_would_have_preceded) {
	static const struct {
		uint64_t at;
		bool spares;
	} cases[] = {{0, true}, {100, true}, {300, false}, {700, false}};
	struct mix_command *older = play(1, MIX_ANY, 0, 0);
	submit((struct mix_command){MIX_VOICE_STOP, .at = cases[_i].at, .gate = GATE,
				    .voice_change = {TARGET_ALL}});
	play(2, MIX_ANY, 200, 0);
	run_until(500);
	release(false);
	run_until(1536);
	ck_assert(has_come_back(older));
	ck_assert_float_eq(heard[1200], cases[_i].spares ? LEVEL : 0);
}
END_TEST

static void play_at_gain(uint64_t voice, float gain, uint64_t at, uint64_t gate) {
	struct voice_params params = {VOICE_PAN | VOICE_GAIN, .gain = gain, .pan = -1};
	submit((struct mix_command){
		MIX_VOICE_PLAY, .at = at, .gate = gate,
		.voice_play = {voice, steady, .slot = MIX_ANY, .params = params}});
}

// The second of three voices lands with the third, on a frame that is given or that its data sets.
static float sum_of_three(const float gains[3], uint64_t frame, bool is_gated) {
	play_at_gain(1, gains[0], 0, 0);
	play_at_gain(2, gains[1], is_gated ? 0 : frame, is_gated ? GATE : 0);
	run_until(frame);
	play_at_gain(3, gains[2], 0, 0);
	release(false);
	run_until(1536);
	float sum = heard[1200];
	tear_down();
	set_up();
	return sum;
}

// A trace replays a start that waited as one with `at`. Float sums depend on their order.
START_TEST(test_it_is_summed_in_the_order_that_it_was_asked_for) {
	for (unsigned i = 1; i <= 20; i++) {
		float gains[] = {0.1F, 0.037F * (float)i, 0.7F / (float)i};
		uint64_t frame = _i ? 512 : 500;
		float gated = sum_of_three(gains, frame, true);
		ck_assert_float_eq_tol(gated, LEVEL * (gains[0] + gains[1] + gains[2]), 1e-4F);
		ck_assert_float_eq(gated, sum_of_three(gains, frame, false));
	}
}
END_TEST

void add_tests(TCase *tests) {
	tcase_add_checked_fixture(tests, set_up, tear_down);
	tcase_add_loop_test(tests, test_it_is_summed_in_the_order_that_it_was_asked_for, 0, 2);
	tcase_add_loop_test(tests, test_it_starts_when_ready_with_the_sets_that_came_meanwhile, 0,
			    3);
	tcase_add_loop_test(
		tests, test_a_stop_that_waits_with_it_spares_what_it_would_have_preceded, 0, 4);
	tcase_add_loop_test(tests, test_it_never_sounds_once_stopped_or_failed, 0, 2);
	tcase_add_loop_test(tests, test_a_later_start_overtakes_it_only_for_the_same_id_or_slot, 0,
			    3);
	tcase_add_loop_test(tests, test_only_a_start_that_falls_due_inside_a_block_is_dropped, 0,
			    11);
	tcase_add_loop_test(
		tests, test_a_block_that_waits_with_a_start_keeps_its_place_in_the_order, 0, 2);
	tcase_add_loop_test(
		tests, test_music_that_underruns_goes_quiet_and_comes_back_without_a_step, 0, 4);
}
