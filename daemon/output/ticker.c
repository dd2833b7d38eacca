#include "output/ticker.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>

// How much of a backlog one cycle may mix. Commands wait for the cycle's end, and without a limit
// each cycle of a mixer that is slower than real time would be longer than the last.
#define CATCH_UP_SECONDS 0.25

struct ticker {
	struct driver *driver;
	int64_t period_ns;
	unsigned frames_max;
	mix_sink *sink;
	void *context;
	pthread_t thread;
	sem_t wakeup;
	atomic_bool quitting;
};

static void wait_for_next_period(struct ticker *ticker) {
	int64_t next_ns = (now_ns() / ticker->period_ns + 1) * ticker->period_ns;
	struct timespec next = {next_ns / NS_PER_SECOND, next_ns % NS_PER_SECOND};
	sem_clockwait(&ticker->wakeup, CLOCK_MONOTONIC, &next);
}

static void *run(void *argument) {
	struct ticker *ticker = argument;
	pthread_setname_np(pthread_self(), "ffsnd-ticker");
	while (!ticker->quitting) {
		if (driver_tick(ticker->driver, ticker->frames_max, ticker->sink,
				ticker->context)) {
			wait_for_next_period(ticker);
		} else {
			sem_wait(&ticker->wakeup);
		}
	}
	return NULL;
}

struct ticker *ticker_create(struct driver *driver, unsigned quantum, mix_sink *sink, void *context,
			     struct fault *fault) {
	struct ticker *ticker = malloc(sizeof(*ticker));
	if (!ticker) {
		fault_no_memory(fault);
		return NULL;
	}
	*ticker = (struct ticker){driver, driver_frames_to_ns(driver, quantum),
				  quantum + (unsigned)(CATCH_UP_SECONDS * driver->rate), sink,
				  context};
	sem_init(&ticker->wakeup, 0, 0);
	int error = pthread_create(&ticker->thread, NULL, run, ticker);
	if (error) {
		fault_from_errno(fault, error, "the timer thread");
		sem_destroy(&ticker->wakeup);
		free(ticker);
		return NULL;
	}
	return ticker;
}

void ticker_destroy(struct ticker *ticker) {
	if (!ticker) {
		return;
	}
	ticker->quitting = true;
	sem_post(&ticker->wakeup);
	pthread_join(ticker->thread, NULL);
	sem_destroy(&ticker->wakeup);
	free(ticker);
}

void ticker_start(struct ticker *ticker) {
	driver_appoint(ticker->driver, HOLDER_TICKER);
	sem_post(&ticker->wakeup);
}
