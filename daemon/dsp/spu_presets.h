// The PS2's reverb modes, as the values that its sound library writes to the registers.
#ifndef FFSND_SPU_PRESETS_H
#define FFSND_SPU_PRESETS_H

#include <stdint.h>

enum spu_preset {
	SPU_ROOM,
	SPU_STUDIO_A,
	SPU_STUDIO_B,
	SPU_STUDIO_C,
	SPU_HALL,
	SPU_SPACE,
	SPU_ECHO,
	SPU_DELAY,
	SPU_PIPE,
	SPU_PRESET_COUNT,
};

#define SPU_PARAMETER_MAX 127 // of `delay` and `feedback`
#define SPU_COMBS 4
#define SPU_ALLPASSES 2
#define SPU_ADDRESS_TICKS 4
#define SPU_ADDRESS_MAX 0x1FFF

// In psx-spx's names: mSAME, dSAME, mDIFF, dDIFF, mCOMB1..4 and mAPF1..2 of one side.
struct spu_addresses {
	uint16_t same, same_source, cross, cross_source;
	uint16_t combs[SPU_COMBS], allpasses[SPU_ALLPASSES];
};

struct spu_registers {
	// vIIR, vWALL, vCOMB1..4 and vAPF1..2: two's complement, in 32768ths.
	uint16_t damping, wall, combs[SPU_COMBS], allpasses[SPU_ALLPASSES];
	uint16_t allpass_delays[SPU_ALLPASSES]; // dAPF1..2
	struct spu_addresses left, right;
};

struct spu_registers spu_preset_registers(enum spu_preset preset, unsigned delay,
					  unsigned feedback);

#endif
