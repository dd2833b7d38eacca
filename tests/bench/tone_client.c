// The least that a PipeWire client can do: plays a tone from a table, on a stream like ffsndd's
// into a 5.1 sink, until it is ended.
#include <err.h>
#include <math.h>
#include <pipewire/pipewire.h>
#include <spa/param/audio/format-utils.h>
#include <stdlib.h>

#define RATE 48000
#define QUANTUM 256
#define TONE_CYCLES 2 // in a quantum

static struct pw_stream *stream;
static float tone[QUANTUM];

static void on_process(void *context SPA_UNUSED) {
	struct pw_buffer *buffer = pw_stream_dequeue_buffer(stream);
	if (!buffer) {
		return;
	}
	for (uint32_t channel = 0; channel < buffer->buffer->n_datas; channel++) {
		struct spa_data *data = &buffer->buffer->datas[channel];
		*data->chunk = (struct spa_chunk){.size = SPA_MIN(sizeof(tone), data->maxsize),
						  .stride = sizeof(float)};
		memcpy(data->data, tone, data->chunk->size);
	}
	pw_stream_queue_buffer(stream, buffer);
}

int main(int argc, char **argv) {
	static const struct pw_stream_events events = {PW_VERSION_STREAM_EVENTS,
						       .process = on_process};
	for (unsigned i = 0; i < QUANTUM; i++) {
		tone[i] = (float)(0.25 * sin(2 * M_PI * TONE_CYCLES * i / QUANTUM));
	}
	// For real-time priority, as in daemon/output/pipewire.c.
	if (strverscmp(pw_get_library_version(), "1.3.81") < 0) {
		setenv("PIPEWIRE_CONFIG_NAME", "client-rt.conf", 1);
	}
	pw_init(&argc, &argv);
	struct pw_main_loop *loop = pw_main_loop_new(NULL);
	struct pw_properties *properties =
		pw_properties_new_string("media.type=Audio media.category=Playback");
	pw_properties_setf(properties, PW_KEY_NODE_LATENCY, "%d/%d", QUANTUM, RATE);
	stream = pw_stream_new_simple(pw_main_loop_get_loop(loop), "tone", properties, &events,
				      NULL);

	uint8_t storage[1024];
	struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(storage, sizeof(storage));
	struct spa_audio_info_raw format = {
		.format = SPA_AUDIO_FORMAT_F32P,
		.rate = RATE,
		.channels = 6,
		.position = {SPA_AUDIO_CHANNEL_FL, SPA_AUDIO_CHANNEL_FR, SPA_AUDIO_CHANNEL_FC,
			     SPA_AUDIO_CHANNEL_LFE, SPA_AUDIO_CHANNEL_RL, SPA_AUDIO_CHANNEL_RR},
	};
	const struct spa_pod *offer =
		spa_format_audio_raw_build(&builder, SPA_PARAM_EnumFormat, &format);
	if (!stream || pw_stream_connect(stream, PW_DIRECTION_OUTPUT, PW_ID_ANY,
					 PW_STREAM_FLAG_AUTOCONNECT | PW_STREAM_FLAG_MAP_BUFFERS |
						 PW_STREAM_FLAG_RT_PROCESS,
					 &offer, 1) < 0) {
		errx(EXIT_FAILURE, "cannot reach PipeWire");
	}
	return pw_main_loop_run(loop);
}
