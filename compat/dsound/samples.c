#include "compat/dsound/samples.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compat/dsound/client.h"

#define BLOCK_FRAMES 256
#define WRITE_BLOCKS_MAX 16
#define LANES 8

static struct list backlog = {&backlog, &backlog};

static DWORD count_blocks(const struct samples *samples) {
	return (samples->frames + BLOCK_FRAMES - 1) / BLOCK_FRAMES;
}

static uint32_t mix(uint32_t sum, uint32_t word) {
	sum = (sum ^ word) * UINT32_C(2654435761);
	return sum ^ sum >> 15;
}

// The memory is padded to whole blocks. The lanes let the multiplications overlap.
static uint32_t checksum(const struct samples *samples, DWORD block) {
	size_t size = BLOCK_FRAMES * samples->format.frame_size;
	const uint32_t *words = (const uint32_t *)(samples->bytes + block * size);
	uint32_t lanes[LANES] = {0}, sum = 0;
	for (size_t i = 0; i < size / sizeof(*words); i += LANES) {
#pragma GCC unroll 8
		for (int lane = 0; lane < LANES; lane++) {
			lanes[lane] = mix(lanes[lane], words[i + lane]);
		}
	}
	for (int lane = 0; lane < LANES; lane++) {
		sum = mix(sum, lanes[lane]);
	}
	return sum;
}

struct samples *samples_create(const struct wave_format *format, DWORD size) {
	static unsigned serial;
	struct samples *samples = malloc(sizeof(*samples));
	if (!samples) {
		return NULL;
	}
	DWORD frames = (size + format->frame_size - 1) / format->frame_size;
	*samples = (struct samples){*format, .size = frames * format->frame_size, .frames = frames,
				    .users = 1};
	list_init(&samples->backlog);
	snprintf(samples->name, sizeof(samples->name), "buffer%u", ++serial);
	DWORD blocks = count_blocks(samples);
	size_t padded = (size_t)blocks * BLOCK_FRAMES * format->frame_size;
	samples->bytes = malloc(padded);
	samples->checksums = malloc(blocks * sizeof(*samples->checksums));
	if (!samples->bytes || !samples->checksums) {
		samples_release(samples);
		return NULL;
	}
	memset(samples->bytes, format->sample_size == 1 ? 0x80 : 0, padded);
	uint32_t silence = checksum(samples, 0);
	for (DWORD block = 0; block < blocks; block++) {
		samples->checksums[block] = silence;
	}
	return samples;
}

struct samples *samples_share(struct samples *samples) {
	samples->users++;
	return samples;
}

static bool postpone(struct samples *samples, DWORD block) {
	if (list_empty(&samples->backlog)) {
		list_append(&backlog, &samples->backlog);
		samples->next_block = block;
	}
	samples->next_block = min(samples->next_block, block);
	client_wake();
	return false;
}

static bool unload(struct samples *samples) {
	if (samples->is_created && ffsnd_sound_unload(client.ffsnd, samples->name) < 0) {
		return postpone(samples, 0);
	}
	list_remove(&samples->backlog);
	free(samples);
	return true;
}

void samples_release(struct samples *samples) {
	if (samples && !--samples->users) {
		free(samples->bytes);
		free(samples->checksums);
		unload(samples);
	}
}

static bool write_blocks(const struct samples *samples, DWORD block, DWORD count) {
	static float converted[WRITE_BLOCKS_MAX * BLOCK_FRAMES * FFSND_SPEAKERS];
	const struct wave_format *format = &samples->format;
	DWORD first = block * BLOCK_FRAMES;
	DWORD frames = min(count * BLOCK_FRAMES, samples->frames - first);
	const void *data = samples->bytes + first * format->frame_size;
	size_t size = frames * format->frame_size;
	if (format->is_converted) {
		wave_format_convert(format, converted, data, frames);
		data = converted;
		size = frames * format->channels * sizeof(*converted);
	}
	return ffsnd_sound_write(client.ffsnd, samples->name, first, data, size) >= 0;
}

// A checksum is taken before its block is copied, so a write in between is found the next time.
static bool send_blocks(struct samples *samples, DWORD block, DWORD end) {
	const struct wave_format *format = &samples->format;
	samples->is_created =
		samples->is_created ||
		ffsnd_sound_create(client.ffsnd, samples->name, format->format, format->rate,
				   format->channels, samples->frames) >= 0;
	if (!samples->is_created) {
		return postpone(samples, block);
	}
	while (block < end) {
		uint32_t sums[WRITE_BLOCKS_MAX];
		DWORD changed = 0;
		for (; changed < WRITE_BLOCKS_MAX && block + changed < end; changed++) {
			sums[changed] = checksum(samples, block + changed);
			if (sums[changed] == samples->checksums[block + changed]) {
				break;
			}
		}
		if (changed && !write_blocks(samples, block, changed)) {
			return postpone(samples, block);
		}
		memcpy(samples->checksums + block, sums, changed * sizeof(*sums));
		block += max(changed, 1);
	}
	return true;
}

static bool send_frames(struct samples *samples, DWORD first, DWORD end) {
	return send_blocks(samples, first / BLOCK_FRAMES, (end + BLOCK_FRAMES - 1) / BLOCK_FRAMES);
}

bool samples_send(struct samples *samples, DWORD first, DWORD count) {
	DWORD end = first + min(count, samples->frames);
	bool sent = send_frames(samples, first, min(end, samples->frames));
	if (end > samples->frames) {
		sent &= send_frames(samples, 0, end - samples->frames);
	}
	return sent;
}

bool samples_send_backlog(void) {
	list_for_each(link, &backlog) {
		struct samples *samples = CONTAINER_OF(link, struct samples, backlog);
		list_remove(link);
		if (samples->users
			    ? !send_blocks(samples, samples->next_block, count_blocks(samples))
			    : !unload(samples)) {
			return false;
		}
	}
	return true;
}
