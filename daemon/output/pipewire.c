#include "output/pipewire.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "output/feed.h"
#include "output/midi_links.h"

#define RECONNECT_MS 500
#define DISCOVERY_MS 500
#define THREAD_START_MS 2000

struct pipewire {
	void (*changed)(void *context);
	void *context;

	uv_poll_t poll;
	uv_timer_t timer; // to connect again, or for a feed or a MIDI link that is due
	struct pw_loop *loop;
	struct pw_context *pw_context;
	pid_t control_thread;
	_Atomic pid_t audio_thread; // 0 until it is known
	unsigned closing_handles;
	atomic_bool ping_unanswered;

	bool active;
	struct feed feeds[MIX_OUTPUTS];
	struct midi_links midi;

	// The state of one connection. All of it is empty while `core` is NULL.
	struct pw_core *core;
	struct spa_hook core_listener;
	int answered_sequence;
	bool broken;
	struct sinks *sinks;
};

static void on_core_done(void *data, uint32_t id, int sequence) {
	struct pipewire *pipewire = data;
	if (id == PW_ID_CORE) {
		pipewire->answered_sequence = sequence;
	}
}

static void on_core_error(void *data, uint32_t id, int sequence SPA_UNUSED, int result,
			  const char *message SPA_UNUSED) {
	struct pipewire *pipewire = data;
	pipewire->broken |= id == PW_ID_CORE && (result == -EPIPE || result == -ECONNRESET);
}

static void drop_streams(void *data) {
	struct pipewire *pipewire = data;
	for (unsigned output = 0; output < MIX_OUTPUTS; output++) {
		feed_drop_stream(&pipewire->feeds[output]);
	}
}

static void connect_server(struct pipewire *pipewire) {
	static const struct pw_core_events events = {PW_VERSION_CORE_EVENTS, .done = on_core_done,
						     .error = on_core_error};
	pipewire->core = pw_context_connect(pipewire->pw_context, NULL, 0);
	if (pipewire->core) {
		pw_core_add_listener(pipewire->core, &pipewire->core_listener, &events, pipewire);
		// WirePlumber 0.4 never links a stream that its predecessor has set up. Worse, the
		// server stops reading from it while it waits for that stream, and from us while we
		// wait for its defaults, so the old streams must be gone before we ask for those.
		pipewire->sinks = sinks_create(pipewire->core, drop_streams, pipewire);
		pipewire->broken =
			!pipewire->sinks || !midi_links_connect(&pipewire->midi, pipewire->core);
	}
}

static void disconnect_server(struct pipewire *pipewire) {
	drop_streams(pipewire);
	uv_timer_stop(&pipewire->timer);
	midi_links_disconnect(&pipewire->midi);
	sinks_destroy(pipewire->sinks);
	spa_hook_remove(&pipewire->core_listener);
	pw_core_disconnect(pipewire->core);
	pipewire->sinks = NULL;
	pipewire->core = NULL;
	pipewire->broken = false;
}

static void on_timer(uv_timer_t *timer);

static void update_feeds(struct pipewire *pipewire) {
	int64_t due_ns = midi_links_update(&pipewire->midi);
	for (unsigned output = 0; output < MIX_OUTPUTS; output++) {
		struct feed *feed = &pipewire->feeds[output];
		pipewire->broken |=
			!feed_update(feed, pipewire->core, pipewire->sinks, pipewire->active);
		due_ns = feed->faded_ns ? SPA_MIN(feed->faded_ns, due_ns) : due_ns;
	}
	if (due_ns != INT64_MAX) {
		int64_t left_ns = SPA_MAX(due_ns - now_ns(), 0);
		uv_timer_start(&pipewire->timer, on_timer, left_ns / SPA_NSEC_PER_MSEC + 1, 0);
	}
}

// PipeWire's objects may not be destroyed from their own callbacks, so this runs after each batch
// of events.
static void reconcile(struct pipewire *pipewire) {
	if (pipewire->core && !pipewire->broken) {
		update_feeds(pipewire);
	}
	if (pipewire->broken) {
		disconnect_server(pipewire);
	}
	if (!pipewire->core && !uv_is_active((uv_handle_t *)&pipewire->timer)) {
		uv_timer_start(&pipewire->timer, on_timer, RECONNECT_MS, 0);
	}
}

