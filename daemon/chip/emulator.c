#include "chip/emulator.h"

#include <ctype.h>
#include <gme/gme.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#define ZLIB_CONST
#include <zlib.h>

#define RATE 48000
#define SPC_RATE 32000 // the chip's own; at any other, libgme aborts in a seek
#define SPC_LENGTH_OFFSET 0xa9
#define SPC_LENGTH_DIGITS 3
#define SPC_FADE_DIGITS 5
#define FIRST_FRAMES 64
#define VGM_LEAD_FRAMES (RATE / 50) // are emulated before a seek's target, to pass the attacks
#define SIGNATURE_SIZE 4
#define GZIP_ONLY (16 + MAX_WBITS)

static bool unpack(const uint8_t **bytes, size_t *size, struct fault *fault) {
	static uint8_t unpacked[CHIP_FILE_MAX + 1];
	z_stream stream = {.next_in = *bytes,
			   .avail_in = (uInt)*size,
			   .next_out = unpacked,
			   .avail_out = sizeof(unpacked)};
	if (inflateInit2(&stream, GZIP_ONLY) != Z_OK) {
		return fault_no_memory(fault);
	}
	int result = inflate(&stream, Z_FINISH);
	*bytes = unpacked;
	*size = stream.total_out;
	inflateEnd(&stream);
	if (*size > CHIP_FILE_MAX) {
		return fault_set(fault, FAULT_LIMIT, "unpacks to more than %d MiB",
				 CHIP_FILE_MAX >> 20);
	}
	return result == Z_STREAM_END ||
	       fault_set(fault, FAULT_CORRUPT, "a gzip file that is damaged or cut short");
}

static uint32_t frames_in(const struct chip_file *file, double seconds) {
	return (uint32_t)fmin(fmax(round(seconds * file->rate), 0), UINT32_MAX);
}

static unsigned read_digits(const uint8_t *digits, unsigned count) {
	unsigned number = 0;
	for (unsigned i = 0; i < count && isdigit(digits[i]); i++) {
		number = 10 * number + digits[i] - '0';
	}
	return number;
}

// The tag is in digits or in binary, and does not say which. libgme does not tell the fade, and
// may take a length of one digit for binary.
static void read_spc_times(struct chip_file *file, const uint8_t *bytes) {
	const uint8_t *length = bytes + SPC_LENGTH_OFFSET, *fade = length + SPC_LENGTH_DIGITS;
	bool is_text = true;
	for (const uint8_t *at = length; at < fade + SPC_FADE_DIGITS - 1; at++) {
		is_text &= !*at || isdigit(*at);
	}
	unsigned ms = is_text ? read_digits(fade, SPC_FADE_DIGITS) : fade[0] + 256U * fade[1];
	file->fade = frames_in(file, fmin(ms / 1e3, CHIP_FADE_SECONDS_MAX));
	if (is_text) {
		file->songs[0].length = frames_in(file, read_digits(length, SPC_LENGTH_DIGITS));
	}
}

static void read_tags(struct chip_file *file, const gme_info_t *info) {
	const char *title = file->song_count == 1 && *info->song ? info->song : info->game;
	const char *tags[] = {title, info->author, info->game, info->copyright};
	for (size_t i = 0; i < COUNT_OF(tags); i++) {
		snprintf(file->tags[i], sizeof(file->tags[i]), "%s", tags[i]);
	}
}

static void read_songs(struct chip_file *file, const Music_Emu *gme) {
	file->song_count = (uint32_t)MIN(gme_track_count(gme), CHIP_SONGS_MAX);
	for (unsigned i = 0; i < file->song_count; i++) {
		gme_info_t *info;
		if (gme_track_info(gme, &info, (int)i)) {
			continue;
		}
		struct chip_song *song = &file->songs[i];
		song->has_loop = info->loop_length > 0;
		song->loop_start = frames_in(file, info->intro_length / 1e3);
		song->length = song->has_loop
				       ? song->loop_start + frames_in(file, info->loop_length / 1e3)
				       : frames_in(file, info->length / 1e3);
		if (i == 0) {
			read_tags(file, info);
		}
		gme_free_info(info);
	}
}

