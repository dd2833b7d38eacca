// VGM files, and what they are rewritten as.
#include <stdlib.h>

#include "chip/vgm.h"
#include "fuzz.h"

static void check_rewrite(const struct vgm *vgm, uint64_t time) {
	size_t size;
	uint8_t *bytes = vgm_rewrite(vgm, time, &size);
	uint64_t loop = vgm->loop ? vgm->length - vgm->loop_time : 0;
	struct vgm again;
	struct fault fault;
	if (!bytes || !vgm_parse(&again, bytes, size, &fault) || again.warning ||
	    again.length != vgm->length - time + loop ||
	    (again.loop ? again.length - again.loop_time : 0) != loop) {
		abort();
	}
	free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
	struct vgm vgm;
	struct fault fault;
	if (vgm_parse(&vgm, data, size, &fault)) {
		check_rewrite(&vgm, 0);
		check_rewrite(&vgm, vgm.length / 2);
		check_rewrite(&vgm, vgm.length - 1);
	}
	return 0;
}
