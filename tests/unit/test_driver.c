// The driver's cycles, as the stream, a MIDI port and the ticker run them.
#include <stdlib.h>

#include "dsp/isa.h"
#include "output/driver.h"
#include "scene.h"
#include "unit.h"

#define CYCLE_MAX 8192

struct run {
	struct scene *scene;
	struct driver driver;
	size_t steps;
	float left[CYCLE_MAX];
};

static void begin(struct run *run, struct assets *assets) {
	run->scene = scene_create(assets, 1, false);
	driver_init(&run->driver, mixer_create(&run->scene->config), SCENE_RATE);
	ck_assert(driver_allow_mixing_ahead(&run->driver));
	driver_appoint(&run->driver, HOLDER_STREAM);
}

static void end(struct run *run) {
	for (struct mix_command *command = mixer_destroy(run->driver.mixer), *next; command;
	     command = next) {
		next = command->next;
		scene_free_command(command);
	}
	for (size_t i = run->steps; i < COUNT_OF(run->scene->steps); i++) {
		scene_free_command(run->scene->steps[i].command);
	}
	scene_destroy(run->scene);
	free(run->driver.ahead);
}

static struct driver_span run_cycle(struct run *run, int64_t played, unsigned frames,
				    bool port_is_first) {
	const struct scene_step *steps = run->scene->steps;
	for (;
	     run->steps < COUNT_OF(run->scene->steps) && (int64_t)steps[run->steps].frame <= played;
	     run->steps++) {
		mixer_submit(run->driver.mixer, steps[run->steps].command,
			     steps[run->steps].command);
	}
	struct driver_request request = {
		.planes[SPEAKER_FL] = run->left, .frames = frames, .cycle_ns = played + 1};
	if (!port_is_first) {
		ck_assert(driver_fill(&run->driver, &request));
	}
	struct driver_span span = driver_span_of_cycle(&run->driver, request.cycle_ns, frames);
	ck_assert_int_ge(mixer_frame(run->driver.mixer), span.due_before);
	if (port_is_first) {
		ck_assert(driver_fill(&run->driver, &request));
	}
	return span;
}

// PipeWire may run a MIDI port's node before or after the stream, and neither may notice which.
START_TEST(the_order_of_the_nodes_changes_neither_sound_nor_frames) {
	static const unsigned sizes[] = {256, 235, 16, 1, 1024, 941, CYCLE_MAX};
	static struct run after, before;
	ck_assert(isa_choose(NULL, &(struct fault){0}));
	struct assets *assets = assets_create();
	begin(&after, assets);
	begin(&before, assets);
	unsigned loud_cycles = 0;
	for (int64_t played = 0, cycle = 0; after.steps < COUNT_OF(after.scene->steps); cycle++) {
		unsigned frames = sizes[cycle % COUNT_OF(sizes)];
		struct driver_span second = run_cycle(&after, played, frames, false);
		struct driver_span first = run_cycle(&before, played, frames, cycle % 5 > 0);
		ck_assert_int_eq(second.first, played);
		ck_assert_int_eq(first.first, second.first);
		ck_assert_mem_eq(before.left, after.left, frames * sizeof(float));
		loud_cycles += after.left[0] != 0;
		played += frames;
	}
	ck_assert_uint_gt(loud_cycles, 10);
	end(&after);
	end(&before);
	assets_destroy(assets);
}
END_TEST

START_TEST(the_ticker_makes_up_a_backlog_in_limited_cycles) {
	static struct run run;
	ck_assert(isa_choose(NULL, &(struct fault){0}));
	struct assets *assets = assets_create();
	begin(&run, assets);
	driver_appoint(&run.driver, HOLDER_TICKER);
	run.driver.origin_ns -= 10 * NS_PER_SECOND;
	for (uint64_t second = 1; second <= 10; second++) {
		ck_assert(driver_tick(&run.driver, SCENE_RATE, NULL, NULL));
		ck_assert_uint_eq(mixer_frame(run.driver.mixer), second * SCENE_RATE);
	}
	ck_assert(driver_tick(&run.driver, SCENE_RATE, NULL, NULL));
	ck_assert_int_le(driver_frames_to_ns(&run.driver, mixer_frame(run.driver.mixer)),
			 now_ns() - run.driver.origin_ns);
	end(&run);
	assets_destroy(assets);
}
END_TEST

void add_tests(TCase *tests) {
	tcase_add_test(tests, the_ticker_makes_up_a_backlog_in_limited_cycles);
	tcase_add_test(tests, the_order_of_the_nodes_changes_neither_sound_nor_frames);
}
