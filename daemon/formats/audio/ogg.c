// Ogg files: finds the first stream of sound, measures it, and hands its packets to their codec.
//
// The length is the sum of the packets. The positions that pages carry only trim the two ends,
// because many files get them wrong. A long file whose positions agree with its packets at both
// ends is not read in between, and there a seek is a bisection by position.
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "formats/audio/formats.h"
#include "formats/audio/ogg_codec.h"

#define CAPTURE "OggS"
#define READ_SIZE 8192
#define PAGE_SIZE_MAX 65307
#define PACKET_SIZE_MAX (32 << 20) // tags may hold pictures
#define POSITION_MAX (INT64_C(1) << 56)
#define END_SIZE (UINT64_C(2) * PAGE_SIZE_MAX) // what is read at each end of a long file
#define WHOLE_SCAN_SECONDS 300                 // a small file may hold hours of silence
#define PROBES 8                               // places in between that are looked at
#define POINT_SPACING 16384                    // bytes

static const struct ogg_codec *const codecs[] = {&ogg_vorbis_codec, &ogg_opus_codec,
						 &ogg_flac_codec};

// After the packets that end on the page at `offset`, decoding goes on at `frame`.
struct seek_point {
	uint64_t offset, frame;
};

struct ogg {
	const struct ogg_codec *codec;
	void *state;
	ogg_sync_state sync;
	ogg_stream_state packets;
	ogg_page page;
	uint64_t page_offset, next_offset;
	bool has_skipped; // bytes that are no page came before this one

	uint64_t audio_offset; // of the page on which the headers end
	int64_t origin;        // the position of frame 0
	bool is_sampled;       // the middle has not been read, and has few points
	struct seek_point *points;
	size_t point_count;
};

// What the pages read so far add up to. A page's `drift` is its position less the frames up to it.
struct tally {
	uint64_t frames;
	bool has_origin, has_audio, has_ended;
	bool is_unsure;               // skipping the middle went wrong
	int64_t drift, earlier_drift; // of the last page with a position, and the one before
	uint64_t trim_max;            // of the last page
	struct warning warning;
};

static void go_to(struct decoder *decoder, uint64_t offset) {
	struct ogg *ogg = decoder->state;
	decoder->stream.position = ogg->next_offset = offset;
	ogg_sync_reset(&ogg->sync);
	ogg_stream_reset(&ogg->packets);
}

// The next page of any stream that has the right checksum and begins before `end`.
static bool next_page(struct decoder *decoder, uint64_t end) {
	struct ogg *ogg = decoder->state;
	ogg->has_skipped = false;
	while (ogg->next_offset < end) {
		long size = ogg_sync_pageseek(&ogg->sync, &ogg->page);
		ogg->page_offset = ogg->next_offset;
		ogg->next_offset += (uint64_t)labs(size);
		if (size > 0) {
			return true;
		}
		ogg->has_skipped |= size < 0;
		char *room = size == 0 ? ogg_sync_buffer(&ogg->sync, READ_SIZE) : NULL;
		size_t got = room ? input_stream_read(&decoder->stream, room, READ_SIZE) : 0;
		ogg_sync_wrote(&ogg->sync, (long)got);
		if (size == 0 && got == 0) {
			// What claims to run past the end may be junk, with whole pages inside it.
			uint64_t file_size = decoder->stream.input.size;
			ogg->next_offset = decoder->stream.position =
				input_stream_find(&decoder->stream, ogg->next_offset + 1, file_size,
						  CAPTURE, strlen(CAPTURE));
			ogg_sync_reset(&ogg->sync);
			ogg->has_skipped = true;
			end = MIN(end, file_size);
		}
	}
	return false;
}

static bool is_ours(const struct ogg *ogg) {
	return ogg_page_serialno(&ogg->page) == ogg->packets.serialno;
}

static void take_page(struct ogg *ogg) {
	if (ogg->packets.body_fill - ogg->packets.body_returned > PACKET_SIZE_MAX) {
		ogg_stream_reset(&ogg->packets);
	}
	ogg_stream_pagein(&ogg->packets, &ogg->page); // which refuses another stream's
}

static bool next_packet(struct decoder *decoder, ogg_packet *packet) {
	struct ogg *ogg = decoder->state;
	for (int result; (result = ogg_stream_packetout(&ogg->packets, packet)) != 1;) {
		if (result < 0) {
			warning_add(&decoder->warning, "some of its pages are missing");
		} else if (next_page(decoder, UINT64_MAX)) {
			take_page(ogg);
		} else {
			return false;
		}
	}
	return true;
}

