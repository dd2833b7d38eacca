// Preloaded into a daemon, it stands in for the chip and prints "FRAME REGISTER VALUE" for each
// write to the file $OPL_SPY.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

void OPL3_Generate(void *chip, int16_t *frame);
void OPL3_WriteReg(void *chip, uint16_t address, uint8_t value);

static unsigned frames;

void OPL3_Generate(void *chip, int16_t *frame) {
	(void)chip;
	frame[0] = frame[1] = 0;
	frames++;
}

void OPL3_WriteReg(void *chip, uint16_t address, uint8_t value) {
	(void)chip;
	FILE *file = fopen(getenv("OPL_SPY"), "a");
	if (file) {
		fprintf(file, "%u %u %u\n", frames, address, value);
		fclose(file);
	}
}
