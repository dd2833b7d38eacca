// What a file says about itself: its title, artist, album and copyright.
#ifndef FFSND_TAGS_H
#define FFSND_TAGS_H

#include "formats/input.h"
#include "formats/reader.h"

enum tag {
	TAG_TITLE,
	TAG_ARTIST,
	TAG_ALBUM,
	TAG_COPYRIGHT,
	TAG_COUNT,
};

// Starts zeroed. Of two values for a tag the first is kept, and a long one is cut.
struct tags {
	char text[TAG_COUNT][256];
};

const char *tag_name(enum tag tag);

// Each passes over what is damaged, or is none of these tags.
// One Vorbis comment, NAME=VALUE.
void tags_read_comment(struct tags *tags, const char *comment);
// The body of a WAV file's INFO list.
void tags_read_info(struct tags *tags, struct reader list);
// An ID3v2 tag at the start of `file`, and an ID3v1 tag at its end.
void tags_read_id3(struct tags *tags, const struct input *file);

#endif
