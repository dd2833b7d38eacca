// A game that a test controls: see game.py. It sleeps on libffsnd's descriptor, passes every event
// on as a notification, and runs the step that each request names.
#include <err.h>
#include <ffsnd.h>
#include <math.h>
#include <msgpack.h>
#include <msgpack/fbuffer.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static struct ffsnd *audio;
static msgpack_packer packer;
static int64_t voices[8];      // for steps to keep ids in
static void (*reaction)(void); // called from the event handler when a voice ends

static double now_ms(void) {
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void pack_text(const char *text) {
	msgpack_pack_str_with_body(&packer, text, strlen(text));
}

static void pack_number(double number) {
	msgpack_pack_double(&packer, number);
}

static void pack_value(struct ffsnd_value value) {
	fwrite(value.size ? value.data : "\xc0", value.size ? value.size : 1, 1, stdout);
}

// clang-format off
#define PACK(x) _Generic((x), struct ffsnd_value: pack_value, char *: pack_text, \
			 const char *: pack_text, default: pack_number)(x)
// clang-format on

static void begin_event(const char *name, size_t fields) {
	msgpack_pack_array(&packer, 3);
	msgpack_pack_int(&packer, 2);
	pack_text(name);
	msgpack_pack_array(&packer, 1);
	msgpack_pack_map(&packer, fields);
}

// Hands a value back to the test.
#define SAY(x) (begin_event("said", 1), pack_text("value"), PACK(x))
// A call that must succeed.
#define OK(call) check(call, #call)
#define VOICE(...) WITH(voice_options, __VA_ARGS__)
#define MUSIC(...) WITH(music_options, __VA_ARGS__)
#define WITH(type, ...) (&(struct ffsnd_##type){.size = sizeof(struct ffsnd_##type), __VA_ARGS__})
#define LOOPING .loop = ffsnd_bool(true)
#define FIELD(member) (pack_text(#member), PACK(event->member))

static int64_t check(int64_t result, const char *call) {
	if (result < 0) {
		errx(1, "%s: %s", call, ffsnd_error_message(audio));
	}
	return result;
}

static void on_event(void *user, const struct ffsnd_event *event) {
	(void)user;
	begin_event(event->name, 14);
	FIELD(type), FIELD(fields), FIELD(frame), FIELD(client), FIELD(voice), FIELD(reason);
	FIELD(channel), FIELD(position_ms), FIELD(bar), FIELD(beat), FIELD(value), FIELD(text);
	FIELD(method), FIELD(error);
	if (reaction && event->type == FFSND_EVENT_VOICE_ENDED) {
		reaction();
	}
}

void step(const char *name);

static bool answer_request(void) {
	char bytes[256], name[64];
	ssize_t size = read(STDIN_FILENO, bytes, sizeof(bytes));
	if (size <= 0) {
		return false;
	}
	struct ffsnd_value request = {bytes, size};
	ffsnd_value_text(ffsnd_value_item(request, 2), name, sizeof(name));
	step(name);
	ffsnd_update(audio);
	msgpack_pack_array(&packer, 4);
	msgpack_pack_int(&packer, 1);
	pack_value(ffsnd_value_item(request, 1));
	msgpack_pack_nil(&packer);
	msgpack_pack_map(&packer, 0);
	return true;
}

int main(void) {
	msgpack_packer_init(&packer, stdout, msgpack_fbuffer_write);
	audio = ffsnd_connect("game", WITH(connect_options, .on_event = on_event));
	// Asked for once, since it must stay the same.
	struct pollfd waits[] = {{STDIN_FILENO, POLLIN}, {ffsnd_fd(audio), POLLIN}};
	while (poll(waits, 2, -1) > 0 && (!waits[0].revents || answer_request())) {
		ffsnd_update(audio);
		fflush(stdout);
	}
	ffsnd_disconnect(audio);
	return 0;
}
