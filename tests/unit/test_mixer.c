// Properties of the mixer that hold for any valid commands.
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "dsp/isa.h"
#include "scene.h"
#include "unit.h"

#define SEEDS 8
#define ALL_STEPS (SCENE_STEPS + SCENE_CLIENTS)

// All that can be observed of a scene. The sums are of hashes, where order may differ.
struct outcome {
	uint64_t sound, notices, answers, meters;
	uint64_t blocks, loud_blocks, wild_samples;
	unsigned returned;
	bool left[SCENE_CLIENTS];
	struct {
		unsigned count;
		enum mix_op op;
		enum mix_ending ending;
		uint64_t frame;
	} returns[ALL_STEPS];
};

static uint64_t hash(uint64_t seed, const void *floats, size_t size) {
	for (size_t i = 0; i < size; i += sizeof(uint32_t)) {
		uint32_t word;
		memcpy(&word, (const char *)floats + i, sizeof(word));
		seed = (seed ^ word) * UINT64_C(0x100000001b3);
	}
	return seed;
}

static void listen(void *context, const float planes[SPEAKER_COUNT][MIX_BLOCK]) {
	struct outcome *outcome = context;
	bool loud = false;
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		for (unsigned i = 0; i < MIX_BLOCK; i++) {
			outcome->wild_samples += !(fabsf(planes[speaker][i]) <= 1);
			loud |= fabsf(planes[speaker][i]) > 1e-3F;
		}
	}
	outcome->sound = hash(outcome->sound, planes, SPEAKER_COUNT * sizeof(*planes));
	outcome->blocks++;
	outcome->loud_blocks += loud;
}

static uint64_t hash_snapshot(const struct mix_snapshot *snapshot) {
	uint64_t sum = snapshot->late + snapshot->stolen + snapshot->dropped;
	for (unsigned i = 0; i < snapshot->voice_count; i++) {
		const struct voice_report *voice = &snapshot->voices[i];
		ck_assert(isfinite(voice->position_ms) && voice->position_ms >= 0);
		sum = hash(sum + voice->state, &voice->position_ms, sizeof(voice->position_ms));
	}
	for (unsigned i = 0; i < snapshot->partition_count * MIX_MUSIC_CHANNELS; i++) {
		const struct music_report *music =
			&snapshot->partitions[i / MIX_MUSIC_CHANNELS].music[i % MIX_MUSIC_CHANNELS];
		sum = hash(sum + music->state, &music->position_ms, sizeof(music->position_ms));
	}
	return sum;
}

static void record_returned(const struct scene *scene, struct mix_command *command,
			    struct outcome *outcome) {
	for (struct mix_command *next; command; command = next) {
		next = command->next;
		for (unsigned i = 0; i < SCENE_CLIENTS; i++) {
			if (command->client == scene->clients[i]) {
				ck_assert_msg(!outcome->left[i], "a command outlived its client");
				outcome->left[i] = command->op == MIX_LEAVE;
			}
		}
		if (command->op == MIX_QUERY) {
			outcome->answers += hash_snapshot(command->query.snapshot);
		}
		outcome->returned++;
		outcome->returns[command->tag].count++;
		outcome->returns[command->tag].op = command->op;
		outcome->returns[command->tag].ending = command->ending;
		outcome->returns[command->tag].frame = command->frame;
		scene_free_command(command);
	}
}

static void collect(const struct scene *scene, struct mixer *mixer, struct outcome *outcome) {
	struct mix_command *commands = mixer_collect(mixer);
	for (struct mix_notice notice; mixer_take_notice(mixer, &notice);) {
		ck_assert_uint_le(notice.frame, mixer_frame(mixer));
		ck_assert_uint_eq(outcome->returns[notice.command->tag].count, 0);
		uint64_t facts[] = {notice.kind, notice.frame, notice.command->tag};
		outcome->notices += hash(1, facts, sizeof(facts));
	}
	for (struct mix_meters meters = {0}; mixer_take_meters(mixer, &meters);) {
		outcome->meters = hash(outcome->meters, &meters, sizeof(meters));
	}
	record_returned(scene, commands, outcome);
}

// Pulls up to `chunk` frames at a time, and destroys the mixer on the frame `until` or at the end.
static struct outcome *render(struct scene *scene, unsigned chunk, uint64_t until) {
	struct outcome *outcome = calloc(1, sizeof(*outcome));
	struct mixer *mixer = mixer_create(&scene->config);
	uint64_t random = chunk, end = until < scene->frames ? until : scene->frames;
	unsigned step = 0;
	for (uint64_t frame = 0; frame < end;) {
		for (; step < ALL_STEPS && scene->steps[step].frame == frame; step++) {
			mixer_submit(mixer, scene->steps[step].command, scene->steps[step].command);
		}
		uint64_t room = (step < ALL_STEPS ? scene->steps[step].frame : end) - frame;
		uint64_t frames = 1 + random_below(&random, chunk);
		frame += mixer_run(mixer, frames < room ? frames : room, false, listen, outcome);
		collect(scene, mixer, outcome);
	}
	mixer_finish(mixer, listen, outcome);
	if (end == scene->frames) {
		ck_assert_uint_eq(outcome->returned, ALL_STEPS);
	}
	for (; step < ALL_STEPS; step++) {
		mixer_submit(mixer, scene->steps[step].command, scene->steps[step].command);
	}
	record_returned(scene, mixer_destroy(mixer), outcome);

