#include "formats/instruments/font.h"

#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/param.h>

#include "formats/audio/decoder.h"
#include "formats/midi.h"

#define DECODE_FRAMES 1024
#define SAMPLE_FRAMES_MAX (1 << 30)

struct font_block {
	struct font_block *next;
	max_align_t memory[];
};

void *font_allocate(struct font *font, size_t count, size_t size, struct fault *fault) {
	size_t bytes;
	if (fault->code != FAULT_NONE) {
		return NULL;
	}
	if (__builtin_mul_overflow(count, size, &bytes) ||
	    __builtin_add_overflow(bytes, sizeof(struct font_block), &bytes)) {
		bytes = SIZE_MAX;
	}
	if (!budget_reserve(font->budget, bytes, fault)) {
		return NULL;
	}
	font->reserved += bytes;
	struct font_block *block = calloc(1, bytes);
	if (!block) {
		fault_no_memory(fault);
		return NULL;
	}
	block->next = font->blocks;
	font->blocks = block;
	return block->memory;
}

void font_free(struct font *font) {
	for (struct font_block *block = font->blocks, *next; block; block = next) {
		next = block->next;
		free(block);
	}
	if (font->budget) {
		budget_release(font->budget, font->reserved);
	}
	*font = (struct font){0};
}

static void mix_to_mono(const float *samples, size_t frames, unsigned channels, int16_t *mono) {
	float scale = -(float)INT16_MIN / (float)channels;
	for (size_t frame = 0; frame < frames; frame++) {
		float sum = 0;
		for (unsigned i = 0; i < channels; i++) {
			sum += *samples++;
		}
		sum *= scale;
		mono[frame] = (int16_t)lrintf(MIN(MAX(sum, INT16_MIN), INT16_MAX));
	}
}

bool font_decode_sample(struct font *font, struct decoder *decoder, struct font_sample *sample,
			struct fault *fault) {
	const struct audio_shape *shape = decoder_shape(decoder);
	size_t frames = MIN(shape->frames, SAMPLE_FRAMES_MAX);
	int16_t *data =
		font_allocate(font, frames + 2UL * FONT_SAMPLE_MARGIN, sizeof(*data), fault);
	if (!data) {
		return false;
	}
	data += FONT_SAMPLE_MARGIN;
	size_t done = 0;
	while (done < frames) {
		float samples[DECODE_FRAMES * CHANNELS_MAX];
		struct fault damage = {0};
		int64_t got =
			decoder_read(decoder, samples, MIN(frames - done, DECODE_FRAMES), &damage);
		if (got <= 0) {
			warning_add(&font->warning, "a sample is damaged, and ends early");
			break;
		}
		mix_to_mono(samples, (size_t)got, shape->channels.count, data + done);
		done += (size_t)got;
	}
	sample->frames = (uint32_t)done;
	sample->data = done > 0 ? data : NULL;
	return true;
}

void font_set_loop(struct font *font, struct font_sample *sample, int64_t start, int64_t end) {
	int64_t first = MIN(start, end), last = MAX(start, end), frames = sample->frames;
	// Editors often overshoot the end by a frame, and leave any numbers in a loop that is
	// unused.
	if (font->is_dls && last > frames + 1) {
		warning_add(&font->warning, "a loop goes past the end of its wave");
	}
	sample->loop_start = first < 0 || first >= frames ? 0 : (uint32_t)first;
	sample->loop_end = last < 0 || last > frames ? sample->frames : (uint32_t)last;
}

static enum font_match match_banks(struct patch have, struct patch want) {
	if (have.bank == want.bank && have.bank_low == want.bank_low) {
		return MATCH_EXACT;
	}
	if (have.bank_low == 0 && (have.bank == want.bank || have.bank == 0)) {
		return have.bank == want.bank ? MATCH_BANK : MATCH_BANK_ZERO;
	}
	return have.drums || have.bank == GM2_MELODIC_BANK ? MATCH_PROGRAM : MATCH_OTHER_BANK;
}

static enum font_match match_melodic_for_drums(struct patch have, struct patch want) {
	if (want.or_melodic && have.program == want.program &&
	    match_banks(have, want) >= MATCH_BANK) {
		return MATCH_MELODIC;
	}
	if (!midi_is_drum_bank(have.bank, true)) {
		return MATCH_NONE;
	}
	if (have.program == want.program) {
		return MATCH_UNMARKED_KIT;
	}
	return have.program == 0 ? MATCH_UNMARKED_STANDARD_KIT : MATCH_NONE;
}

static enum font_match match(const struct font *font, struct patch have, struct patch want) {
	if (have.drums != want.drums) {
		return want.drums ? match_melodic_for_drums(have, want) : MATCH_NONE;
	}
	if (have.program == want.program) {
		return match_banks(have, want);
	}
	if (have.program == 0 && have.drums) {
		return MATCH_STANDARD_KIT;
	}
	// A DLS bank holds only what its game's music uses, so its first program is no stand-in.
	return have.program == 0 && have.bank == 0 && !font->is_dls ? MATCH_FIRST_PROGRAM
								    : MATCH_NONE;
}

enum font_match font_find_preset(const struct font *font, struct patch patch,
				 const struct font_preset **preset) {
	enum font_match best = MATCH_NONE;
	*preset = NULL;
	for (size_t i = 0; i < font->preset_count && best < MATCH_EXACT; i++) {
		enum font_match found = match(font, font->presets[i].patch, patch);
		if (found > best) {
			best = found;
			*preset = &font->presets[i];
		}
	}
	return best;
}