static bool open_vgm(struct emulator *emulator, const uint8_t *bytes, size_t size) {
	struct chip_file *file = &emulator->file;
	struct vgm *vgm = &emulator->vgm;
	if (!vgm_parse(vgm, bytes, size, &file->fault)) {
		return false;
	}
	Music_Emu *tags;
	if (!gme_open_data(bytes, (long)size, &tags, gme_info_only)) {
		read_songs(file, tags);
		gme_delete(tags);
	}
	file->song_count = 1;
	file->songs[0] = (struct chip_song){
		.length = frames_in(file, (double)vgm->length / VGM_RATE),
		.loop_start = frames_in(file, (double)vgm->loop_time / VGM_RATE),
		.has_loop = vgm->loop != 0,
	};
	snprintf(file->warning, sizeof(file->warning), "%s", vgm->warning ? vgm->warning : "");
	return true;
}

bool emulator_open(struct emulator *emulator, const uint8_t *bytes, size_t size) {
	struct chip_file *file = &emulator->file;
	if (size && bytes[0] == 0x1f && !unpack(&bytes, &size, &file->fault)) {
		return false;
	}
	const char *name = size < SIGNATURE_SIZE ? "" : gme_identify_header(bytes);
	gme_type_t type = gme_identify_extension(name);
	if (!type || type == gme_vgz_type) {
		return fault_set(&file->fault, FAULT_UNSUPPORTED,
				 "a gzip file that holds no chip music; unpack it");
	}
	for (size_t i = 0; name[i] && i < sizeof(file->format) - 1; i++) {
		file->format[i] = (char)tolower(name[i]);
	}
	file->size = (uint32_t)size;
	file->rate = type == gme_spc_type ? SPC_RATE : RATE;
	file->is_log = type == gme_vgm_type || type == gme_gym_type;
	if (type == gme_vgm_type) {
		return open_vgm(emulator, bytes, size);
	}
	gme_err_t error = gme_open_data(bytes, (long)size, &emulator->gme, (int)file->rate);
	if (error || gme_track_count(emulator->gme) < 1) {
		return fault_set(&file->fault, FAULT_CORRUPT,
				 "%s music that is damaged or cut short; libgme says: %s", name,
				 error ? error : "no songs");
	}
	const char *warning = gme_warning(emulator->gme);
	snprintf(file->warning, sizeof(file->warning), "%s", warning ? warning : "");
	read_songs(file, emulator->gme);
	if (type == gme_spc_type) {
		read_spc_times(file, bytes);
	}
	return true;
}

// Leaves in `frame` what libgme has still to skip.
static bool load_vgm(struct emulator *emulator, uint32_t *frame) {
	uint32_t skipped = *frame - MIN(*frame, VGM_LEAD_FRAMES);
	*frame -= skipped;
	size_t size;
	uint8_t *bytes = vgm_rewrite(&emulator->vgm, (uint64_t)skipped * VGM_RATE / RATE, &size);
	bool ok = bytes && !gme_open_data(bytes, (long)size, &emulator->gme, RATE);
	free(bytes);
	return ok;
}

bool emulator_start(struct emulator *emulator, struct chip_start start) {
	if (emulator->vgm.bytes && !load_vgm(emulator, &start.frame)) {
		return false;
	}
	// Or libgme would skip a song's opening silence, and fade it out at its tagged length.
	gme_ignore_silence(emulator->gme, true);
	gme_set_autoload_playback_limit(emulator->gme, false);
	if (gme_start_track(emulator->gme, (int)start.song)) {
		return false;
	}
	// A seek from the very top of an SPC would lose the notes that its file has keyed on.
	int16_t unheard[2 * FIRST_FRAMES];
	return (!start.frame || emulator_play(emulator, unheard, MIN(start.frame, FIRST_FRAMES))) &&
	       (start.frame <= FIRST_FRAMES ||
		!gme_seek_samples(emulator->gme, 2 * (int)start.frame));
}

// libgme ends a program's track only when it cannot go on emulating.
bool emulator_play(struct emulator *emulator, int16_t *stereo, unsigned frames) {
	return !gme_play(emulator->gme, 2 * (int)frames, stereo) &&
	       (emulator->file.is_log || !gme_track_ended(emulator->gme));
}
