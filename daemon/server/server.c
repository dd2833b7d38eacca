#include "server/server.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/log.h"
#include "server/methods/clock.h"
#include "server/rpc/call.h"
#include "server/rpc/connection.h"
#include "server/state/client.h"
#include "server/state/setting_changes.h"
#include "server/trace/trace.h"

// New input is looked for at least this often, however much there is to do.
#define PUMP_NS 500000
#define NEWCOMERS_A_TURN 8

static void do_nothing(uv_idle_t *handle) {
	(void)handle;
}

static bool run_round(struct server *server) {
	bool more = false;
	list_for_each(link, &server->connections) {
		more |= connection_take_turn(CONTAINER_OF(link, struct connection, link));
	}
	more |= commands_exchange(server);
	more |= clock_continue(server);
	return more;
}

static void pump(uv_prepare_t *handle) {
	struct server *server = handle->data;
	if (server->newcomers == NEWCOMERS_A_TURN) {
		connection_accept(server);
	}
	server->newcomers = 0;
	bool more = run_round(server);
	if (more) {
		uint64_t deadline = uv_hrtime() + PUMP_NS;
		while ((more = run_round(server)) && uv_hrtime() < deadline) {
		}
	}
	list_for_each(link, &server->connections) {
		more |= connection_flush(CONTAINER_OF(link, struct connection, link));
	}
	if (more) {
		uv_idle_start(&server->stay_awake, do_nothing);
	} else {
		uv_idle_stop(&server->stay_awake);
	}
	if (server->quitting) {
		uv_stop(server->loop);
	}
}

static void on_wake(uv_async_t *handle) {
	log_relay_deliver(handle->data);
}

// A manual clock is moved by the control thread, which looks for itself.
static void wake_for_mixer(void *context) {
	struct server *server = context;
	if (!server->manual_clock) {
		uv_async_send(&server->wake);
	}
}

// Only a manual clock ever waits for a music thread.
static void wake_for_music(void *context) {
	struct server *server = context;
	if (server->manual_clock) {
		uv_async_send(&server->wake);
	}
}

static void on_output_changed(void *context) {
	struct server *server = context;
	if (server->output) {
		speaker_plan_update(server);
	}
}

// The turn's last is left for pump(), which makes libuv pause. Before 1.45 it would take all that
// are waiting, and those who had already left would fill the places of those who had not.
static void on_connection(uv_stream_t *listener, int status) {
	if (status < 0) {
		log_warning("cannot accept a connection: %s", uv_strerror(status));
		return;
	}
	struct server *server = listener->data;
	if (++server->newcomers < NEWCOMERS_A_TURN) {
		connection_accept(server);
	}
}

static void start_handles(struct server *server) {
	uv_pipe_init(server->loop, &server->listener, false);
	uv_prepare_init(server->loop, &server->pump);
	uv_idle_init(server->loop, &server->stay_awake);
	uv_async_init(server->loop, &server->wake, on_wake);
	server->listener.data = server->pump.data = server->wake.data = server;
}

static bool start_audio(struct server *server, const struct server_config *config,
			struct fault *fault) {
	speaker_plan_init(server);
	server->mixer = mixer_create(&(struct mixer_config){
		.rate = server->rate,
		.slots = server->slots,
		.setup = server->plan.setup,
		.wake = wake_for_mixer,
		.context = server,
	});
	server->music = music_create(server->rate, &server->budget, wake_for_music, server);
	server->operator_client = client_create(server, OPERATOR_NAME, getpid());
	if (!server->mixer || !server->music || !server->operator_client) {
		return fault_no_memory(fault);
	}
	struct output_config output = {
		.kind = config->output_kind,
		.path = config->output_path,
		.skip_frames = config->skip_frames,
		.speakers = server->plan.setup.device,
		.device = settings_text(server->settings, SETTING_DEVICE),
		.manual_clock = config->manual_clock,
		.rate = server->rate,
		.quantum = settings_unsigned(server->settings, SETTING_QUANTUM),
		.changed = on_output_changed,
		.context = server,
	};
	server->output = output_create(server->loop, server->mixer, &output, fault);
	return server->output;
}

static bool start_listening(struct server *server, int socket, struct fault *fault) {
	int error = uv_pipe_open(&server->listener, socket);
	error = error ? error
		      : uv_listen((uv_stream_t *)&server->listener, SOMAXCONN, on_connection);
	return !error || fault_from_errno(fault, -error, "cannot listen on the socket");
}

