// usage: peer_opl FRAMES < WRITES
// Plays the register writes that opl_spy.c printed on libadplug's chip alone, and prints the CPU
// time in nanoseconds and the peak.
#include <adplug/nukedopl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define RATE 49716
#define WRITES_MAX (1 << 20)

static struct write { unsigned long frame, address, value; } writes[WRITES_MAX];

static long long cpu_ns(void) {
	struct timespec now;
	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(int count, char **words) {
	unsigned long frames = count > 1 ? strtoul(words[1], NULL, 10) : 0;
	struct write *end = writes, *next = writes;
	for (char line[64], *rest; end < writes + WRITES_MAX && fgets(line, sizeof(line), stdin);
	     end++) {
		end->frame = strtoul(line, &rest, 10);
		end->address = strtoul(rest, &rest, 10);
		end->value = strtoul(rest, &rest, 10);
	}
	static opl3_chip chip;
	int peak = 0;
	long long start = cpu_ns();
	OPL3_Reset(&chip, RATE);
	for (unsigned long frame = 0; frame < frames; frame++) {
		for (; next < end && next->frame <= frame; next++) {
			OPL3_WriteReg(&chip, next->address, next->value);
		}
		int16_t stereo[2];
		OPL3_Generate(&chip, stereo);
		peak = stereo[0] > peak ? stereo[0] : peak;
	}
	printf("%lld %d\n", cpu_ns() - start, peak);
	return 0;
}
