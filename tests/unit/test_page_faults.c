// Counts the page faults of a thread that mixes. A sanitizer's shadow memory faults on its own, so
// this is built only without one.
#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/prefault.h"
#include "dsp/isa.h"
#include "output/driver.h"
#include "scene.h"
#include "unit.h"

#define PERIOD 256
#define PAGE 4096
#define FAULTED 42 // a child's exit status

// The test's own thread is the control thread. It and the audio thread take turns.
struct session {
	struct driver driver;
	pthread_barrier_t turn;
	bool is_over;
	long faults;
	float peak;
	float planes[SPEAKER_COUNT][PERIOD];
};

static long faults_of_this_thread(void) {
	struct rusage usage;
	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_minflt + usage.ru_majflt;
}

static void *run_audio_thread(void *argument) {
	struct session *session = argument;
	struct driver_request request = {.frames = PERIOD};
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		request.planes[speaker] = session->planes[speaker];
	}
	// A thread's first cycle makes its stack resident. Nothing plays in it here.
	driver_fill(&session->driver, &request);
	for (pthread_barrier_wait(&session->turn);; pthread_barrier_wait(&session->turn)) {
		pthread_barrier_wait(&session->turn);
		if (session->is_over) {
			return NULL;
		}
		long before = faults_of_this_thread();
		driver_fill(&session->driver, &request);
		session->faults += faults_of_this_thread() - before;
		for (unsigned i = 0; i < SPEAKER_COUNT * PERIOD; i++) {
			session->peak = fmaxf(session->peak,
					      fabsf(session->planes[i / PERIOD][i % PERIOD]));
		}
	}
}

static long count_faults(struct scene *scene) {
	struct session session = {0};
	struct mixer *mixer = mixer_create(&scene->config);
	driver_init(&session.driver, mixer, SCENE_RATE);
	driver_appoint(&session.driver, HOLDER_STREAM);
	pthread_barrier_init(&session.turn, NULL, 2);
	pthread_t thread;
	ck_assert_int_eq(pthread_create(&thread, NULL, run_audio_thread, &session), 0);
	const struct scene_step *step = scene->steps, *end = step + COUNT_OF(scene->steps);
	while (!session.is_over) {
		pthread_barrier_wait(&session.turn);
		for (; step < end && step->frame <= mixer_frame(mixer); step++) {
			mixer_submit(mixer, step->command, step->command);
		}
		session.is_over = mixer_frame(mixer) >= scene->frames;
		pthread_barrier_wait(&session.turn);
	}
	pthread_join(thread, NULL);
	ck_assert_float_gt(session.peak, 0.01F);
	return session.faults;
}

static struct scene *create_scene(uint64_t seed) {
	// Each large allocation gets pages of its own, which nothing has touched before.
	mallopt(M_MMAP_THRESHOLD, PAGE);
	mallopt(M_TOP_PAD, 0);
	mallopt(M_PERTURB, 0); // meson turns it on, and it writes to every allocation

	// A daemon has long used the C library, but this process has just been forked.
	prefault_library((uintptr_t)malloc);
	isa_choose(seed % 2 ? "scalar" : NULL, &(struct fault){0});
	struct scene *scene = scene_create(assets_create(), seed, true);
	// So that the HRTF and the delays first come with a command.
	if (seed % 3) {
		scene->config.setup =
			(struct speaker_setup){LAYOUT_STEREO, layout_speakers(LAYOUT_STEREO)};
	}
	return scene;
}

// The kernel may reclaim a page at any time, but memory that was never touched faults in every new
// process.
static bool always_faults(struct scene *(*create)(uint64_t), uint64_t argument) {
	for (unsigned attempt = 0; attempt < 3; attempt++) {
		pid_t child = fork();
		if (child == 0) {
			_exit(count_faults(create(argument)) ? FAULTED : 0);
		}
		int status;
		ck_assert_int_eq(waitpid(child, &status, 0), child);
		if (status == 0) {
			return false;
		}
		ck_assert(WIFEXITED(status) && WEXITSTATUS(status) == FAULTED);
	}
	return true;
}

START_TEST(test_a_scene_with_every_feature_takes_no_page_fault) {
	ck_assert(!always_faults(create_scene, _i));
}
END_TEST

// In a whole scene, one command may prepare memory that another forgets to ask for.
static struct scene *create_scene_of_one_op(uint64_t op) {
	struct scene *scene = create_scene(1);

	for (unsigned i = 0; i < SCENE_STEPS; i++) {
		struct mix_command *command = scene->steps[i].command;
		bool plays_sample = command->op == MIX_VOICE_PLAY && !command->voice_play.stream;
		command->announce &= command->op == MIX_MARK && op == MIX_MARK;
		if (command->op != op && command->op != MIX_BUS_CREATE && !plays_sample) {
			command->op = MIX_MARK;
		}
	}
	return scene;
}

START_TEST(test_each_command_prepares_the_memory_that_it_needs) {
	ck_assert(!always_faults(create_scene_of_one_op, _i));
}
END_TEST

static void touch_new_page(void *context) {
	char **page = context;
	**page = 1;
	*page += PAGE;
}

static struct scene *create_faulting_scene(uint64_t seed) {
	static char *next;
	struct scene *scene = create_scene(seed);
	next = malloc((scene->frames / MIX_BLOCK) * PAGE);
	scene->config.wake = touch_new_page;
	scene->config.context = &next;
	return scene;
}

START_TEST(test_a_page_fault_is_counted) {
	ck_assert(always_faults(create_faulting_scene, 0));
}
END_TEST

void add_tests(TCase *tests) {
	tcase_add_loop_test(tests, test_a_scene_with_every_feature_takes_no_page_fault, 0, 6);
	tcase_add_loop_test(tests, test_each_command_prepares_the_memory_that_it_needs, 0,
			    MIX_LEAVE);
	tcase_add_test(tests, test_a_page_fault_is_counted);
}