static const struct ogg_codec *codec_of(const ogg_page *page) {
	for (size_t i = 0; i < COUNT_OF(codecs); i++) {
		size_t size = strlen(codecs[i]->signature);
		if ((size_t)page->body_len >= size &&
		    memcmp(page->body, codecs[i]->signature, size) == 0) {
			return codecs[i];
		}
	}
	return NULL;
}

// The page's position, or 0 if it has none that could be true.
static int64_t position_of(const ogg_page *page) {
	int64_t position = ogg_page_granulepos(page);
	return position > 0 && position < POSITION_MAX && ogg_page_packets(page) > 0 ? position : 0;
}

// A whole packet on a page readies the codec for the next.
static bool has_whole_packet(const ogg_page *page) {
	return ogg_page_packets(page) > ogg_page_continued(page);
}

// Finds a seek point between `offset` and `end`, by its page's own position.
static bool find_point(struct decoder *decoder, uint64_t offset, uint64_t end,
		       struct seek_point *point) {
	struct ogg *ogg = decoder->state;
	go_to(decoder, offset);
	while (next_page(decoder, end)) {
		int64_t position = position_of(&ogg->page);
		if (is_ours(ogg) && position > MAX(ogg->origin, 0) &&
		    has_whole_packet(&ogg->page) && !ogg_page_eos(&ogg->page)) {
			*point = (struct seek_point){ogg->page_offset,
						     (uint64_t)(position - ogg->origin)};
			return true;
		}
	}
	return false;
}

static void restart_at(struct decoder *decoder, uint64_t offset) {
	struct ogg *ogg = decoder->state;
	go_to(decoder, offset);
	if (ogg->codec->restart) {
		ogg->codec->restart(ogg->state);
	}
}

// Goes to a point, and gives the last packet of its page, with which to ready the codec.
static bool resume_at(struct decoder *decoder, struct seek_point point, ogg_packet *last) {
	struct ogg *ogg = decoder->state;
	restart_at(decoder, point.offset);
	bool found = false;
	if (next_page(decoder, UINT64_MAX)) {
		take_page(ogg);
	}
	while (ogg_stream_packetout(&ogg->packets, last) == 1) {
		found = true;
	}
	return found;
}

static bool ogg_decode(struct decoder *decoder, struct audio_block *block) {
	struct ogg *ogg = decoder->state;
	ogg_packet packet;
	if (!next_packet(decoder, &packet)) {
		return false;
	}
	ogg->codec->decode(ogg->state, &packet, block);
	if (block->frames && !block->samples) {
		warning_add(&decoder->warning, "damaged audio plays as silence");
	}
	return true;
}

static uint64_t ogg_seek(struct decoder *decoder, uint64_t frame) {
	struct ogg *ogg = decoder->state;
	struct seek_point point = {ogg->audio_offset, 0}, found;
	size_t next = 0;
	for (; next < ogg->point_count && ogg->points[next].frame <= frame; next++) {
		point = ogg->points[next];
	}
	uint64_t end = ogg->is_sampled && next < ogg->point_count ? ogg->points[next].offset : 0;
	while (end > point.offset + UINT64_C(2) * POINT_SPACING) {
		uint64_t middle = point.offset + (end - point.offset) / 2;
		if (find_point(decoder, middle, end, &found) && found.frame <= frame) {
			point = found;
		} else {
			end = middle;
		}
	}
	ogg_packet last;
	if (point.frame == 0) {
		restart_at(decoder, ogg->audio_offset);
	} else if (resume_at(decoder, point, &last)) {
		ogg->codec->decode(ogg->state, &last, &(struct audio_block){0});
	}
	return point.frame;
}

static void ogg_close(struct decoder *decoder) {
	struct ogg *ogg = decoder->state;
	if (ogg->state) {
		ogg->codec->close(ogg->state);
	}
	free(ogg->state);
	free(ogg->points);
	ogg_stream_clear(&ogg->packets);
	ogg_sync_clear(&ogg->sync);
}

// A point that finds no memory only makes a seek slower.
static void add_point(struct ogg *ogg, struct seek_point point) {
	enum {
		GROWTH = 256
	};
	size_t count = ogg->point_count;
	if (count > 0 && point.offset < ogg->points[count - 1].offset + POINT_SPACING) {
		return;
	}
	struct seek_point *points =
		count % GROWTH ? ogg->points
			       : reallocarray(ogg->points, count + GROWTH, sizeof(point));
	if (points) {
		ogg->points = points;
		ogg->points[ogg->point_count++] = point;
	}
}

