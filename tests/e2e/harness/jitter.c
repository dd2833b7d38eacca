// A preloaded library that makes races likely: a thread now and then sleeps beside a call at which
// it meets another thread or process. It acts in the programs of the build, of the tests and in
// Python, and leaves real-time threads alone.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define CHANCE 0.12
#define SHORTEST_S 0.0002
#define LONGEST_S 0.04 // with 0.1, tests that play in real time begin to fail for the gaps alone

static bool is_on;
static _Thread_local unsigned short seed[3];
static _Thread_local double awake_until_s;

__attribute__((constructor)) static void choose(void) {
	char path[PATH_MAX] = "";
	is_on = readlink("/proc/self/exe", path, sizeof(path) - 1) > 0 &&
		(strstr(path, "/build") || strstr(path, "/tmp/") || strstr(path, "python"));
}

static void jitter(void) {
	if (!is_on || (!awake_until_s && getrandom(seed, sizeof(seed), 0) < 0)) {
		return;
	}
	int error = errno;
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	double now_s = (double)time.tv_sec + (double)time.tv_nsec / 1e9;
	awake_until_s = fmax(awake_until_s, now_s);
	if (awake_until_s == now_s && erand48(seed) < CHANCE &&
	    (sched_getscheduler(0) & ~SCHED_RESET_ON_FORK) == SCHED_OTHER) {
		double seconds = SHORTEST_S * pow(LONGEST_S / SHORTEST_S, erand48(seed));
		syscall(SYS_nanosleep, &(struct timespec){0, (long)(seconds * 1e9)}, NULL);
		awake_until_s += seconds * (1 + 3 * erand48(seed)); // so a busy thread gets on
	}
	errno = error;
}

// None of these takes more than six arguments, or one that is not an integer or a pointer.
typedef long call(long, long, long, long, long, long);
#define DELAYED(name) \
	call delayed_##name __asm__(#name); \
	long delayed_##name(long a, long b, long c, long d, long e, long f) { \
		static call *_Atomic next; \
		if (!next) { \
			next = (call *)dlsym(RTLD_NEXT, #name); \
		} \
		jitter(); \
		long result = next(a, b, c, d, e, f); \
		jitter(); \
		return result; \
	}

DELAYED(connect)
DELAYED(accept4)
DELAYED(send)
DELAYED(sendmsg)
DELAYED(recv)
DELAYED(recvmsg)
DELAYED(read)
DELAYED(write)
DELAYED(close)
DELAYED(poll)
DELAYED(ppoll)
DELAYED(epoll_wait)
DELAYED(epoll_pwait)
DELAYED(pthread_create)
DELAYED(pthread_mutex_unlock)
DELAYED(pthread_cond_wait)
DELAYED(sem_post)
DELAYED(sem_wait)
DELAYED(rename)
DELAYED(unlink)
DELAYED(kill)

// Some tests build with AddressSanitizer, which otherwise insists on being loaded first.
const char *asan_options(void) __asm__("__asan_default_options");
const char *asan_options(void) {
	return "verify_asan_link_order=0";
}
