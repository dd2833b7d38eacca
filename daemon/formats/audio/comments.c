#include "formats/audio/comments.h"

#include <stdlib.h>
#include <string.h>

#include "formats/audio/channels.h"

#define MASK_TAG "WAVEFORMATEXTENSIBLE_CHANNEL_MASK="
#define COMMENT_SIZE_MAX 255 // of one that is wanted; others hold whole pictures
#define COMMENTS_MAX 4096

static bool take_number(struct input *block, uint32_t *number) {
	uint8_t bytes[4];
	struct fault fault;
	bool is_whole = input_read(block, 0, bytes, sizeof(bytes), &fault) == sizeof(bytes);
	struct reader reader = reader_begin(bytes, is_whole ? sizeof(bytes) : 0, &fault);
	*number = reader_le32(&reader);
	*block = input_slice(block, sizeof(bytes), UINT64_MAX);
	return is_whole;
}

// A text that is too long comes out empty.
static bool take_text(struct input *block, char text[COMMENT_SIZE_MAX + 1]) {
	uint32_t size = 0;
	if (!take_number(block, &size) || size > block->size) {
		return false;
	}
	struct fault ignored;
	int64_t got = size <= COMMENT_SIZE_MAX ? input_read(block, 0, text, size, &ignored) : 0;
	text[got > 0 ? got : 0] = '\0';
	*block = input_slice(block, size, UINT64_MAX);
	return true;
}

static void apply(struct decoder *decoder, const char *comment) {
	struct audio_shape *shape = &decoder->shape;
	tags_read_comment(&decoder->tags, comment);
	if (strncasecmp(comment, MASK_TAG, strlen(MASK_TAG)) != 0) {
		loop_tags_add(&decoder->loop, comment, shape->rate);
	} else if (strcmp(decoder->format, "flac") == 0) { // the others' order is fixed
		uint32_t mask = (uint32_t)strtoul(comment + strlen(MASK_TAG), NULL, 16);
		shape->channels = channels_from_mask(shape->channels.count, mask);
	}
}

void comments_read(struct decoder *decoder, struct input block) {
	char text[COMMENT_SIZE_MAX + 1];
	uint32_t count = 0;
	bool is_whole = take_text(&block, text) && take_number(&block, &count); // after the vendor
	for (uint32_t i = 0; is_whole && i < count && i < COMMENTS_MAX; i++) {
		is_whole = take_text(&block, text);
		apply(decoder, is_whole ? text : "");
	}
	if (!is_whole) {
		warning_add(&decoder->warning, "its tags are damaged");
	}
}
