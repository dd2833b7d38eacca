#include "formats/instruments/opl_bank.h"

#include <stdlib.h>
#include <string.h>

#include "formats/wad.h"

#define BANK_BYTES (MIDI_VALUES * sizeof(struct opl_timbre))
#define FILE_MAX (1 << 20)
#define HEAD_SIZE 12

#define AIL_ENTRY_SIZE 6
#define AIL_END 0xff // as an entry's bank
#define AIL_TWO_OPERATORS 14
#define AIL_FOUR_OPERATORS 25

#define GENMIDI_SIGNATURE "#OPL_II#"
#define GENMIDI_RECORDS 175
#define GENMIDI_FIRST_DRUM 35
#define GENMIDI_FIXED_NOTE 1
#define GENMIDI_TWO_VOICES 4

enum bank_format {
	FORMAT_NONE,
	FORMAT_AIL,
	FORMAT_GENMIDI,
	FORMAT_WAD,
};

// NULL on failure.
static struct opl_timbre *place_of(struct opl_bank *bank, unsigned number, unsigned patch,
				   struct fault *fault) {
	if (!bank->banks[number] && budget_reserve(bank->budget, BANK_BYTES, fault) &&
	    !(bank->banks[number] = calloc(1, BANK_BYTES))) {
		budget_release(bank->budget, BANK_BYTES);
		fault_no_memory(fault);
	}
	return bank->banks[number] ? &bank->banks[number][patch] : NULL;
}

static void read_ail_operator(struct reader *reader, struct opl_operator *slot) {
	slot->character = reader_u8(reader);
	slot->level = reader_u8(reader);
	slot->attack_decay = reader_u8(reader);
	slot->sustain_release = reader_u8(reader);
	slot->waveform = reader_u8(reader);
}

// It has no pairs if it is of some other kind, such as AIL's effects that vary in time.
static struct opl_timbre read_ail_timbre(struct reader *reader) {
	unsigned size = reader_le16(reader);
	if (size != AIL_TWO_OPERATORS && size != AIL_FOUR_OPERATORS) {
		return (struct opl_timbre){0};
	}
	struct opl_timbre timbre = {.pair_count = size == AIL_FOUR_OPERATORS ? 2 : 1,
				    .fixed_note = reader_u8(reader)};
	for (unsigned i = 0; i < timbre.pair_count; i++) {
		read_ail_operator(reader, &timbre.pairs[i].modulator);
		timbre.pairs[i].connection = reader_u8(reader);
		read_ail_operator(reader, &timbre.pairs[i].carrier);
	}
	timbre.pairs[0].transpose = (int16_t)(timbre.fixed_note - (timbre.fixed_note >> 7 << 8));
	timbre.pairs[1].connection = timbre.pairs[0].connection >> 7;
	timbre.pairs[0].connection &= 0x0f;
	return timbre;
}

// Of two timbres with one number the first counts, as a game's search of the index finds that.
static bool parse_ail(struct opl_bank *bank, struct reader file) {
	bank->rules = OPL_AIL;
	unsigned usable = 0, damaged = 0;
	for (;;) {
		unsigned patch = reader_u8(&file), number = reader_u8(&file);
		if (number == AIL_END) {
			break;
		}
		uint32_t offset = reader_le32(&file);
		if (!reader_ok(&file)) {
			return false;
		}
		struct fault damage;
		struct reader body = reader_begin(file.bytes, file.size, &damage);
		reader_seek(&body, offset);
		struct opl_timbre timbre = read_ail_timbre(&body);
		damaged += !reader_ok(&body);
		if (!reader_ok(&body) || !timbre.pair_count || patch > MIDI_MAX ||
		    number > MIDI_MAX) {
			continue;
		}
		struct opl_timbre *place = place_of(bank, number, patch, file.fault);
		if (!place) {
			return false;
		}
		if (!place->pair_count) {
			*place = timbre;
			bank->has_four_operators |= timbre.pair_count == 2;
			usable++;
		}
	}
	if (damaged > 0) {
		warning_add(&bank->warning, "cut short: %u timbres lie past the end", damaged);
	}
	return usable > 0 || reader_fail(&file, "the index leads to no timbre");
}

static void read_genmidi_operator(struct reader *reader, struct opl_operator *slot) {
	slot->character = reader_u8(reader);
	slot->attack_decay = reader_u8(reader);
	slot->sustain_release = reader_u8(reader);
	slot->waveform = reader_u8(reader);
	slot->level = reader_u8(reader) & 0xc0; // key scaling
	slot->level |= reader_u8(reader) & 0x3f;
}

