// The sounds whose samples a client writes at will: a rewritable sound, of a fixed length, and a
// queue of buffers. Each change makes a new version of the sound's pages for the mixer, and what
// only the old version used is freed once the mixer has taken the new one.
#ifndef FFSND_STATE_WRITABLE_H
#define FFSND_STATE_WRITABLE_H

#include "mixer/playback/pages.h"
#include "server/state/call.h"
#include "server/state/sound.h"

// The mixer sees only a queue's frames, so a small buffer costs it no more than a large one.
struct queued_buffer {
	struct list link;
	uint64_t frames;
};

struct writable {
	struct pcm_layout layout;
	bool is_queue;
	struct pages pages; // the newest version
	size_t page_count;
	uint8_t **storage; // the allocation that holds the table
	size_t capacity;   // of that, in pages

	struct list buffers; // oldest first
	uint64_t buffer_count;
	struct list
		dropped; // changes that the mixer never took, so that it may still use their pages
};

// Each gives the client a sound under that name, in place of any other.
bool writable_create(struct call *call, const char *name, struct pcm_layout layout,
		     uint64_t frames);
bool writable_open_queue(struct call *call, const char *name, struct pcm_layout layout,
			 uint64_t first_frame);

bool writable_write(struct call *call, struct sound *sound, uint64_t first_frame, struct span data);
bool writable_append(struct call *call, struct sound *sound, struct span data);
bool writable_remove(struct call *call, struct sound *sound, uint64_t buffers);
// Copies frames of the newest version out.
void writable_read(const struct writable *writable, uint64_t frame, size_t count, uint8_t *bytes);

#endif
