// A stereo PipeWire sink named "timing_sink" that prints what reaches it, with the time on
// CLOCK_MONOTONIC of the very frame: "click NS" when the left channel breaks its silence, "tone NS"
// when the right one does, and "gap NS" for each cycle in which that tone is broken. It prints
// "ready QUANTUM" when that changes. Given a number, it has a clock of its own, which is fast by
// that many parts per million, and prints "stall NS" when the machine wakes it late.
#include <err.h>
#include <math.h>
#include <pipewire/pipewire.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <spa/node/io.h>
#include <spa/param/audio/format-utils.h>
#include <stdio.h>
#include <time.h>

#define RATE 48000
#define OWN_QUANTUM 1024
#define OWN_PERIOD_NS (OWN_QUANTUM * SPA_NSEC_PER_SEC / RATE)
#define PRIORITY 80
#define TONE_HZ 440
#define CLICK_LEVEL 0.1F
#define GAP_LEVEL 1e-3F

struct sink {
	struct pw_stream *stream;
	unsigned quantum;
	bool loud;
	float last, before_last;
	double ppm;
	sem_t processed;
	_Atomic(struct spa_io_position *) position;
};

static void report(const char *what, const struct timespec *cycle, unsigned frame) {
	printf("%s %lld\n", what,
	       cycle->tv_sec * 1000000000LL + cycle->tv_nsec + frame * 1000000000LL / RATE);
}

static void listen_to(struct sink *sink, const float (*frames)[2], unsigned count) {
	struct timespec cycle;
	clock_gettime(CLOCK_MONOTONIC, &cycle);
	if (count != sink->quantum) {
		printf("ready %u\n", count);
	}
	sink->quantum = count;
	bool broken = false;
	for (unsigned i = 0; i < count; i++) {
		bool loud = frames[i][0] > CLICK_LEVEL;
		if (loud && !sink->loud) {
			report("click", &cycle, i);
		}
		sink->loud = loud;
		if (frames[i][1] != 0 && sink->last == 0 && sink->before_last == 0) {
			report("tone", &cycle, i);
		}
		// Two frames of a steady sine predict the next, so a wrong one marks a gap.
		float due = 2 * cosf(2 * M_PI * TONE_HZ / RATE) * sink->last - sink->before_last;
		broken |= fabsf(frames[i][1] - due) > GAP_LEVEL;
		sink->before_last = sink->last;
		sink->last = frames[i][1];
	}
	if (broken) {
		report("gap", &cycle, 0);
	}
}

// As a device's thread would be, where that is allowed.
static void become_realtime(void) {
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){.sched_priority = PRIORITY});
}

static void on_io(void *context, uint32_t id, void *area, uint32_t size SPA_UNUSED) {
	if (id == SPA_IO_Position) {
		((struct sink *)context)->position = area;
	}
}

static uint64_t now_ns(void) {
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return SPA_TIMESPEC_TO_NSEC(&now);
}

static struct timespec time_of(uint64_t ns) {
	return (struct timespec){(time_t)(ns / SPA_NSEC_PER_SEC), (long)(ns % SPA_NSEC_PER_SEC)};
}

// Waits for its end. After a stall of the machine, the next cycle is due at once, and would
// otherwise cut this one short.
static void run_cycle(struct sink *sink) {
	while (sem_trywait(&sink->processed) == 0) {
	}
	pw_stream_trigger_process(sink->stream);
	struct timespec limit = time_of(now_ns() + OWN_PERIOD_NS);
	sem_clockwait(&sink->processed, CLOCK_MONOTONIC, &limit);
}

static void *drive(void *context) {
	struct sink *sink = context;
	become_realtime();
	for (uint64_t start = now_ns(), frame = 0;; frame += OWN_QUANTUM) {
		uint64_t ns =
			start + (uint64_t)((double)frame * 1e9 / (RATE * (1 + sink->ppm * 1e-6)));
		struct timespec due = time_of(ns);
		uint64_t expected_ns = SPA_MAX(ns, now_ns());
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
		if (now_ns() > expected_ns + OWN_PERIOD_NS / 2) {
			report("stall", &due, 0);
		}
		struct spa_io_position *position = sink->position;
		if (position && pw_stream_is_driving(sink->stream)) {
			position->clock.nsec = ns;
			position->clock.position = frame;
			run_cycle(sink);
		}
	}
	return NULL;
}

static void on_process(void *context) {
	struct sink *sink = context;
	if (sink->quantum == 0) {
		become_realtime();
	}
	struct pw_buffer *buffer = pw_stream_dequeue_buffer(sink->stream);
	if (!buffer) {
		return;
	}
	const struct spa_data *data = buffer->buffer->datas;
	listen_to(sink, SPA_PTROFF(data->data, data->chunk->offset, const void),
		  data->chunk->size / sizeof(float[2]));
	pw_stream_queue_buffer(sink->stream, buffer);
	sem_post(&sink->processed);
}

int main(int argc, char **argv) {
	static const struct pw_stream_events events = {PW_VERSION_STREAM_EVENTS,
						       .io_changed = on_io, .process = on_process};
	setlinebuf(stdout);
	pw_init(&argc, &argv);
	struct pw_main_loop *loop = pw_main_loop_new(NULL);
	struct pw_properties *properties = pw_properties_new_string(
		"media.class=Audio/Sink node.name=timing_sink priority.session=9000 "
		"node.always-process=true audio.channels=2 audio.position=FL,FR");
	bool drives = argc > 1;
	if (drives) {
		pw_properties_set(properties, PW_KEY_PRIORITY_DRIVER, "30000");
		pw_properties_setf(properties, PW_KEY_NODE_FORCE_QUANTUM, "%d", OWN_QUANTUM);
	}
	struct sink sink = {.ppm = drives ? strtod(argv[1], NULL) : 0};
	sem_init(&sink.processed, 0, 0);
	sink.stream = pw_stream_new_simple(pw_main_loop_get_loop(loop), "timing_sink", properties,
					   &events, &sink);

	uint8_t storage[1024];
	struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(storage, sizeof(storage));
	struct spa_audio_info_raw format = {
		.format = SPA_AUDIO_FORMAT_F32,
		.rate = RATE,
		.channels = 2,
		.position = {SPA_AUDIO_CHANNEL_FL, SPA_AUDIO_CHANNEL_FR},
	};
	const struct spa_pod *offer =
		spa_format_audio_raw_build(&builder, SPA_PARAM_EnumFormat, &format);
	if (!sink.stream ||
	    pw_stream_connect(sink.stream, PW_DIRECTION_INPUT, PW_ID_ANY,
			      PW_STREAM_FLAG_MAP_BUFFERS | PW_STREAM_FLAG_RT_PROCESS |
				      (drives ? PW_STREAM_FLAG_DRIVER : 0),
			      &offer, 1) < 0) {
		errx(EXIT_FAILURE, "cannot reach PipeWire");
	}
	pthread_t thread;
	if (drives && pthread_create(&thread, NULL, drive, &sink) != 0) {
		errx(EXIT_FAILURE, "cannot start a thread");
	}
	return pw_main_loop_run(loop);
}