// The instruments' names follow the records, and are not needed.
static bool parse_genmidi(struct opl_bank *bank, struct reader file) {
	bank->rules = OPL_DMX;
	reader_skip(&file, strlen(GENMIDI_SIGNATURE));
	for (unsigned i = 0; i < GENMIDI_RECORDS && reader_ok(&file); i++) {
		struct opl_timbre *timbre =
			i < MIDI_VALUES
				? place_of(bank, 0, i, file.fault)
				: place_of(bank, OPL_DRUM_BANK,
					   i - MIDI_VALUES + GENMIDI_FIRST_DRUM, file.fault);
		if (!timbre) {
			return false;
		}
		unsigned flags = reader_le16(&file);
		timbre->pair_count = flags & GENMIDI_TWO_VOICES ? 2 : 1;
		timbre->has_fixed_note = flags & GENMIDI_FIXED_NOTE;
		timbre->detune = (int8_t)(reader_u8(&file) / 2 - MIDI_CENTRE);
		timbre->fixed_note = reader_u8(&file);
		for (struct opl_pair *pair = timbre->pairs; pair < timbre->pairs + 2; pair++) {
			read_genmidi_operator(&file, &pair->modulator);
			pair->connection = reader_u8(&file) & 0x0f;
			read_genmidi_operator(&file, &pair->carrier);
			reader_skip(&file, 1);
			pair->transpose = (int16_t)reader_le16(&file);
		}
	}
	return reader_ok(&file);
}

// An AIL bank has no signature. Its first two entries must point a little way past themselves.
static bool begins_as_ail(struct reader head) {
	for (unsigned i = 0; i < HEAD_SIZE / AIL_ENTRY_SIZE; i++) {
		if (reader_le16(&head) >> 8 == AIL_END) {
			return i > 0;
		}
		uint32_t offset = reader_le32(&head);
		if (offset <= head.position || offset >= FILE_MAX) {
			return false;
		}
	}
	return true;
}

static enum bank_format find_format(const struct input *input, struct fault *fault) {
	uint8_t bytes[HEAD_SIZE];
	int64_t size = input_read(input, 0, bytes, sizeof(bytes), fault);
	if (size < 0) {
		return FORMAT_NONE;
	}
	struct reader head = reader_begin(bytes, (size_t)size, fault);
	if (reader_match(&head, GENMIDI_SIGNATURE)) {
		return FORMAT_GENMIDI;
	}
	if (wad_recognise(head)) {
		return FORMAT_WAD;
	}
	if (begins_as_ail(head)) {
		return FORMAT_AIL;
	}
	fault_set(fault, FAULT_UNSUPPORTED,
		  "expected an AIL .AD or .OPL bank, a GENMIDI lump or a WAD that holds one");
	return FORMAT_NONE;
}

bool opl_bank_recognise(const struct input *input) {
	return find_format(input, &(struct fault){0}) != FORMAT_NONE;
}

bool opl_bank_load(struct opl_bank *bank, const struct input *input, struct budget *budget,
		   struct fault *fault) {
	*bank = (struct opl_bank){.budget = budget};
	enum bank_format format = find_format(input, fault);
	struct input part = *input;
	if (format == FORMAT_NONE ||
	    (format == FORMAT_WAD && !wad_find_lump(input, "GENMIDI", &part, fault))) {
		return false;
	}
	uint8_t *bytes = input_read_all(&part, FILE_MAX, fault);
	bool ok = bytes && (format == FORMAT_AIL ? parse_ail : parse_genmidi)(
				   bank, reader_begin(bytes, part.size, fault));
	free(bytes);
	if (!ok) {
		opl_bank_free(bank);
	}
	return ok || (format == FORMAT_WAD && fault_prefix(fault, "GENMIDI"));
}

void opl_bank_free(struct opl_bank *bank) {
	for (unsigned i = 0; i < MIDI_VALUES; i++) {
		if (bank->banks[i]) {
			budget_release(bank->budget, BANK_BYTES);
			free(bank->banks[i]);
			bank->banks[i] = NULL;
		}
	}
}

const struct opl_timbre *opl_bank_find(const struct opl_bank *bank, unsigned number,
				       unsigned patch) {
	const struct opl_timbre *timbres = bank->banks[number];
	return timbres && timbres[patch].pair_count ? &timbres[patch] : NULL;
}
