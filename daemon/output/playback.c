#include "output/playback.h"

#include <spa/node/io.h>
#include <spa/param/audio/format-utils.h>
#include <unistd.h>

#define FORMAT_POD_BYTES 1024

struct playback {
	struct driver *driver;
	unsigned output;
	struct playback_counters *counters;
	struct pw_stream *stream;
	struct spa_hook listener;
	bool active, streaming, lost;
	struct wiring wiring; // as the format has it

	// Written on the control thread, for the audio thread.
	_Atomic(struct spa_io_position *) position;
	atomic_bool leaving, restarted;

	struct {
		uint32_t clock_id;
		uint64_t next_position;
		bool left;
	} audio_thread;
};

uint64_t playback_ticks_to_frames(uint64_t ticks, struct spa_fraction tick, unsigned rate) {
	return tick.denom ? ticks * tick.num * rate / tick.denom : 0;
}

// An xrun is a gap in the positions of the graph's clock.
static void read_graph_clock(struct playback *playback, bool restarted) {
	const struct spa_io_position *position = playback->position;
	playback->counters->callbacks++;
	if (!position) {
		return;
	}
	const struct spa_io_clock *clock = &position->clock;
	if (!restarted && clock->id == playback->audio_thread.clock_id &&
	    clock->position > playback->audio_thread.next_position) {
		playback->counters->xruns++;
	}
	playback->audio_thread.clock_id = clock->id;
	playback->audio_thread.next_position = clock->position + clock->duration;
	playback->counters->quantum =
		playback_ticks_to_frames(clock->duration, clock->rate, playback->driver->rate);
}

static void time_request(struct playback *playback, struct driver_request *request) {
	struct pw_time time;
	if (pw_stream_get_time_n(playback->stream, &time, sizeof(time)) < 0 || time.now <= 0) {
		time = (struct pw_time){.now = now_ns()};
	}
	request->cycle_ns = time.now;
	request->delay_frames = playback_ticks_to_frames(SPA_MAX(time.delay, 0), time.rate,
							 playback->driver->rate) +
				time.queued + time.buffered;
}

// Gives the number of frames, which is what was asked for if that fits.
static unsigned prepare_silence(struct spa_buffer *buffer, uint64_t frames) {
	for (uint32_t channel = 0; channel < buffer->n_datas; channel++) {
		const struct spa_data *data = &buffer->datas[channel];
		frames = data->data ? SPA_MIN(frames, data->maxsize / sizeof(float)) : 0;
	}
	for (uint32_t channel = 0; channel < buffer->n_datas; channel++) {
		struct spa_data *data = &buffer->datas[channel];
		*data->chunk =
			(struct spa_chunk){.size = frames * sizeof(float), .stride = sizeof(float)};
		if (data->data) {
			memset(data->data, 0, data->chunk->size);
		}
	}
	return frames;
}

// The one function that PipeWire calls on the audio thread.
static void on_process(void *data) {
	struct playback *playback = data;
	bool restarted = atomic_exchange(&playback->restarted, false);
	read_graph_clock(playback, restarted);
	struct pw_buffer *buffer = pw_stream_dequeue_buffer(playback->stream);
	if (!buffer) {
		return;
	}
	uint64_t wanted = buffer->requested ? buffer->requested : playback->counters->quantum;
	struct driver_request request = {.frames = prepare_silence(buffer->buffer, wanted),
					 .period = playback->counters->quantum,
					 .restarted = restarted,
					 .fade_out = playback->leaving};
	packed_wiring wiring = playback->driver->wirings[playback->output];
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		unsigned channel = wiring_channel(wiring, speaker);
		if (channel < buffer->buffer->n_datas) {
			request.planes[speaker] = buffer->buffer->datas[channel].data;
		}
	}
	if (request.frames && !playback->audio_thread.left) {
		time_request(playback, &request);
		if (playback->output == MAIN_OUTPUT) {
			driver_fill(playback->driver, &request);
		} else {
			route_ring_read(playback->driver->rings[playback->output], &request);
		}
		playback->audio_thread.left = request.fade_out;
	}
	buffer->size = request.frames;
	pw_stream_queue_buffer(playback->stream, buffer);
}

static void give_mixer_back(struct playback *playback) {
	if (playback->output == MAIN_OUTPUT && playback->driver->appointed == HOLDER_STREAM) {
		driver_appoint(playback->driver, HOLDER_CONTROL);
	}
}

// An error only says that there is no sink yet: the stream recovers when one appears.
static void on_state(void *data, enum pw_stream_state old SPA_UNUSED, enum pw_stream_state state,
		     const char *error SPA_UNUSED) {
	struct playback *playback = data;
	playback->streaming = state == PW_STREAM_STATE_STREAMING;
	playback->lost = state == PW_STREAM_STATE_UNCONNECTED;
	playback->restarted = true;
	if (!playback->streaming) {
		give_mixer_back(playback);
	}
}

static void on_io(void *data, uint32_t id, void *area, uint32_t size SPA_UNUSED) {
	struct playback *playback = data;
	if (id == SPA_IO_Position) {
		playback->position = area;
	}
}

