#include "chip/vgm.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define CLOCK_MASK 0x3fffffff // the other bits ask for a second chip, or a variant
#define CLOCK_MIN 500000
#define CLOCK_MAX 20000000
#define BLOCK_HEADER_SIZE 7
#define FM_KEY 0x28
#define FM_REGISTERS (512 + 8) // two ports, and each channel's key
#define ADDED_BYTES_MAX 128    // the header, and the commands that a rewrite makes up

enum header {
	END_OFFSET = 0x04,
	VERSION = 0x08,
	PSG_CLOCK = 0x0c,
	YM2413_CLOCK = 0x10,
	TAGS_OFFSET = 0x14,
	LOOP_OFFSET = 0x1c,
	PSG_NOISE = 0x28,
	YM2612_CLOCK = 0x2c,
	DATA_OFFSET = 0x34,
	HEADER_SIZE = 0x40,
};

enum opcode {
	OP_STEREO = 0x4f,
	OP_PSG = 0x50,
	OP_FM_0 = 0x52,
	OP_FM_1 = 0x53,
	OP_WAIT = 0x61,
	OP_WAIT_60_HZ = 0x62,
	OP_WAIT_50_HZ = 0x63,
	OP_END = 0x66,
	OP_BLOCK = 0x67,
	OP_RAM = 0x68,
	OP_SHORT_WAIT = 0x70,
	OP_SAMPLE = 0x80,
	OP_STREAM = 0x90,
	OP_SAMPLE_SEEK = 0xe0,
};

enum kind {
	KIND_NONE, // the end, or what is no command
	KIND_WAIT,
	KIND_PSG,
	KIND_FM,
	KIND_SAMPLE,
	KIND_SAMPLE_SEEK,
	KIND_BLOCK,
	KIND_OTHER_CHIP,
};

struct command {
	enum kind kind;
	size_t size;
	unsigned wait;
};

