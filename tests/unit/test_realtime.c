// Mixes in a process that dies if it allocates, takes a lock or makes a system call that can wait.
// Sanitizers do all three themselves, so this is built only without them.
#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "dsp/isa.h"
#include "output/driver.h"
#include "scene.h"
#include "unit.h"

#define PERIOD 441

enum verdict {
	CLEAN,
	SILENT,
	UNGUARDED,
	ALLOCATED,
	LOCKED,
	CALLED_THE_KERNEL,
};

static volatile bool guarded;

static void forbid(enum verdict verdict) {
	if (guarded) {
		_exit(verdict);
	}
}

// These stand in for the C library's own, so its inner calls are caught as well.

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *memory);

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void *malloc(size_t size) {
	forbid(ALLOCATED);
	return __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
	forbid(ALLOCATED);
	return __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size) {
	forbid(ALLOCATED);
	return __libc_realloc(memory, size);
}

void *aligned_alloc(size_t alignment, size_t size) {
	forbid(ALLOCATED);
	return __libc_memalign(alignment, size);
}

void free(void *memory) {
	forbid(ALLOCATED);
	__libc_free(memory);
}

#define GUARD_LOCK(name, type) \
	int name(type *lock) { /* NOLINT(bugprone-macro-parentheses) */ \
		forbid(LOCKED); \
		return ((int (*)(void *))dlsym(RTLD_NEXT, #name))((void *)lock); \
	}

GUARD_LOCK(pthread_mutex_lock, pthread_mutex_t)
GUARD_LOCK(pthread_rwlock_rdlock, pthread_rwlock_t)
GUARD_LOCK(pthread_rwlock_wrlock, pthread_rwlock_t)
GUARD_LOCK(pthread_spin_lock, pthread_spinlock_t)
GUARD_LOCK(sem_wait, sem_t)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static void on_forbidden_call(int number) {
	(void)number;
	_exit(CALLED_THE_KERNEL);
}

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define ALLOW(value) \
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1), \
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

// What is left is reading the time, waking another thread and leaving.
static void raise_guard(void) {
	struct sock_filter rules[] = {
		LOAD(nr),
		ALLOW(SYS_exit_group),
		ALLOW(SYS_clock_gettime),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_futex, 0, 3),
		LOAD(args[1]),
		ALLOW(FUTEX_WAKE_PRIVATE),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
	};
	signal(SIGSYS, on_forbidden_call);
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		  &(struct sock_fprog){COUNT_OF(rules), rules})) {
		_exit(UNGUARDED);
	}
	guarded = true;
}

// As PipeWire's callback would. `wake` is the one part of the path that the mixer is given.
static enum verdict render(uint64_t seed, void (*wake)(void *)) {
	isa_choose(seed % 2 ? "scalar" : NULL, &(struct fault){0});
	struct scene *scene = scene_create(assets_create(), seed, true);
	scene->config.wake = wake;
	struct mixer *mixer = mixer_create(&scene->config);
	struct driver driver;
	driver_init(&driver, mixer, SCENE_RATE);
	driver_appoint(&driver, HOLDER_STREAM);
	static float planes[SPEAKER_COUNT][PERIOD];
	struct driver_request request = {.frames = PERIOD};
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		request.planes[speaker] = planes[speaker];
	}

	raise_guard();
	float peak = 0;
	const struct scene_step *step = scene->steps, *end = step + COUNT_OF(scene->steps);
	while (mixer_frame(mixer) < scene->frames) {
		for (; step < end && step->frame <= mixer_frame(mixer); step++) {
			mixer_submit(mixer, step->command, step->command);
		}
		driver_fill(&driver, &request);
		for (unsigned i = 0; i < SPEAKER_COUNT * PERIOD; i++) {
			peak = fmaxf(peak, fabsf(planes[i / PERIOD][i % PERIOD]));
		}
	}
	return peak > 0.01F ? CLEAN : SILENT;
}

static int judge(uint64_t seed, void (*wake)(void *)) {
	pid_t child = fork();
	if (child == 0) {
		_exit(render(seed, wake));
	}
	int status;
	ck_assert_int_eq(waitpid(child, &status, 0), child);
	ck_assert(WIFEXITED(status));
	return WEXITSTATUS(status);
}

START_TEST(test_mixing_neither_allocates_nor_locks_nor_blocks) {
	ck_assert_int_eq(judge(_i, NULL), CLEAN);
}
END_TEST

static void allocate(void *context) {
	(void)context;
	static char *volatile copy;
	copy = strdup("through the C library");
	free(copy);
}

static void take_lock(void *context) {
	(void)context;
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	pthread_mutex_lock(&mutex);
	pthread_mutex_unlock(&mutex);
}

static void doze(void *context) {
	(void)context;
	usleep(1);
}

START_TEST(test_the_guard_catches_each_offence) {
	ck_assert_int_eq(judge(0, allocate), ALLOCATED);
	ck_assert_int_eq(judge(0, take_lock), LOCKED);
	ck_assert_int_eq(judge(0, doze), CALLED_THE_KERNEL);
}
END_TEST

void add_tests(TCase *tests) {
	tcase_add_loop_test(tests, test_mixing_neither_allocates_nor_locks_nor_blocks, 0, 6);
	tcase_add_test(tests, test_the_guard_catches_each_offence);
}
