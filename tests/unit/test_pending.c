// Starts that wait for their data. A manual clock never lets time pass meanwhile, so the
// end-to-end tests cannot place these on a frame.
#include <stdlib.h>

#include "mixer/mixer.h"
#include "mixer/sample.h"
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

static uint64_t count_late(void) {
	struct mix_snapshot *snapshot = calloc(1, sizeof(*snapshot) + sizeof(*snapshot->voices));
	submit((struct mix_command){MIX_QUERY, .query = {snapshot, 1}});
	mixer_apply(mixer);
	uint64_t late = snapshot->late;
	free(snapshot);
	return late;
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
	ck_assert_uint_eq(count_late(), cases[_i].late);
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

void add_tests(TCase *tests) {
	tcase_add_checked_fixture(tests, set_up, tear_down);
	tcase_add_loop_test(tests, test_it_starts_when_ready_with_the_sets_that_came_meanwhile, 0,
			    3);
	tcase_add_loop_test(tests, test_it_never_sounds_once_stopped_or_failed, 0, 2);
	tcase_add_loop_test(tests, test_a_later_start_overtakes_it_only_for_the_same_id_or_slot, 0,
			    3);
}
