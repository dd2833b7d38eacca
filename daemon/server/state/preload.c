#include "server/state/preload.h"

#include <stdio.h>
#include <stdlib.h>

#include "music/music.h"
#include "server/state/job.h"
#include "server/state/pending.h"

struct preload {
	struct job job;
	struct call *call;
	char path[PATH_MAX]; // empty for the system's font
};

static bool preload_work(struct job *job, struct fault *fault) {
	const struct preload *preload = CONTAINER_OF(job, struct preload, job);
	return music_preload(job->engine->music, *preload->path ? preload->path : NULL, fault);
}

static void preload_done(struct job *job, const struct fault *fault) {
	struct preload *preload = CONTAINER_OF(job, struct preload, job);
	if (preload->call) {
		call_resume(preload->call, fault);
	} else if (fault) {
		log_warning("preload_instruments: %s", fault->message);
	}
	free(preload);
}

bool preload_instruments(struct engine *engine, struct call *call, const char *path) {
	struct preload *preload = malloc(sizeof(*preload));
	if (!preload) {
		return false;
	}
	*preload = (struct preload){{preload_work, preload_done}, call};
	path = path ? path : settings_text(engine->settings, SETTING_INSTRUMENTS);
	snprintf(preload->path, sizeof(preload->path), "%s", path ? path : "");
	if (call) {
		call_start_job(call, &preload->job, JOB_OPEN, WAIT_FOR_RESULT);
	} else {
		job_start(&preload->job, engine, NULL, JOB_OPEN);
	}
	return true;
}
