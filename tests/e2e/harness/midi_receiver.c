// A PipeWire node that prints what it receives: midi_receiver NAME FORMAT.
//
// A line is "FRAME midi HEX" or "FRAME ump HEX" for a message on the port `in`, or "FRAME sound"
// where the port `audio` stops being silent. Frames count the cycles that it has been run for.
#include <inttypes.h>
#include <math.h>
#include <pipewire/pipewire.h>
#include <sched.h>
#include <spa/control/control.h>
#include <spa/pod/iter.h>
#include <stdio.h>

static void *midi_port, *audio_port;
static uint64_t frame;

static void print_messages(const struct spa_data *data) {
	struct spa_pod *pod = spa_pod_from_data(data->data, data->maxsize, data->chunk->offset,
						data->chunk->size);
	if (!pod || !spa_pod_is_sequence(pod)) {
		return;
	}
	struct spa_pod_control *control;
	SPA_POD_SEQUENCE_FOREACH((struct spa_pod_sequence *)pod, control) {
		const uint8_t *bytes = SPA_POD_BODY(&control->value);
		printf("%" PRIu64 " %s ", frame + control->offset,
		       control->type == SPA_CONTROL_Midi ? "midi" : "ump");
		for (uint32_t i = 0; i < control->value.size; i++) {
			printf("%02x", bytes[i]);
		}
		putchar('\n');
	}
}

static void on_process(void *data SPA_UNUSED, struct spa_io_position *position) {
	static bool sounded;
	struct pw_buffer *buffer = pw_filter_dequeue_buffer(midi_port);
	if (buffer) {
		print_messages(&buffer->buffer->datas[0]);
		pw_filter_queue_buffer(midi_port, buffer);
	}
	const float *samples = pw_filter_get_dsp_buffer(audio_port, position->clock.duration);
	for (uint64_t i = 0; samples && i < position->clock.duration; i++) {
		bool sounds = fabsf(samples[i]) > 0.1F;
		if (sounds && !sounded) {
			printf("%" PRIu64 " sound\n", frame + i);
		}
		sounded = sounds;
	}
	frame += position->clock.duration;
	fflush(stdout);
}

static void *add_port(struct pw_filter *filter, const char *name, const char *format) {
	return pw_filter_add_port(
		filter, PW_DIRECTION_INPUT, PW_FILTER_PORT_FLAG_MAP_BUFFERS, 0,
		pw_properties_new(PW_KEY_FORMAT_DSP, format, PW_KEY_PORT_NAME, name, NULL), NULL,
		0);
}

int main(int count, char **words) {
	static const struct pw_filter_events events = {PW_VERSION_FILTER_EVENTS,
						       .process = on_process};
	if (count != 3) {
		return 2;
	}
	// Where that is allowed; the data thread inherits it. A node that is late to take up its
	// link, or to run a cycle, loses its messages.
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){.sched_priority = 80});
	pw_init(NULL, NULL);
	struct pw_main_loop *loop = pw_main_loop_new(NULL);
	struct pw_filter *filter = pw_filter_new_simple(
		pw_main_loop_get_loop(loop), words[1],
		pw_properties_new(PW_KEY_NODE_NAME, words[1], NULL), &events, NULL);
	midi_port = add_port(filter, "in", words[2]);
	audio_port = add_port(filter, "audio", "32 bit float mono audio");
	if (pw_filter_connect(filter, PW_FILTER_FLAG_RT_PROCESS, NULL, 0) < 0) {
		return 1;
	}
	return pw_main_loop_run(loop);
}
