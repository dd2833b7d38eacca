// How libffsnd keeps bulk data out of the way of commands. Private, as protocol/shared.h is.
//
// After a hello with `share`, a connection may send four more kinds of message. A position counts
// bytes through the ring, and what lies at one does not wrap.
#ifndef FFSND_UPLOAD_H
#define FFSND_UPLOAD_H

#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>

#include "protocol/wire.h"

enum upload_kind {
	// [3, position, size]: a whole call, in the ring.
	UPLOAD_CALL = MESSAGE_NOTIFICATION + 1,
	// [4, size]: the next call ends with UPLOAD_HOLE, and that many bytes of `data` follow in
	// pieces. It is accepted at once, and is pending as if its file were loading.
	UPLOAD_ANNOUNCEMENT,
	// [5, position, size] and [6, bytes]: the next piece of the oldest call that lacks any.
	UPLOAD_RING_PIECE,
	UPLOAD_PIECE,
};

// The key `data`, and no bytes in the longest form, whose last four bytes are the length.
#define UPLOAD_HOLE \
	"\xa4" \
	"data\xc6\0\0\0\0"
#define UPLOAD_HOLE_SIZE (sizeof(UPLOAD_HOLE) - 1)

// What a connection may have announced and not yet sent.
#define UPLOADS_MAX 4096
#define UPLOAD_BYTES_MAX ((size_t)1 << 30)

#define UPLOAD_RING_BYTES ((size_t)8 << 20)

// The library writes `bytes`, and the daemon copies them out before it looks at them.
struct upload_ring {
	alignas(64) _Atomic uint64_t
		released; // the position before which it is done; never read back
	alignas(64) uint8_t bytes[UPLOAD_RING_BYTES];
};

// The methods whose `data` only a worker reads.
static inline bool upload_may_follow(struct span method) {
	static const char *const names[] = {"sound.load", "music.play", "music.crossfade"};
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (span_spells(method, names[i], strlen(names[i]))) {
			return true;
		}
	}
	return false;
}

#endif
