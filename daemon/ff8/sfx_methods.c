// The ff8.sfx_* methods.
#include <inttypes.h>
#include <stdio.h>

#include "ff8/methods.h"
#include "server/methods/voice.h"

#define PERCENT 100.0F

// The call's volume and pan become indices into the game's tables, so that ramps run along them.
static void take_params(struct voice_params *params, const struct args *args) {
	if (args_has(args, KEY_volume)) {
		params->named |= VOICE_LEVEL;
		params->level = (float)args_number(args, KEY_volume);
	}
	if (args_has(args, KEY_pan)) {
		params->named |= VOICE_BALANCE;
		params->balance = (float)args_number(args, KEY_pan);
	}
	if (args_has(args, KEY_pitch)) {
		params->named |= VOICE_PITCH;
		params->pitch = (float)args_number(args, KEY_pitch) / PERCENT;
	}
}

bool ff8_sfx_play(struct call *call) {
	const struct args *args = call->args;
	struct client_ff8 *state = &call->client->state.ff8;
	uint32_t mask = args_unsigned(args, KEY_mask);
	if (!ff8_game_of(call) || !ff8_check_mask(mask, &call->fault)) {
		return false;
	}
	unsigned channel =
		args_has(args, KEY_channel)
			? args_unsigned(args, KEY_channel)
			: ff8_play_channel(mask,
					   (unsigned)call_choose(call, CHOICE_OTHER, state->turn));
	if (channel >= call->client->partition->slots) {
		return fault_set(&call->fault, FAULT_LIMIT,
				 "mask: channel %u is past the last slot; ffsndd has --voices %u",
				 channel, call->client->partition->slots);
	}
	uint64_t id = args_has(args, KEY_id) ? args_unsigned(args, KEY_id)
					     : ff8_effect_id(args_unsigned(args, KEY_number));
	struct name sound;
	snprintf(sound.text, sizeof(sound.text), FF8_BANK "/%" PRIu64, id);
	struct mix_command *start = voice_start(call, sound.text, args_unsigned(args, KEY_voice));
	if (!start) {
		return false;
	}
	start->voice_play.slot = (int)channel;
	start->voice_play.curve = CURVE_EFFECT;
	take_params(&start->voice_play.params, args);
	if (mask == 0 && channel >= FF8_ROTATING_FIRST) {
		state->turn = (channel - FF8_ROTATING_FIRST + 1) % FF8_ROTATING_CHANNELS;
	}
	pack_unsigned(call_result(call), "channel", channel);
	pack_text(call_result(call), "sound", sound.text);
	return true;
}

// Makes a set or a stop of the channels of `mask`, or of all if the call says so.
static struct mix_voice_change *make_change(struct call *call, enum mix_op op, uint32_t mask) {
	bool all = args_has(call->args, KEY_all);
	if (all && !args_boolean(call->args, KEY_all)) {
		fault_set(&call->fault, FAULT_BAD_ARGUMENT, "all: expected true, or else a mask");
		return NULL;
	}
	struct command *command = call_command(call, op);
	if (!command) {
		return NULL;
	}
	command->mix.ramp_frames = ff8_ramp_frames(call, FF8_EFFECT_STEP_MS);
	command->mix.voice_change = (struct mix_voice_change){
		.target = TARGET_SLOTS,
		.slots = all ? ff8_all_channels() : ff8_mask_channels(mask),
	};
	return &command->mix.voice_change;
}

bool ff8_sfx_set(struct call *call) {
	uint32_t mask = args_unsigned(call->args, KEY_mask), lowest_bit = mask & -mask;
	if (!ff8_check_mask(mask, &call->fault)) {
		return false;
	}
	struct mix_voice_change *change = make_change(call, MIX_VOICE_SET, lowest_bit);
	if (change) {
		take_params(&change->params, call->args);
	}
	return change;
}

bool ff8_sfx_stop(struct call *call) {
	return make_change(call, MIX_VOICE_STOP, args_unsigned(call->args, KEY_mask));
}

bool ff8_sfx_master(struct call *call) {
	unsigned volume = args_unsigned(call->args, KEY_volume);
	struct command *command = call_command(call, MIX_EFFECT_MASTER);
	if (command) {
		command->mix.effect_master = (float)volume / FF8_MASTER_MAX;
		call->client->state.ff8.master = volume;
	}
	return command;
}
