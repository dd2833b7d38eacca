#include "server/server.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "ff8/methods.h"
#include "server/methods/clock.h"
#include "server/methods/handlers.h"
#include "server/methods/output.h"
#include "server/methods/record.h"
#include "server/rpc/event.h"
#include "server/rpc/log_relay.h"
#include "server/rpc/socket.h"
#include "server/state/banks.h"
#include "server/state/copy_pool.h"
#include "server/state/job.h"
#include "server/state/leave.h"
#include "server/state/setting_changes.h"
#include "server/state/speaker_plan.h"
#include "server/trace/command_log.h"
#include "server/trace/trace.h"

// New input is looked for at least this often, however much there is to do.
#define PUMP_NS 500000
#define CLIENT_FILES_MAX 1024
#define CLIENT_FILES_SHARE 4 // of the process's limit, if that gives fewer

struct server {
	struct engine engine;
	struct rpc rpc;
	struct command_log command_log;
	struct log_relay log_relay;
	struct pack announced_output; // the last `output.changed`
	uv_prepare_t pump;
	uv_idle_t stay_awake;
	uv_async_t wake;
};

static const struct handler *const handlers[] = {
	bank_handlers,     batch_handlers,
	clock_handlers,    decoder_handlers,
	ff8_handlers,      hello_handlers,
	listener_handlers, mix_handlers,
	music_handlers,    output_handlers,
	record_handlers,   replay_handlers,
	route_handlers,    session_handlers,
	settings_handlers, sound_handlers,
	status_handlers,   stream_handlers,
	trace_handlers,    voice_handlers,
	writable_handlers, NULL,
};

struct engine *server_engine(struct server *server) {
	return &server->engine;
}

static void do_nothing(uv_idle_t *handle) {
	(void)handle;
}

static bool run_round(struct server *server) {
	bool more = socket_dispatch(&server->rpc);
	more |= copy_pool_resize(&server->engine);
	more |= event_exchange(&server->engine);
	more |= clock_continue(&server->engine);
	return more;
}

static void pump(uv_prepare_t *handle) {
	struct server *server = handle->data;
	socket_begin_turn(&server->rpc);
	bool more = run_round(server);
	if (more) {
		uint64_t deadline = uv_hrtime() + PUMP_NS;
		while ((more = run_round(server)) && uv_hrtime() < deadline) {
		}
	}
	if (socket_flush(&server->rpc) || more) {
		uv_idle_start(&server->stay_awake, do_nothing);
	} else {
		uv_idle_stop(&server->stay_awake);
	}
	if (server->engine.quitting) {
		uv_stop(handle->loop);
	}
}

// A manual clock is moved by the control thread, which looks for itself.
static void wake_for_mixer(void *context) {
	struct server *server = context;
	if (!server->engine.manual_clock) {
		uv_async_send(&server->wake);
	}
}

// Only a manual clock ever waits for a music thread.
static void wake_for_music(void *context) {
	struct server *server = context;
	if (server->engine.manual_clock) {
		uv_async_send(&server->wake);
	}
}

static void on_output_changed(void *context) {
	struct engine *engine = context;
	if (engine->out.output) {
		setting_update_speakers(engine);
	}
}

static void on_speakers_changed(struct engine *engine) {
	output_announce(engine, &CONTAINER_OF(engine, struct server, engine)->announced_output);
}

static size_t evict(struct engine *engine, size_t bytes) {
	size_t freed = banks_evict(engine, bytes);
	return freed ? freed : music_evict(engine->music);
}

// A service starts with 1,024, for the sake of programs that use select(). This one does not.
static unsigned raise_file_limit(void) {
	struct rlimit limit = {0};
	getrlimit(RLIMIT_NOFILE, &limit);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
	getrlimit(RLIMIT_NOFILE, &limit);
	return (unsigned)MIN(limit.rlim_cur / CLIENT_FILES_SHARE, CLIENT_FILES_MAX);
}

static void init_engine(struct engine *engine, uv_loop_t *loop,
			const struct server_config *config) {
	*engine = (struct engine){
		.loop = loop,
		.settings = config->settings,
		.rate = settings_unsigned(config->settings, SETTING_RATE),
		.shared.slots = settings_unsigned(config->settings, SETTING_VOICES),
		.output_kind = config->output_kind,
		.manual_clock = config->manual_clock,
		.speakers_changed = on_speakers_changed,
		.client_files_max = raise_file_limit(),
	};
	engine->loading = (struct load_context){engine->rate, &engine->budget};
	snprintf(engine->instance, sizeof(engine->instance), "%016" PRIx64,
		 uv_hrtime() ^ (uint64_t)getpid() << 40);
	struct list *lists[] = {&engine->clients, &engine->bank_sounds, &engine->tracks,
				&engine->advances, &engine->setting_changes};
	for (size_t i = 0; i < COUNT_OF(lists); i++) {
		list_init(lists[i]);
	}
	for (enum bus bus = 0; bus < BUS_COUNT; bus++) {
		engine->volumes[bus] = 1;
	}
}

