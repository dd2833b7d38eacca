// A client that has shared memory, and does what it likes with it and with its socket. Another
// client's voice must play on.
//
// The input is a run of steps, each a byte of `enum step`, a length in two bytes and that much
// data.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "fuzz.h"
#include "protocol/upload.h"
#include "server/state/command.h"
#include "serving.h"

#define STEPS_MAX 32
#define STEP_HEAD 3

enum step {
	STEP_SEND,
	STEP_FILL,     // the ring's bytes, from the top
	STEP_SCRIBBLE, // both memories, from their very start
	STEP_SHRINK,
	STEP_KINDS,
};

static void say(int peer, const char *bytes, size_t size) {
	require(write(peer, bytes, size) == (ssize_t)size);
}

static struct client *start_bystander(struct engine *engine) {
	static const char calls[] =
		"\x93\x02\xa5hello\x91\x82\xa4name\xa1"
		"b\xa7private\xc3"
		"\x93\x02\xacsound.create\x91\x84\xa5sound\xa1s\xa6"
		"format\xa2u8\xa4rate\xcd\x1f\x40\xa6"
		"frames\x40"
		"\x93\x02\xaavoice.play\x91\x83\xa5sound\xa1s\xa5voice\x01\xa4loop\xc3";
	int peer = serving_connect();
	say(peer, calls, sizeof(calls) - 1);
	serving_run(engine, peer, 8);
	return client_find_name(engine, "b");
}

// Gives the status table's descriptor and the ring's.
static void greet(struct engine *engine, int peer, int memories[2]) {
	static const char hello[] = "\x94\x00\x01\xa5hello\x91\x81\xa5share\x01";
	say(peer, hello, sizeof(hello) - 1);
	char answer[1024];
	alignas(struct cmsghdr) char control[CMSG_SPACE(2 * sizeof(int))];
	struct msghdr message = {.msg_iov = &(struct iovec){answer, sizeof(answer)},
				 .msg_iovlen = 1,
				 .msg_control = control,
				 .msg_controllen = sizeof(control)};
	while (recvmsg(peer, &message, 0) < 0) {
		uv_run(engine->loop, UV_RUN_NOWAIT);
	}
	require(message.msg_controllen == sizeof(control));
	memcpy(memories, CMSG_DATA((struct cmsghdr *)(void *)control), 2 * sizeof(int));
}

static void take_step(enum step step, struct span data, int peer, const int memories[2]) {
	int table = memories[0], ring = memories[1],
	    hole = FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE;
	if (step == STEP_SEND) {
		send(peer, data.bytes, data.size, 0);
	} else if (step == STEP_FILL) {
		require(pwrite(ring, data.bytes, data.size, offsetof(struct upload_ring, bytes)) >=
			0);
	} else if (step == STEP_SCRIBBLE) {
		require(pwrite(ring, data.bytes, data.size, 0) >= 0 &&
			pwrite(table, data.bytes, data.size, 0) <= 0);
	} else {
		require(ftruncate(ring, (off_t)data.size) < 0 &&
			ftruncate(table, (off_t)data.size) < 0 &&
			fallocate(table, hole, 0, 1 << 20) < 0);
		fallocate(ring, hole, 0, sizeof(struct upload_ring));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
	static struct engine *engine;
	static struct client *bystander;
	if (!engine) {
		engine = serving_start(false);
		bystander = start_bystander(engine);
	}
	int peer = serving_connect(), memories[2];
	greet(engine, peer, memories);
	for (int i = 0; i < STEPS_MAX && size >= STEP_HEAD; i++) {
		size_t length = MIN((size_t)(data[1] << 8 | data[2]), size - STEP_HEAD);
		take_step(data[0] % STEP_KINDS, (struct span){data + STEP_HEAD, length}, peer,
			  memories);
		serving_run(engine, peer, 2);
		data += STEP_HEAD + length;
		size -= STEP_HEAD + length;
	}
	close(memories[0]);
	close(memories[1]);
	close(peer);
	serving_run(engine, -1, 4);
	require(bystander && client_find_voice(bystander, 1));
	return 0;
}