static void on_timer(uv_timer_t *timer) {
	struct pipewire *pipewire = timer->data;
	if (!pipewire->core) {
		connect_server(pipewire);
	}
	reconcile(pipewire);
	pipewire->changed(pipewire->context);
}

static void on_readable(uv_poll_t *poll, int status SPA_UNUSED, int events SPA_UNUSED) {
	struct pipewire *pipewire = poll->data;
	pw_loop_iterate(pipewire->loop, 0);
	reconcile(pipewire);
	pipewire->changed(pipewire->context);
}

static void round_trip(struct pipewire *pipewire, int64_t deadline_ns) {
	int sequence = pw_core_sync(pipewire->core, PW_ID_CORE, 0);
	while (!pipewire->broken && pipewire->answered_sequence != sequence) {
		int64_t left_ms = (deadline_ns - now_ns()) / SPA_NSEC_PER_MSEC;
		if (left_ms <= 0) {
			return;
		}
		pw_loop_iterate(pipewire->loop, (int)left_ms);
	}
}

// Waits for the sinks, so that the first client is told the true layout. The first round trip lists
// them, and the second describes them.
static void discover_sinks(struct pipewire *pipewire) {
	int64_t deadline_ns = now_ns() + DISCOVERY_MS * SPA_NSEC_PER_MSEC;
	connect_server(pipewire);
	if (pipewire->core) {
		round_trip(pipewire, deadline_ns);
		round_trip(pipewire, deadline_ns);
	}
	reconcile(pipewire);
}

static int answer_ping(struct spa_loop *loop SPA_UNUSED, bool async SPA_UNUSED,
		       uint32_t sequence SPA_UNUSED, const void *payload SPA_UNUSED,
		       size_t size SPA_UNUSED, void *data) {
	struct pipewire *pipewire = data;
	if (!pipewire->audio_thread && gettid() != pipewire->control_thread) {
		pipewire->audio_thread = gettid();
		pthread_setname_np(pthread_self(), "ffsnd-audio");
	}
	pipewire->ping_unanswered = false;
	return 0;
}

static void send_ping(struct pipewire *pipewire, bool wait) {
	pipewire->ping_unanswered = true;
	pw_data_loop_invoke(pw_context_get_data_loop(pipewire->pw_context), answer_ping, 0, NULL, 0,
			    wait, pipewire);
}

// Until the audio thread has entered its loop, PipeWire runs a ping on the calling thread. A new
// thread without real-time priority often has not got that far, so this repeats the ping.
static void identify_audio_thread(struct pipewire *pipewire) {
	send_ping(pipewire, true);
	for (int ms = 0; !pipewire->audio_thread && ms < THREAD_START_MS; ms++) {
		uv_sleep(1);
		send_ping(pipewire, true);
	}
}

static struct pw_context *new_context(struct pw_loop *loop) {
	struct pw_properties *properties = pw_properties_new(PW_KEY_APP_NAME, "ffsnd", NULL);
	// Until 1.3.81 only this configuration asks for real-time priority; since then it is gone.
	if (properties && strverscmp(pw_get_library_version(), "1.3.81") < 0) {
		pw_properties_set(properties, PW_KEY_CONFIG_NAME, "client-rt.conf");
	}
	return pw_context_new(loop, properties, 0);
}

static void release(struct pipewire *pipewire) {
	if (pipewire->pw_context) {
		pw_context_destroy(pipewire->pw_context);
	}
	if (pipewire->loop) {
		pw_loop_leave(pipewire->loop);
		pw_loop_destroy(pipewire->loop);
	}
	pw_deinit();
	free(pipewire);
}