static void on_param(void *data, uint32_t id, const struct spa_pod *param) {
	struct playback *playback = data;
	if (id != SPA_PARAM_Format) {
		return;
	}
	give_mixer_back(playback);
	playback->wiring = positions_from_format(param);
}

void playback_join_group(struct pw_properties *properties) {
	pw_properties_setf(properties, PW_KEY_NODE_GROUP, "ffsnd.%d", getpid());
}

// WirePlumber remembers a volume and a sink for each role, or failing that for each application's
// id. A routed stream must not be given those of the main one.
static void name_stream(struct pw_properties *properties, unsigned output, const char *target) {
	if (output == MAIN_OUTPUT) {
		pw_properties_set(properties, PW_KEY_MEDIA_ROLE, "Game");
		pw_properties_set(properties, PW_KEY_NODE_NAME, "ffsnd");
		playback_join_group(properties);
	} else {
		pw_properties_setf(properties, PW_KEY_APP_ID, "ffsnd.route.%s", target);
		pw_properties_setf(properties, PW_KEY_NODE_NAME, "ffsnd-route-%u", output);
	}
}

// A bare target gives way to a move in the desktop's mixer. WirePlumber 0.4 also drops one that
// happens to be the default sink, and follows the default from then on.
static void pin_stream(struct pw_properties *properties, const char *target) {
	pw_properties_set(properties, PW_KEY_TARGET_OBJECT, target);
	pw_properties_set(properties, PW_KEY_NODE_DONT_RECONNECT, "true");
	// These two are for WirePlumber 0.5.
	pw_properties_set(properties, "node.dont-move", "true");
	pw_properties_set(properties, "state.restore-target", "false");
}

static struct pw_stream *new_stream(struct pw_core *core, const struct playback_config *config,
				    const char *target) {
	struct pw_properties *properties =
		pw_properties_new_string("media.type=Audio media.category=Playback");
	if (!properties) {
		return NULL;
	}
	unsigned rate = config->driver->rate;
	pw_properties_setf(properties, PW_KEY_NODE_LATENCY, "%u/%u", config->quantum, rate);
	pw_properties_setf(properties, PW_KEY_NODE_RATE, "1/%u", rate);
	name_stream(properties, config->output, target);
	if (target) {
		pin_stream(properties, target);
	}
	return pw_stream_new(core,
			     config->output == MAIN_OUTPUT ? "Game audio" : "Routed game audio",
			     properties);
}

static bool connect_stream(struct playback *playback, const struct positions *positions) {
	uint8_t bytes[FORMAT_POD_BYTES];
	struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(bytes, sizeof(bytes));
	struct spa_audio_info_raw info = {.format = SPA_AUDIO_FORMAT_F32P,
					  .rate = playback->driver->rate,
					  .channels = positions->count};
	memcpy(info.position, positions->labels, sizeof(positions->labels));
	const struct spa_pod *format =
		spa_format_audio_raw_build(&builder, SPA_PARAM_EnumFormat, &info);
	return pw_stream_connect(playback->stream, PW_DIRECTION_OUTPUT, PW_ID_ANY,
				 PW_STREAM_FLAG_AUTOCONNECT | PW_STREAM_FLAG_INACTIVE |
					 PW_STREAM_FLAG_MAP_BUFFERS | PW_STREAM_FLAG_RT_PROCESS,
				 &format, 1) >= 0;
}

struct playback *playback_create(struct pw_core *core, const struct playback_config *config,
				 const char *target, struct playback_counters *counters) {
	static const struct pw_stream_events events = {
		PW_VERSION_STREAM_EVENTS, .state_changed = on_state, .io_changed = on_io,
		.param_changed = on_param, .process = on_process};
	struct playback *playback = malloc(sizeof(*playback));
	if (!playback) {
		return NULL;
	}
	*playback = (struct playback){config->driver, config->output, counters,
				      new_stream(core, config, target)};
	if (!playback->stream) {
		free(playback);
		return NULL;
	}
	pw_stream_add_listener(playback->stream, &playback->listener, &events, playback);
	if (!connect_stream(playback, &config->positions)) {
		playback_destroy(playback);
		return NULL;
	}
	return playback;
}

void playback_destroy(struct playback *playback) {
	if (playback) {
		give_mixer_back(playback);
		pw_stream_destroy(playback->stream);
		free(playback);
	}
}

void playback_set_active(struct playback *playback, bool active) {
	if (active != playback->active) {
		playback->active = active;
		playback->restarted = true;
		pw_stream_set_active(playback->stream, active);
	}
}

void playback_leave(struct playback *playback) {
	playback->leaving = true;
}

bool playback_is_streaming(const struct playback *playback) {
	return playback->active && playback->streaming && playback->wiring.count;
}

bool playback_is_lost(const struct playback *playback) {
	return playback->lost;
}

struct wiring playback_wiring(const struct playback *playback) {
	return playback->wiring;
}

uint32_t playback_node_id(const struct playback *playback) {
	return pw_stream_get_node_id(playback->stream);
}
