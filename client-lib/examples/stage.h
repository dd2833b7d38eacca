// What the scripted examples share: a connection, and a way to let time pass that also works when
// ffsndd renders to a file with --manual-clock.
#ifndef FFSND_EXAMPLES_STAGE_H
#define FFSND_EXAMPLES_STAGE_H

#include <err.h>
#include <ffsnd.h>
#include <time.h>

#define STAGE_TICK_MS 10

struct stage {
	struct ffsnd *audio;
	int rate;
	bool manual_clock;
};

static inline int64_t stage_check(const struct stage *stage, int64_t result) {
	if (result < 0) {
		errx(1, "%s", ffsnd_error_message(stage->audio));
	}
	return result;
}

static inline struct stage stage_connect(const char *name,
					 const struct ffsnd_connect_options *options) {
	struct stage stage = {.audio = ffsnd_connect(name, options)};
	struct ffsnd_value status;
	stage_check(&stage, ffsnd_status(stage.audio, &status));
	struct ffsnd_value output = ffsnd_value_get(status, "output");
	stage.rate = (int)ffsnd_value_int(ffsnd_value_get(output, "rate"));
	stage.manual_clock = ffsnd_value_int(ffsnd_value_get(output, "manual_clock"));
	return stage;
}

static inline struct stage stage_open(const char *name, ffsnd_event_handler *on_event, void *user) {
	struct ffsnd_connect_options options = {.on_event = on_event, .user = user};
	return stage_connect(name, &options);
}

// One frame of a game.
static inline void stage_tick(const struct stage *stage) {
	if (stage->manual_clock) {
		stage_check(stage,
			    ffsnd_clock_advance(stage->audio, stage->rate * STAGE_TICK_MS / 1000));
	} else {
		ffsnd_flush(stage->audio);
		nanosleep(&(struct timespec){.tv_nsec = STAGE_TICK_MS * 1000000L}, NULL);
	}
	ffsnd_update(stage->audio);
}

#endif