struct pipewire *pipewire_create(uv_loop_t *loop, struct driver *driver,
				 const struct output_config *config, void (*changed)(void *context),
				 void *context, struct fault *fault) {
	struct pipewire *pipewire = malloc(sizeof(*pipewire));
	if (!pipewire) {
		fault_no_memory(fault);
		return NULL;
	}
	*pipewire = (struct pipewire){changed, context, .control_thread = gettid()};
	for (unsigned output = 0; output < MIX_OUTPUTS; output++) {
		pipewire->feeds[output] = (struct feed){{driver, output, config->quantum},
							.counters.quantum = config->quantum};
	}
	midi_links_init(&pipewire->midi, driver);

	pw_init(NULL, NULL);
	pipewire->loop = pw_loop_new(NULL);
	if (pipewire->loop) {
		pw_loop_enter(pipewire->loop);
		pipewire->pw_context = new_context(pipewire->loop);
	}
	int error = !pipewire->pw_context
			    ? errno
			    : -uv_poll_init(loop, &pipewire->poll, pw_loop_get_fd(pipewire->loop));
	if (!pipewire->pw_context || error) {
		fault_from_errno(fault, error,
				 "PipeWire's client library cannot start (is the package pipewire "
				 "installed?)");
		release(pipewire);
		return NULL;
	}
	pipewire_choose_device(pipewire, MAIN_OUTPUT, config->device);
	uv_timer_init(loop, &pipewire->timer);
	pipewire->poll.data = pipewire->timer.data = pipewire;
	uv_poll_start(&pipewire->poll, UV_READABLE, on_readable);
	identify_audio_thread(pipewire);
	discover_sinks(pipewire);
	return pipewire;
}

static void on_closed(uv_handle_t *handle) {
	struct pipewire *pipewire = handle->data;
	if (--pipewire->closing_handles == 0) {
		release(pipewire);
	}
}

void pipewire_destroy(struct pipewire *pipewire) {
	if (!pipewire) {
		return;
	}
	midi_links_clear(&pipewire->midi);
	if (pipewire->core) {
		disconnect_server(pipewire);
	}
	pipewire->closing_handles = 2;
	uv_close((uv_handle_t *)&pipewire->poll, on_closed);
	uv_close((uv_handle_t *)&pipewire->timer, on_closed);
}

void pipewire_set_active(struct pipewire *pipewire, bool active) {
	pipewire->active = active;
	midi_links_set_active(&pipewire->midi, active);
	for (unsigned output = 0; output < MIX_OUTPUTS; output++) {
		if (pipewire->feeds[output].playback) {
			playback_set_active(pipewire->feeds[output].playback, active);
		}
	}
}

void pipewire_choose_device(struct pipewire *pipewire, unsigned output, const char *name) {
	snprintf(pipewire->feeds[output].chosen, OUTPUT_NAME_MAX, "%s", name ? name : "");
	if (pipewire->core) {
		reconcile(pipewire);
	}
}

struct pipewire_status pipewire_status(const struct pipewire *pipewire, unsigned output) {
	return feed_status(&pipewire->feeds[output], pipewire->sinks);
}

size_t pipewire_list(const struct pipewire *pipewire, struct output_device *devices,
		     size_t capacity) {
	return pipewire->sinks ? sinks_list(pipewire->sinks, devices, capacity) : 0;
}

size_t pipewire_list_midi(const struct pipewire *pipewire, struct midi_port *ports,
			  size_t capacity) {
	return pipewire->midi.ports ? midi_ports_list(pipewire->midi.ports, ports, capacity) : 0;
}

bool pipewire_lacks_midi(const struct pipewire *pipewire, const char *name) {
	return pipewire->midi.ports &&
	       !midi_ports_find(pipewire->midi.ports, name, &(struct midi_port){0});
}

struct midi_out *pipewire_open_midi(struct pipewire *pipewire, const char *name) {
	struct midi_out *out = midi_links_open(&pipewire->midi, name);
	reconcile(pipewire);
	return out;
}

bool pipewire_awaits_midi(const struct pipewire *pipewire) {
	return midi_links_are_awaited(&pipewire->midi);
}

// Not cached, since rtkit grants the priority some moments after the thread starts.
bool pipewire_is_realtime(const struct pipewire *pipewire) {
	pid_t thread = pipewire->audio_thread;
	int policy = thread ? sched_getscheduler(thread) & ~SCHED_RESET_ON_FORK : SCHED_OTHER;
	return policy == SCHED_FIFO || policy == SCHED_RR;
}

bool pipewire_ping(struct pipewire *pipewire) {
	if (pipewire->ping_unanswered) {
		return false;
	}
	if (pipewire->active) {
		send_ping(pipewire, false);
	}
	return true;
}