static void tally_position(struct ogg *ogg, struct tally *tally) {
	int64_t position = position_of(&ogg->page);
	if (!position) {
		return;
	}
	tally->earlier_drift = tally->drift;
	tally->drift = position - (int64_t)tally->frames;
	if (!tally->has_origin && !ogg_page_eos(&ogg->page)) {
		tally->has_origin = true;
		ogg->origin = tally->earlier_drift = tally->drift;
	}
}

static void tally_page(struct ogg *ogg, struct tally *tally) {
	take_page(ogg);
	ogg_packet packet;
	int frames = -1;
	uint64_t before = tally->frames;
	for (int result; (result = ogg_stream_packetout(&ogg->packets, &packet)) != 0;) {
		if (result < 0) {
			warning_add(&tally->warning, "some of its pages are missing");
			continue;
		}
		frames = ogg->codec->count(ogg->state, &packet);
		tally->has_audio |= frames >= 0;
		tally->frames += (uint64_t)MAX(frames, 0);
	}
	if (tally->has_audio && ogg->page_offset == ogg->audio_offset) {
		warning_add(&tally->warning, "audio shares a page with the headers");
	}
	if (frames > 0 && has_whole_packet(&ogg->page)) {
		add_point(ogg, (struct seek_point){ogg->page_offset, tally->frames});
	}
	tally->has_ended = ogg_page_eos(&ogg->page);
	if (tally->frames > before) {
		tally->trim_max = tally->frames - before;
		tally_position(ogg, tally);
	}
}

// Reads all pages, or those at the start of a long file. True if it met the next link of a chain,
// which is then the present page.
static bool tally_pages(struct decoder *decoder, struct tally *tally, bool only_start) {
	struct ogg *ogg = decoder->state;
	bool is_large = decoder->stream.input.size - ogg->audio_offset > WHOLE_SCAN_MAX;
	uint64_t end = only_start && is_large ? ogg->audio_offset + END_SIZE : UINT64_MAX;
	uint64_t frames =
		only_start ? (uint64_t)WHOLE_SCAN_SECONDS * decoder->shape.rate : UINT64_MAX;
	while (tally->frames <= frames && next_page(decoder, end)) {
		if (ogg->has_skipped) {
			warning_add(&tally->warning, "has damaged pages, or junk between them");
		}
		if (ogg_page_bos(&ogg->page) && ogg->page_offset > ogg->audio_offset &&
		    (tally->has_ended || (tally->has_audio && codec_of(&ogg->page)))) {
			return true;
		}
		if (is_ours(ogg)) {
			tally_page(ogg, tally);
		} else {
			warning_add(&tally->warning, "has other streams beside the sound");
		}
	}
	return false;
}

// Jumps to near the end, by way of pages whose positions must keep rising. False if they do not.
static bool skip_middle(struct decoder *decoder, struct tally *tally) {
	struct ogg *ogg = decoder->state;
	uint64_t start = ogg->next_offset, end = decoder->stream.input.size - END_SIZE;
	struct seek_point point = {start, tally->frames};
	for (uint64_t i = 1; i <= PROBES; i++) {
		uint64_t offset = start + (end - start) * i / PROBES, earlier = point.frame;
		if (!find_point(decoder, offset, offset + 2 * END_SIZE, &point) ||
		    point.frame <= earlier) {
			return false;
		}
		add_point(ogg, point);
	}
	ogg_packet last;
	tally->frames = point.frame;
	return resume_at(decoder, point, &last) && ogg->codec->count(ogg->state, &last) >= 0;
}

// What the last page's position takes off the end.
static uint64_t end_trim(const struct tally *tally) {
	int64_t trim = tally->earlier_drift - tally->drift;
	return trim > 0 && (uint64_t)trim <= tally->trim_max ? (uint64_t)trim : 0;
}

static bool positions_agree(const struct ogg *ogg, const struct tally *tally) {
	return tally->drift + (int64_t)end_trim(tally) == ogg->origin;
}

