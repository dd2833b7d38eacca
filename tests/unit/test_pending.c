// Sources whose data is missing or late, and commands past a block's budget.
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
#define COMMANDS_MAX 8200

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

static struct mix_command *play(uint64_t voice, int slot, uint64_t at, bool is_loading) {
	return submit((struct mix_command){
		MIX_VOICE_PLAY, .at = at, .is_loading = is_loading,
		.voice_play = {voice, steady, .slot = slot, .params = {VOICE_PAN, .pan = -1}}});
}

static void supply(struct mix_command *start, bool failed) {
	submit((struct mix_command){MIX_SUPPLY, .supply = {start, failed}});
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
	struct mix_command *start = play(1, MIX_ANY, cases[_i].at, true);
	submit((struct mix_command){MIX_VOICE_SET,
				    .voice_change = {TARGET_VOICE, 1, {VOICE_GAIN, .gain = 0.5F}}});
	run_until(301);
	supply(start, false);
	run_until(1024);
	ck_assert_float_eq(heard[cases[_i].starts - 1], 0);
	ck_assert_float_eq(heard[cases[_i].starts], LEVEL / 2);
	ck_assert_uint_eq(take_snapshot().late, cases[_i].late);
}
END_TEST

START_TEST(test_it_never_sounds_once_stopped_or_failed) {
	bool fails = _i;
	struct mix_command *start = play(1, MIX_ANY, 0, true);
	if (!fails) {
		submit((struct mix_command){MIX_VOICE_STOP, .voice_change = {TARGET_ALL}});
	}
	supply(start, fails);
	run_until(1024);
	ck_assert(has_come_back(start));
	ck_assert_int_eq(start->ending, fails ? MIX_FAILED : MIX_STOPPED);
	ck_assert_uint_eq(mixer_quiet_since(mixer), 0);
}
END_TEST

START_TEST(test_a_later_start_replaces_it_only_for_the_same_id_or_slot) {
	static const struct {
		uint64_t voice;
		int slot;
		bool replaces;
	} cases[] = {{1, MIX_ANY, true}, {2, 3, true}, {2, MIX_ANY, false}};
	struct mix_command *start = play(1, 3, 0, true);
	play(cases[_i].voice, cases[_i].slot, 0, false);
	run_until(500);
	supply(start, false);
	run_until(1024);
	ck_assert_int_eq(has_come_back(start) && start->ending == MIX_REPLACED, cases[_i].replaces);
	ck_assert_float_eq(heard[0], LEVEL);
	ck_assert_float_eq(heard[900], cases[_i].replaces ? LEVEL : 2 * LEVEL);
}
END_TEST

static void block(bool blocked, uint64_t at) {
	submit((struct mix_command){MIX_BUS, .at = at,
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
		block(true, 200);
		block(false, 400);
		run_until(cases[_i].sent);
		struct mix_command *start = play(1, MIX_ANY, cases[_i].at, true);
		run_until(ready);
		supply(start, false);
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

START_TEST(test_a_stop_fades_it_whenever_its_data_comes) {
	static const uint64_t arrivals[] = {0, 1, 64, 300, 959, 960, 1100};
	struct mix_command *start = play(1, MIX_ANY, 0, true);
	submit((struct mix_command){MIX_VOICE_STOP, .ramp_frames = 960,
				    .voice_change = {TARGET_ALL}});
	run_until(arrivals[_i]);
	supply(start, false);
	run_until(1536);
	for (unsigned i = 0; i < 1400; i++) {
		float expected = i < arrivals[_i] || i > 960 ? 0 : LEVEL * (1 - (float)i / 960);
		ck_assert_float_eq_tol(heard[i], expected, 1e-5F);
	}
	ck_assert(has_come_back(start));
	ck_assert_int_eq(start->ending, MIX_STOPPED);
	ck_assert_uint_eq(start->frame, 960);
}
END_TEST

static struct mix_command *set_all(float gain, uint64_t at, uint64_t ramp_frames) {
	return submit((struct mix_command){
		MIX_VOICE_SET, .at = at, .ramp_frames = ramp_frames,
		.voice_change = {TARGET_ALL, .params = {VOICE_GAIN, .gain = gain}}});
}

// Each set visits every waiting start. Those with ramps that differ cannot be merged.
START_TEST(test_a_flood_that_falls_due_together_is_spread_over_blocks_in_order) {
	bool is_scheduled = _i % 2, can_merge = _i / 2;
	unsigned starts = 4000, count = can_merge ? 4000 : 60;
	play(1, MIX_ANY, 0, false);
	for (unsigned i = 0; i < starts; i++) {
		play(2 + i, MIX_ANY, RATE, false);
	}
	run_until(is_scheduled ? 0 : 128);
	struct mix_command *sets = &commands[command_count];
	for (unsigned i = 1; i <= count; i++) {
		set_all(0.5F * (float)i / (float)count, 128, can_merge ? 0 : i % 2);
	}
	run_until(HEARD_FRAMES + MIX_BLOCK);
	unsigned most = 0;
	for (unsigned i = 1, together = 1; i < count && !can_merge; i++) {
		ck_assert_uint_ge(sets[i].frame, sets[i - 1].frame);
		together = sets[i].frame == sets[i - 1].frame ? together + 1 : 1;
		most = together > most ? together : most;
	}
	ck_assert_uint_le(most * starts, 16384);
	ck_assert_float_eq(heard[can_merge ? 128 + MIX_BLOCK + 128 : HEARD_FRAMES - 1], LEVEL / 2);
	for (unsigned i = 1; i <= starts; i++) {
		ck_assert_float_eq(commands[i].voice_play.params.gain, 0.5F);
	}
}
END_TEST

START_TEST(test_a_backlog_delays_no_other_client) {
	for (unsigned i = 0; i < 8000; i++) {
		play(1 + i, 0, 100, false)->voice_play.params = (struct voice_params){VOICE_GAIN};
	}
	struct mix_client *flooder = client, *other = client = mix_client_create(false);
	play(1, 1, 100, false);
	client = flooder;
	run_until(1024);
	ck_assert_float_eq(heard[99], 0);
	ck_assert_float_eq(heard[100], LEVEL);
	ck_assert_uint_gt(commands[7998].frame, 100 + 4 * MIX_BLOCK);
	tear_down();
	mix_client_destroy(other);
	set_up();
}
END_TEST

void add_tests(TCase *tests) {
	tcase_add_checked_fixture(tests, set_up, tear_down);
	tcase_add_loop_test(tests, test_a_stop_fades_it_whenever_its_data_comes, 0, 7);
	tcase_add_loop_test(
		tests, test_a_flood_that_falls_due_together_is_spread_over_blocks_in_order, 0, 4);
	tcase_add_test(tests, test_a_backlog_delays_no_other_client);
	tcase_add_loop_test(tests, test_it_starts_when_ready_with_the_sets_that_came_meanwhile, 0,
			    3);
	tcase_add_loop_test(tests, test_it_never_sounds_once_stopped_or_failed, 0, 2);
	tcase_add_loop_test(tests, test_a_later_start_replaces_it_only_for_the_same_id_or_slot, 0,
			    3);
	tcase_add_loop_test(tests, test_only_a_start_that_falls_due_inside_a_block_is_dropped, 0,
			    11);
	tcase_add_loop_test(
		tests, test_music_that_underruns_goes_quiet_and_comes_back_without_a_step, 0, 4);
}
