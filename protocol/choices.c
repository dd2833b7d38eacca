#include "protocol/choices.h"

#include <string.h>
#include <strings.h>

// clang-format off
const char *const topic_choices[] = {"voices", "beats", "meters", "commands", "log", NULL};
const char *const cue_choices[] = {"beat", "bar", "end", NULL};
const char *const format_choices[] = {"u8", "s16", "f32", NULL};
const char *const pan_law_choices[] = {"power", "balance", NULL};
const char *const distance_model_choices[] = {
	"inverse_clamped", "linear_clamped", "exponent_clamped", "inverse", "linear", "exponent", NULL,
};
const char *const steal_choices[] = {"oldest", "quietest", "none", NULL};
const char *const synth_choices[] = {"wavetable", "opl", "spu", "port", NULL};
const char *const bus_choices[] = {"master", "sfx", "music", "speech", "ui", "movie", NULL};
const char *const speaker_choices[] = {"FL", "FR", "FC", "LFE", "RL", "RR", "SL", "SR", NULL};
const char *const layout_choices[] = {
	"mono", "stereo", "headphones", "2.1", "quad", "4.1", "5.1", "7.1", "auto", NULL,
};
const char *const preset_choices[] = {
	"off",
	"spu.room", "spu.studio_a", "spu.studio_b", "spu.studio_c", "spu.hall", "spu.space",
	"spu.echo", "spu.delay", "spu.pipe",
	"eax.generic", "eax.paddedcell", "eax.room", "eax.bathroom", "eax.livingroom",
	"eax.stoneroom", "eax.auditorium", "eax.concerthall", "eax.cave", "eax.arena", "eax.hangar",
	"eax.carpetedhallway", "eax.hallway", "eax.stonecorridor", "eax.alley", "eax.forest",
	"eax.city", "eax.mountains", "eax.quarry", "eax.plain", "eax.parkinglot", "eax.sewerpipe",
	"eax.underwater", "eax.drugged", "eax.dizzy", "eax.psychotic",
	NULL,
};
// clang-format on

int choice_find_alias(const char *const *choices, const char *name, size_t length) {
	static const char *const aliases[SPEAKER_CHOICES] = {"L",  "R",  "C",  "SUB",
							     "BL", "BR", "Ls", "Rs"};
	for (int i = 0; choices == speaker_choices && i < SPEAKER_CHOICES; i++) {
		if (strlen(aliases[i]) == length && strncasecmp(aliases[i], name, length) == 0) {
			return i;
		}
	}
	return -1;
}