// True if another link follows, as for tally_pages().
static bool tally_link(struct decoder *decoder, struct tally *tally, bool may_sample) {
	struct ogg *ogg = decoder->state;
	*tally = (struct tally){0};
	ogg->point_count = 0;
	ogg->origin = 0;
	ogg->is_sampled = false;
	restart_at(decoder, ogg->audio_offset);
	if (may_sample && tally_pages(decoder, tally, true)) {
		return true;
	}
	ogg->is_sampled = may_sample && tally->has_origin &&
			  ogg->next_offset + 2 * END_SIZE < decoder->stream.input.size;
	if (ogg->is_sampled) {
		ogg->is_sampled = skip_middle(decoder, tally) &&
				  !tally_pages(decoder, tally, false) &&
				  positions_agree(ogg, tally);
		tally->is_unsure = !ogg->is_sampled;
		return false;
	}
	return tally_pages(decoder, tally, false);
}

static void measure(struct decoder *decoder) {
	struct ogg *ogg = decoder->state;
	struct input_stream *stream = &decoder->stream;
	struct tally tally;
	bool is_chained = tally_link(decoder, &tally, true);
	if (tally.is_unsure) {
		is_chained = tally_link(decoder, &tally, false);
	}
	if (is_chained) {
		decoder->rest = input_slice(&stream->input, ogg->page_offset, UINT64_MAX);
		input_stream_narrow(stream, 0, ogg->page_offset);
	}
	if (warning_text(&tally.warning)) {
		warning_add(&decoder->warning, "%s", tally.warning.text);
	} else if (!positions_agree(ogg, &tally)) {
		warning_add(&decoder->warning,
			    "the positions of its pages disagree with their audio");
	}
	if (!tally.has_ended) {
		warning_add(&decoder->warning, "cut short: no page ends its stream");
	}
	if (ogg->codec->trims_start && ogg->origin < 0) {
		decoder->delay = (uint64_t)-ogg->origin;
	}
	uint64_t end = tally.frames - end_trim(&tally);
	decoder->shape.frames = end - MIN(end, decoder->delay);
	restart_at(decoder, ogg->audio_offset);
}

// Stops on the first page of the first stream of sound.
static bool find_stream(struct decoder *decoder, struct fault *fault) {
	struct ogg *ogg = decoder->state;
	bool has_other = false;
	while (!ogg->codec && next_page(decoder, WHOLE_SCAN_MAX)) {
		if (ogg->has_skipped) {
			warning_add(&decoder->warning, "junk comes before its first page");
		}
		ogg->codec = codec_of(&ogg->page);
		has_other |= !ogg->codec && ogg_page_bos(&ogg->page);
	}
	if (!ogg->codec) {
		return has_other
			       ? fault_set(fault, FAULT_UNSUPPORTED,
					   "this Ogg has no stream of Vorbis, Opus or FLAC")
			       : fault_set(
					 fault, FAULT_CORRUPT,
					 "its Vorbis, Opus or FLAC header is damaged or cut short");
	}
	if (has_other) {
		warning_add(&decoder->warning, "has other streams beside the sound");
	}
	decoder->format = ogg->codec->format;
	ogg->state = calloc(1, ogg->codec->state_size);
	return (ogg->state && ogg_stream_init(&ogg->packets, ogg_page_serialno(&ogg->page)) == 0) ||
	       fault_no_memory(fault);
}

static bool ogg_open(struct decoder *decoder, struct fault *fault) {
	static const struct codec codec = {ogg_decode, ogg_seek, ogg_close};
	struct ogg *ogg = codec_attach(decoder, &codec, sizeof(*ogg), fault);
	if (!ogg || !find_stream(decoder, fault)) {
		return false;
	}
	take_page(ogg);
	fault->code = FAULT_NONE;
	enum ogg_header_result result = OGG_HEADER_MORE;
	for (ogg_packet packet; result == OGG_HEADER_MORE && next_packet(decoder, &packet);) {
		result = ogg->codec->read_header(ogg->state, decoder, &packet, fault);
	}
	if (result != OGG_HEADER_LAST) {
		return fault->code ? false
				   : fault_set(fault, FAULT_CORRUPT,
					       "its %s header is damaged or cut short",
					       ogg->codec->title);
	}
	ogg->audio_offset = ogg->page_offset;
	measure(decoder);
	return true;
}

// The first page of a stream, after junk.
static bool ogg_search(struct input_stream *stream) {
	static const char first_page[] = CAPTURE "\0\2";
	return input_stream_find(stream, 0, PAGE_SIZE_MAX, first_page, sizeof(first_page) - 1) <
	       PAGE_SIZE_MAX;
}

const struct audio_format ogg_format = {"ogg", {CAPTURE}, ogg_open, ogg_search};