static bool start_audio(struct server *server, const struct server_config *config,
			struct fault *fault) {
	struct engine *engine = &server->engine;
	speaker_plan_init(engine);
	engine->out.mixer = mixer_create(&(struct mixer_config){
		.rate = engine->rate,
		.slots = engine->shared.slots,
		.setup = engine->out.setup,
		.wake = wake_for_mixer,
		.context = server,
	});
	engine->music = music_create(engine->rate, &engine->budget, wake_for_music, server);
	engine->operator_client = client_create(engine, OPERATOR_NAME, getpid(), NULL);
	if (!engine->out.mixer || !engine->music || !engine->operator_client) {
		return fault_no_memory(fault);
	}
	struct output_config output = {
		.kind = config->output_kind,
		.path = config->output_path,
		.skip_frames = config->skip_frames,
		.speakers = engine->out.device.speakers,
		.device = settings_text(engine->settings, SETTING_DEVICE),
		.manual_clock = config->manual_clock,
		.rate = engine->rate,
		.quantum = settings_unsigned(engine->settings, SETTING_QUANTUM),
		.changed = on_output_changed,
		.context = engine,
	};
	engine->out.output = output_create(engine->loop, engine->out.mixer, &output, fault);
	return engine->out.output;
}

struct server *server_create(uv_loop_t *loop, const struct server_config *config,
			     struct fault *fault) {
	struct server *server = calloc(1, sizeof(*server));
	if (!server) {
		fault_no_memory(fault);
		return NULL;
	}
	struct engine *engine = &server->engine;
	init_engine(engine, loop, config);
	engine->rpc = &server->rpc;
	if (!(engine->jobs = jobs_create(engine, evict))) {
		free(server);
		fault_no_memory(fault);
		return NULL;
	}
	command_log_init(&server->command_log, engine);
	uv_prepare_init(loop, &server->pump);
	uv_idle_init(loop, &server->stay_awake);
	uv_async_init(loop, &server->wake, NULL);
	server->pump.data = server;
	bool has_socket = socket_init(&server->rpc, engine, handlers) || fault_no_memory(fault);
	log_relay_start(&server->log_relay, engine);
	if (!has_socket || !start_audio(server, config, fault) ||
	    !socket_listen(&server->rpc, config->socket, fault)) {
		server_destroy(server, &(struct fault){0});
		return NULL;
	}
	setting_apply_all(engine);
	uv_prepare_start(&server->pump, pump);
	return server;
}

// False if what is left is stuck on a disk.
static bool finish_jobs(struct engine *engine) {
	do {
		while (jobs_are_busy(engine->jobs) && !jobs_are_stalled(engine->jobs)) {
			uv_run(engine->loop, UV_RUN_ONCE);
		}
	} while (commands_exchange(&engine->out));
	return !jobs_are_busy(engine->jobs);
}

static void release(struct server *server) {
	struct engine *engine = &server->engine;
	if (engine->music) {
		music_destroy(engine->music);
	}
	jobs_destroy(engine->jobs);
	log_relay_stop(&server->log_relay);
	uv_close((uv_handle_t *)&server->pump, NULL);
	uv_close((uv_handle_t *)&server->stay_awake, NULL);
	uv_close((uv_handle_t *)&server->wake, NULL);
	uv_run(engine->loop, UV_RUN_DEFAULT);

	hrtf_store_release(&engine->hrtfs);
	commands_free_spares(engine);
	socket_release(&server->rpc);
	pack_release(&server->announced_output);
	partition_release(&engine->shared);
	free(server);
}

bool server_destroy(struct server *server, struct fault *fault) {
	struct engine *engine = &server->engine;
	engine->quitting = true;
	uv_prepare_stop(&server->pump);
	uv_idle_stop(&server->stay_awake);
	socket_stop_listening(&server->rpc);

	// The clients go after the output, so that the file does not end in their fades.
	bool complete = true;
	if (engine->out.output) {
		event_exchange(engine);
		record_abandon(engine);
		complete = output_destroy(engine->out.output, fault);
		engine->out.output = NULL;
	}
	if (engine->out.mixer) {
		uint64_t last_frame = mixer_frame(engine->out.mixer);
		commands_close(&engine->out);
		trace_close(engine, last_frame);
	}
	socket_close_all(&server->rpc);
	clock_abandon(engine);
	if (engine->operator_client) {
		client_leave(engine->operator_client);
	}
	if (finish_jobs(engine)) {
		release(server);
	} else {
		log_warning("ending without waiting for a disk that does not answer");
	}
	return complete;
}