static uint32_t get32(const uint8_t *bytes) {
	return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static uint8_t *put32(uint8_t *out, size_t value) {
	for (unsigned i = 0; i < 4; i++) {
		*out++ = (uint8_t)(value >> 8 * i);
	}
	return out;
}

static struct command decode_by_range(uint8_t opcode) {
	static const uint8_t sizes[16] = {0, 0, 0, 2, 3, 3, 0, 0, 0, 0, 3, 3, 4, 4, 5, 5};
	static const uint8_t stream_sizes[16] = {5, 5, 6, 11, 2, 5};
	unsigned low = opcode & 15;
	switch (opcode - low) {
	case OP_SHORT_WAIT:
		return (struct command){KIND_WAIT, 1, low + 1};
	case OP_SAMPLE:
		return (struct command){KIND_SAMPLE, 1, low};
	case OP_STREAM:
		return (struct command){KIND_OTHER_CHIP, stream_sizes[low]};
	default:
		return (struct command){KIND_OTHER_CHIP, sizes[opcode >> 4]};
	}
}

static struct command decode(const uint8_t *at, size_t left) {
	switch (*at) {
	case OP_STEREO:
	case OP_PSG:
		return (struct command){KIND_PSG, 2};
	case OP_FM_0:
	case OP_FM_1:
		return (struct command){KIND_FM, 3};
	case OP_WAIT:
		return (struct command){KIND_WAIT, 3, left < 3 ? 0 : at[1] | at[2] << 8};
	case OP_WAIT_60_HZ:
		return (struct command){KIND_WAIT, 1, VGM_RATE / 60};
	case OP_WAIT_50_HZ:
		return (struct command){KIND_WAIT, 1, VGM_RATE / 50};
	case OP_BLOCK:
		return (struct command){KIND_BLOCK,
					BLOCK_HEADER_SIZE + (left < BLOCK_HEADER_SIZE
								     ? 0
								     : get32(at + 3) & INT32_MAX)};
	case OP_RAM:
		return (struct command){KIND_OTHER_CHIP, 12};
	case OP_SAMPLE_SEEK:
		return (struct command){KIND_SAMPLE_SEEK, 5};
	default:
		return decode_by_range(*at);
	}
}

static struct command command_at(const struct vgm *vgm, size_t offset) {
	struct command command = {0};
	if (offset < vgm->end) {
		command = decode(vgm->bytes + offset, vgm->end - offset);
	}
	return command.size && command.size <= vgm->end - offset ? command : (struct command){0};
}

// A field that holds an offset counts from itself.
static uint64_t offset_in(const uint8_t *header, enum header field) {
	return get32(header + field) ? (uint64_t)field + get32(header + field) : 0;
}

static bool is_clock(uint32_t hertz) {
	return !hertz || (hertz >= CLOCK_MIN && hertz <= CLOCK_MAX);
}

// The length is what the commands add up to, whatever the header claims. Gives a bit for each kind.
static unsigned measure(struct vgm *vgm, uint64_t loop) {
	unsigned kinds = 0;
	size_t offset = vgm->first;
	for (struct command command; (command = command_at(vgm, offset)).kind;
	     offset += command.size) {
		if (offset == loop) {
			vgm->loop = offset;
			vgm->loop_time = vgm->length;
		}
		vgm->length += command.wait;
		kinds |= 1U << command.kind;
	}
	if (offset >= vgm->end || vgm->bytes[offset] != OP_END) {
		vgm->warning = "damaged or cut short: plays up to there";
	} else if (loop && (!vgm->loop || vgm->loop_time == vgm->length)) {
		vgm->warning = "its loop is empty, or begins at no command";
	}
	if (vgm->loop_time == vgm->length) {
		vgm->loop = 0;
	}
	vgm->end = offset;
	return kinds;
}

bool vgm_parse(struct vgm *vgm, const uint8_t *bytes, size_t size, struct fault *fault) {
	if (size < HEADER_SIZE) {
		return fault_set(fault, FAULT_CORRUPT,
				 "a VGM file that is cut short in its header");
	}
	uint32_t version = get32(bytes + VERSION);
	uint64_t first = version >= 0x150 ? offset_in(bytes, DATA_OFFSET) : 0;
	uint64_t tags = offset_in(bytes, TAGS_OFFSET);
	*vgm = (struct vgm){
		.bytes = bytes,
		.first = MIN(MAX(first, HEADER_SIZE), size),
		.end = tags > MAX(first, HEADER_SIZE) ? MIN(tags, size) : size,
		.psg_clock = get32(bytes + PSG_CLOCK) & CLOCK_MASK,
		// The first versions have one clock for all FM chips.
		.fm_clock =
			get32(bytes + (version < 0x110 ? YM2413_CLOCK : YM2612_CLOCK)) & CLOCK_MASK,
	};
	unsigned kinds = measure(vgm, offset_in(bytes, LOOP_OFFSET));
	vgm->psg_clock = kinds & 1 << KIND_PSG ? vgm->psg_clock : 0;
	vgm->fm_clock = kinds & 1 << KIND_FM ? vgm->fm_clock : 0;
	if (!vgm->length) {
		return fault_set(fault, FAULT_CORRUPT,
				 "a VGM file that is damaged or cut short: no time passes in it");
	}
	if (!is_clock(vgm->psg_clock) || !is_clock(vgm->fm_clock)) {
		return fault_set(fault, FAULT_CORRUPT,
				 "a VGM file that is damaged: a chip's clock is not 0.5 to 20 MHz");
	}
	if (kinds & 1 << KIND_OTHER_CHIP && !vgm->psg_clock && !vgm->fm_clock) {
		return fault_set(fault, FAULT_UNSUPPORTED,
				 "a VGM file for a chip that libgme lacks; expected the SN76489 or "
				 "the YM2612");
	}
	if (kinds & 1 << KIND_OTHER_CHIP && !vgm->warning) {
		vgm->warning = "its sample streams, and chips other than one SN76489 and one "
			       "YM2612, are silent";
	}
	return true;
}

static uint8_t *copy_command(const struct vgm *vgm, size_t offset, struct command command,
			     uint8_t *out) {
	return mempcpy(out, vgm->bytes + offset, command.size);
}

// The format joins the blocks of samples, and libgme would keep only the last.
static uint8_t *join_samples(const struct vgm *vgm, uint8_t *out) {
	uint8_t *samples = out + BLOCK_HEADER_SIZE, *end = samples;
	struct command command;
	for (size_t at = vgm->first; (command = command_at(vgm, at)).kind; at += command.size) {
		if (command.kind == KIND_BLOCK && vgm->bytes[at + 2] == 0) {
			end = mempcpy(end, vgm->bytes + at + BLOCK_HEADER_SIZE,
				      command.size - BLOCK_HEADER_SIZE);
		}
	}
	put32(mempcpy(out, (uint8_t[]){OP_BLOCK, OP_END, 0}, 3), (size_t)(end - samples));
	return end;
}

static unsigned fm_register(const uint8_t *write) {
	return write[0] == OP_FM_0 && write[1] == FM_KEY ? 512 + (write[2] & 7)
							 : (write[0] - OP_FM_0) << 8 | write[1];
}

// Writes what stands for the commands before `time`, and gives the offset of the next in `rest`.
// The YM2612 is slow to take a write, so it gets only each register's last.
static uint8_t *skip_to(const struct vgm *vgm, uint64_t time, size_t *rest, uint8_t *out) {
	size_t last_write[FM_REGISTERS] = {0}, sample = 0;
	uint64_t now = 0;
	struct command command;
	for (*rest = vgm->first; now < time && (command = command_at(vgm, *rest)).kind;
	     *rest += command.size) {
		const uint8_t *at = vgm->bytes + *rest;
		if (command.kind == KIND_FM) {
			last_write[fm_register(at)] = *rest;
		}
		sample = command.kind == KIND_SAMPLE_SEEK ? get32(at + 1)
							  : sample + (command.kind == KIND_SAMPLE);
		now += command.wait;
	}
	for (size_t at = vgm->first; at < *rest; at += command.size) {
		command = command_at(vgm, at);
		if (command.kind == KIND_PSG ||
		    (command.kind == KIND_FM && last_write[fm_register(vgm->bytes + at)] == at)) {
			out = copy_command(vgm, at, command, out);
		}
	}
	*out++ = OP_SAMPLE_SEEK;
	out = put32(out, sample);
	uint64_t wait = now - MIN(time, now);
	return mempcpy(out, (uint8_t[]){OP_WAIT, (uint8_t)wait, (uint8_t)(wait >> 8)}, 3);
}

static uint8_t *copy_from(const struct vgm *vgm, size_t at, uint8_t *out) {
	for (struct command command; (command = command_at(vgm, at)).kind; at += command.size) {
		if (command.kind != KIND_BLOCK && command.kind != KIND_OTHER_CHIP) {
			out = copy_command(vgm, at, command, out);
		}
	}
	return out;
}

uint8_t *vgm_rewrite(const struct vgm *vgm, uint64_t time, size_t *size) {
	uint8_t *file = calloc(2 * vgm->end + ADDED_BYTES_MAX, 1);
	if (!file) {
		return NULL;
	}
	memcpy(file, vgm->bytes, END_OFFSET);
	put32(file + VERSION, 0x150);
	put32(file + PSG_CLOCK, vgm->psg_clock);
	put32(file + PSG_NOISE, get32(vgm->bytes + PSG_NOISE));
	put32(file + YM2612_CLOCK, vgm->fm_clock);
	put32(file + DATA_OFFSET, HEADER_SIZE - DATA_OFFSET);

	size_t rest;
	uint8_t *out = skip_to(vgm, time, &rest, join_samples(vgm, file + HEADER_SIZE));
	out = copy_from(vgm, rest, out);
	if (vgm->loop) {
		put32(file + LOOP_OFFSET, (size_t)(out - file) - LOOP_OFFSET);
		out = copy_from(vgm, vgm->loop, out);
	}
	*out++ = OP_END;
	*size = (size_t)(out - file);
	put32(file + END_OFFSET, *size - END_OFFSET);
	return file;
}
