#include "client-lib/restore/rules.h"

// clang-format off
const struct rule rules[METHOD_COUNT] = {
	[METHOD_RESET] = {ACTION_RESET},
	[METHOD_SUBSCRIBE] = {ACTION_CREATE, KIND_TOPICS},

	[METHOD_SOUND_LOAD] = {ACTION_CREATE, KIND_SOUND, {"sound"}},
	[METHOD_SOUND_SET] = {ACTION_SET, KIND_SOUND_SETTINGS, {"sound"}},
	[METHOD_SOUND_UNLOAD] = {ACTION_DELETE, KIND_SOUND, {"sound"}},
	[METHOD_STREAM_OPEN] = {ACTION_CREATE, KIND_SOUND, {"sound"}},
	[METHOD_STREAM_CLOSE] = {ACTION_DELETE, KIND_SOUND, {"sound"}},
	[METHOD_SOUND_CREATE] = {ACTION_CREATE, KIND_SOUND, {"sound"}},
	[METHOD_SOUND_WRITE] = {ACTION_EDIT, .name_keys = {"sound"}},
	[METHOD_QUEUE_OPEN] = {ACTION_CREATE, KIND_SOUND, {"sound"}},
	[METHOD_QUEUE_APPEND] = {ACTION_EDIT, .name_keys = {"sound"}},
	[METHOD_QUEUE_REMOVE] = {ACTION_EDIT, .name_keys = {"sound"}},
	[METHOD_BANK_LOAD] = {ACTION_CREATE, KIND_BANK, {"bank"}},
	[METHOD_BANK_UNLOAD] = {ACTION_DELETE, KIND_BANK, {"bank"}},

	[METHOD_GROUP_SET] = {ACTION_SET, KIND_GROUP, {"group"}},
	[METHOD_LISTENER_SET] = {ACTION_SET, KIND_LISTENER, .ramp_params = listener_ramp_params},
	[METHOD_BUS_CREATE] = {ACTION_CREATE_ONCE, KIND_CREATED_BUS, {"bus"}},
	[METHOD_BUS_SET] = {ACTION_SET, KIND_BUS, {"bus"}, "master", .ramp_params = bus_ramp_params},
	[METHOD_BUS_DUCK] = {ACTION_SET, KIND_DUCK, {"bus", "under"}},
	[METHOD_REVERB_SET] = {ACTION_SET, KIND_REVERB, {"unit"}},

	[METHOD_VOICE_PLAY] = {ACTION_START, KIND_VOICE, {"voice"}, .setter = METHOD_VOICE_SET},
	[METHOD_VOICE_SET] = {ACTION_CHANGE, KIND_VOICE, {"voice"}, .ramp_params = voice_ramp_params},
	[METHOD_VOICE_SEEK] = {ACTION_CHANGE, KIND_VOICE, {"voice"}},
	[METHOD_VOICE_STOP] = {ACTION_STOP, KIND_VOICE, {"voice"}},
	[METHOD_VOICE_ENDED] = {ACTION_ENDED, KIND_VOICE, {"voice"}},

	[METHOD_MUSIC_PLAY] = {ACTION_START, KIND_TRACK, {"channel"}, .setter = METHOD_MUSIC_SET},
	[METHOD_MUSIC_CROSSFADE] = {ACTION_START, KIND_TRACK, .setter = METHOD_MUSIC_SET,
				    .restored_as = METHOD_MUSIC_PLAY},
	[METHOD_MUSIC_SET] = {ACTION_CHANGE, KIND_TRACK, {"channel"},
			      .ramp_params = voice_ramp_params},
	[METHOD_MUSIC_SEEK] = {ACTION_CHANGE, KIND_TRACK, {"channel"}},
	[METHOD_MUSIC_STOP] = {ACTION_STOP, KIND_TRACK, {"channel"}, .both_channels = true},
	[METHOD_MUSIC_RESUME_SET] = {ACTION_CREATE, KIND_RESUME_POINT, {"resume_key"}},
	[METHOD_MUSIC_PRELOAD] = {ACTION_CREATE, KIND_INSTRUMENTS, {"instruments"}},
	[METHOD_MUSIC_POSITION] = {ACTION_REPORT, KIND_TRACK, {"channel"}},
	[METHOD_MUSIC_ENDED] = {ACTION_ENDED, KIND_TRACK, {"channel"}},

	[METHOD_FF8_OPEN] = {ACTION_CREATE, KIND_FF8_GAME},
	[METHOD_FF8_SFX_MASTER] = {ACTION_SET, KIND_FF8_MASTER},
	[METHOD_FF8_SFX_PLAY] = {ACTION_START, KIND_VOICE, {"voice"}, .setter = METHOD_FF8_SFX_SET},
	[METHOD_FF8_SFX_SET] = {ACTION_CHANGE, KIND_VOICE, .ramp_params = ff8_ramp_params,
				.step_ms = 10},
	[METHOD_FF8_SFX_STOP] = {ACTION_STOP, KIND_VOICE},
	[METHOD_FF8_MUSIC_PLAY] = {ACTION_START, KIND_TRACK, {"channel"}},
	[METHOD_FF8_MUSIC_CROSS] = {ACTION_START, KIND_TRACK, .restored_as = METHOD_FF8_MUSIC_PLAY,
				    .step_ms = 20},
	[METHOD_FF8_CONCERT] = {ACTION_START, KIND_TRACK},
	[METHOD_FF8_MUSIC_VOLUME] = {ACTION_SET, KIND_FF8_VOLUME, {"channel"}, .both_channels = true,
				     .ramp_params = ff8_ramp_params, .step_ms = 20},
};
// clang-format on