	for (unsigned i = 0; i < ALL_STEPS; i++) {
		ck_assert_uint_eq(outcome->returns[i].count, 1);
	}
	ck_assert_uint_eq(outcome->wild_samples, 0);
	ck_assert_uint_ge(outcome->blocks * MIX_BLOCK, end);
	scene_destroy(scene);
	return outcome;
}

static struct assets *assets;

static void make_assets(void) {
	ck_assert(isa_choose(NULL, &(struct fault){0}));
	assets = assets_create();
}

static void free_assets(void) {
	assets_destroy(assets);
}

START_TEST(test_chunking_changes_nothing) {
	struct outcome *whole = render(scene_create(assets, _i, false), 100000, MIX_NEVER);
	struct outcome *pieces = render(scene_create(assets, _i, false), 1 + 9 * _i, MIX_NEVER);
	ck_assert_uint_gt(whole->loud_blocks,
			  (whole->blocks - SCENE_REVERB_OFF_FRAMES / MIX_BLOCK) / 4);
	ck_assert_uint_eq(whole->sound, pieces->sound);
	ck_assert_uint_eq(whole->notices, pieces->notices);
	ck_assert_uint_eq(whole->answers, pieces->answers);
	ck_assert_uint_eq(whole->meters, pieces->meters);
	ck_assert_mem_eq(whole->returns, pieces->returns, sizeof(whole->returns));
	free(whole);
	free(pieces);
}
END_TEST

START_TEST(test_plays_end_for_every_reason_though_music_stalls) {
	struct outcome *outcome = render(scene_create(assets, _i, true), 500, MIX_NEVER);
	unsigned reasons = 0;
	for (unsigned i = 0; i < ALL_STEPS; i++) {
		if (outcome->returns[i].op == MIX_VOICE_PLAY) {
			reasons |= 1U << outcome->returns[i].ending;
		}
	}
	ck_assert_uint_eq(reasons, (2U << MIX_FAILED) - 1);
	free(outcome);
}
END_TEST

START_TEST(test_a_mixer_destroyed_in_mid_play_gives_everything_back) {
	struct outcome *outcome = render(scene_create(assets, _i, true), 500, 20001);
	ck_assert_uint_eq(outcome->returned, ALL_STEPS);
	free(outcome);
}
END_TEST

struct job {
	struct scene *scene;
	pthread_barrier_t *start;
	struct outcome *outcome;
};

// The scene keeps the one layout throughout, as the mixer of one output would.
static struct scene *create_scene_on(struct assets *own, enum layout layout, uint64_t seed) {
	struct scene *scene = scene_create(own, seed, false);
	struct speaker_setup setup = {layout, layout_speakers(layout), own->hrtf};
	scene->config.setup = setup;
	for (unsigned i = 0; i < ALL_STEPS; i++) {
		if (scene->steps[i].command->op == MIX_SETUP) {
			scene->steps[i].command->setup = setup;
		}
	}
	return scene;
}

static void *run_job(void *argument) {
	struct job *job = argument;
	pthread_barrier_wait(job->start);
	job->outcome = render(job->scene, 100, MIX_NEVER);
	return NULL;
}

// A sample plays in one mixer at a time, so each has its own.
START_TEST(test_two_mixers_on_two_threads_each_give_what_they_give_alone) {
	static const enum layout layouts[] = {LAYOUT_5_1, LAYOUT_HEADPHONES};
	pthread_barrier_t start;
	pthread_barrier_init(&start, NULL, 2);
	struct assets *own[] = {assets, assets_create()};
	struct job jobs[2];
	pthread_t threads[2];
	for (unsigned i = 0; i < 2; i++) {
		jobs[i] = (struct job){create_scene_on(own[i], layouts[i], _i + i), &start};
		ck_assert_int_eq(pthread_create(&threads[i], NULL, run_job, &jobs[i]), 0);
	}
	for (unsigned i = 0; i < 2; i++) {
		pthread_join(threads[i], NULL);
	}
	for (unsigned i = 0; i < 2; i++) {
		struct outcome *alone =
			render(create_scene_on(own[i], layouts[i], _i + i), 100, MIX_NEVER);
		ck_assert_uint_gt(alone->loud_blocks, alone->blocks / 4);
		ck_assert_mem_eq(alone, jobs[i].outcome, sizeof(*alone));
		free(alone);
		free(jobs[i].outcome);
	}
	pthread_barrier_destroy(&start);
	assets_destroy(own[1]);
}
END_TEST

void add_tests(TCase *tests) {
	tcase_add_unchecked_fixture(tests, make_assets, free_assets);
	tcase_add_loop_test(tests, test_chunking_changes_nothing, 0, SEEDS);
	tcase_add_loop_test(tests, test_plays_end_for_every_reason_though_music_stalls, 100, 103);
	tcase_add_loop_test(tests, test_a_mixer_destroyed_in_mid_play_gives_everything_back, 200,
			    202);
	tcase_add_loop_test(tests, test_two_mixers_on_two_threads_each_give_what_they_give_alone,
			    300, 302);
}