struct server *server_create(uv_loop_t *loop, const struct server_config *config,
			     struct fault *fault) {
	struct server *server = malloc(sizeof(*server));
	if (!server) {
		fault_no_memory(fault);
		return NULL;
	}
	*server = (struct server){
		.loop = loop,
		.settings = config->settings,
		.rate = settings_unsigned(config->settings, SETTING_RATE),
		.slots = settings_unsigned(config->settings, SETTING_VOICES),
		.output_kind = config->output_kind,
		.output_path = config->output_path,
		.manual_clock = config->manual_clock,
	};
	server->loading = (struct load_context){server->rate, &server->budget};
	snprintf(server->instance, sizeof(server->instance), "%016" PRIx64,
		 uv_hrtime() ^ (uint64_t)getpid() << 40);
	struct list *lists[] = {&server->connections, &server->clients,  &server->bank_sounds,
				&server->tracks,      &server->advances, &server->setting_changes};
	for (size_t i = 0; i < COUNT_OF(lists); i++) {
		list_init(lists[i]);
	}
	for (enum bus bus = 0; bus < BUS_COUNT; bus++) {
		server->volumes[bus] = 1;
	}
	dispatch_init(&server->dispatch);
	jobs_init(&server->jobs);
	commands_init(&server->commands);
	start_handles(server);
	log_relay_start(server);

	if (!start_audio(server, config, fault) ||
	    !start_listening(server, config->socket, fault)) {
		server_destroy(server, &(struct fault){0});
		return NULL;
	}
	setting_apply_all(server);
	uv_prepare_start(&server->pump, pump);
	return server;
}

void server_quit(struct server *server) {
	server->quitting = true;
}

static void finish_jobs(struct server *server) {
	while (jobs_are_busy(&server->jobs)) {
		uv_run(server->loop, UV_RUN_ONCE);
	}
}

static void dismiss_clients(struct server *server) {
	list_for_each(link, &server->connections) {
		connection_close(CONTAINER_OF(link, struct connection, link));
	}
	list_for_each(link, &server->connections) {
		connection_flush(CONTAINER_OF(link, struct connection, link));
	}
	clock_abandon(server);
	if (server->operator_client) {
		client_leave(server->operator_client);
	}
}

bool server_destroy(struct server *server, struct fault *fault) {
	server->quitting = true;
	uv_prepare_stop(&server->pump);
	uv_idle_stop(&server->stay_awake);
	uv_close((uv_handle_t *)&server->listener, NULL);

	// The clients go after the output, so that the file does not end in their fades.
	bool complete = true;
	if (server->output) {
		commands_exchange(server);
		complete = output_destroy(server->output, fault);
		server->output = NULL;
	}
	if (server->mixer) {
		uint64_t last_frame = mixer_frame(server->mixer);
		commands_close(server);
		trace_close(server, last_frame);
	}
	dismiss_clients(server);
	do {
		finish_jobs(server);
		commands_exchange(server);
	} while (jobs_are_busy(&server->jobs));

	if (server->music) {
		music_destroy(server->music);
	}
	log_relay_stop(server);
	uv_close((uv_handle_t *)&server->pump, NULL);
	uv_close((uv_handle_t *)&server->stay_awake, NULL);
	uv_close((uv_handle_t *)&server->wake, NULL);
	uv_run(server->loop, UV_RUN_DEFAULT);

	speaker_plan_release(&server->plan);
	commands_release(&server->commands);
	call_release_spare(server);
	pack_release(&server->event);
	for (unsigned channel = 0; channel < MIX_MUSIC_CHANNELS; channel++) {
		free(server->finished_music[channel].path);
	}
	free(server);
	return complete;
}

uint64_t server_unheard_frames(struct server *server) {
	if (server->output_kind != OUTPUT_PIPEWIRE || !server->output) {
		return 0;
	}
	struct output_clock clock = output_clock(server->output);
	double until_heard =
		(double)(int64_t)(clock.monotonic_ns - uv_hrtime()) * server->rate / 1e9;
	double ahead = (double)(int64_t)(mixer_frame(server->mixer) - clock.frame) + until_heard;
	return ahead > 0 ? (uint64_t)ahead : 0;
}
