#include "server/methods/record.h"

#include <inttypes.h>

#include "server/methods/handlers.h"
#include "server/state/job.h"

struct file_job {
	struct job job;
	struct call *call; // NULL when the daemon ends
	struct recorder_config config;
	char *path;
	struct recorder *recorder;
};

static bool close_file(struct job *job, struct fault *fault) {
	return recorder_close(CONTAINER_OF(job, struct file_job, job)->recorder, fault) ||
	       fault_prefix(fault, "the recording is cut short");
}

static void finish(struct job *job, const struct fault *fault) {
	struct file_job *file = CONTAINER_OF(job, struct file_job, job);
	job->engine->out.recorder_jobs--;
	if (file->call) {
		call_resume(file->call, fault);
	} else if (fault) {
		log_error("%s", fault->message);
	}
	free(file->path);
	free(file);
}

static void start_job(struct file_job *file, struct engine *engine) {
	engine->out.recorder_jobs++;
	if (file->call) {
		call_wait(file->call, WAIT_BLOCKING);
	}
	job_start(&file->job, engine, NULL, JOB_UPKEEP);
}

static bool open_file(struct job *job, struct fault *fault) {
	struct file_job *file = CONTAINER_OF(job, struct file_job, job);
	file->recorder = recorder_open(&file->config, fault);
	return file->recorder;
}

static void close_quietly(void *recorder) {
	recorder_close(recorder, &(struct fault){0});
}

static void on_opened(struct job *job, const struct fault *fault) {
	struct file_job *file = CONTAINER_OF(job, struct file_job, job);
	struct output *output = job->engine->out.output;
	if (!fault && output) {
		output_start_recording(output, file->recorder);
		log_info("recording to %s", file->path);
	} else if (!fault) {
		job_dispose(job->engine, close_quietly, file->recorder);
	}
	finish(job, fault);
}

static bool handle_start(struct call *call) {
	struct engine *engine = call->engine;
	const struct recorder *recorder = output_recorder(engine->out.output);
	if (recorder || engine->out.recorder_jobs) {
		return fault_set(&call->fault, FAULT_BUSY,
				 "%s is being written; stop that recording first",
				 recorder ? recorder_path(recorder) : "another");
	}
	struct file_job *file = calloc(1, sizeof(*file));
	if (!file) {
		return fault_no_memory(&call->fault);
	}
	if (!args_copy_path(call->args, KEY_path, &file->path, &call->fault)) {
		free(file);
		return false;
	}
	file->job = (struct job){open_file, on_opened};
	file->call = call;
	file->config = (struct recorder_config){file->path, engine->rate, engine->out.setup.device,
						engine->manual_clock};
	start_job(file, engine);
	return true;
}

static void pack_progress(struct pack *pack, const struct recorder *recorder) {
	pack_text(pack, "path", recorder_path(recorder));
	pack_unsigned(pack, "frames", recorder_frames(recorder));
	pack_unsigned(pack, "lost_frames", recorder_lost_frames(recorder));
}

static bool stop(struct engine *engine, struct call *call) {
	struct file_job *file = malloc(sizeof(*file));
	if (!file) {
		return false;
	}
	*file = (struct file_job){
		{close_file, finish}, call, .recorder = output_stop_recording(engine->out.output)};
	if (recorder_lost_frames(file->recorder)) {
		log_warning("the disk was too slow, and %" PRIu64 " frames of %s are silent",
			    recorder_lost_frames(file->recorder), recorder_path(file->recorder));
	}
	if (call) {
		pack_progress(call_result(call), file->recorder);
	}
	start_job(file, engine);
	return true;
}

static bool handle_stop(struct call *call) {
	const struct recorder *recorder = output_recorder(call->engine->out.output);
	if (!recorder) {
		return fault_set(&call->fault, FAULT_NOT_FOUND, "nothing is being recorded");
	}
	const char *path = recorder_path(recorder);
	if (args_has(call->args, KEY_path) &&
	    !span_spells(call->args->values[KEY_path].span, path, strlen(path))) {
		return fault_set(&call->fault, FAULT_NOT_FOUND,
				 "path: the recording being written is %s", path);
	}
	return stop(call->engine, call) || fault_no_memory(&call->fault);
}

void record_abandon(struct engine *engine) {
	if (output_recorder(engine->out.output) && !stop(engine, NULL)) {
		close_quietly(output_stop_recording(engine->out.output));
	}
}

void record_pack_status(struct engine *engine, struct pack *pack) {
	const struct recorder *recorder = output_recorder(engine->out.output);
	if (!recorder) {
		pack_nil(pack, "recording");
		return;
	}
	struct fault fault;
	pack_map(pack, "recording");
	pack_progress(pack, recorder);
	pack_text(pack, "error", recorder_check(recorder, &fault) ? NULL : fault.message);
	pack_end(pack);
}

const struct handler record_handlers[] = {
	{"record.start", handle_start},
	{"record.stop", handle_stop},
	{0},
};
