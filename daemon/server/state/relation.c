#include "server/state/relation.h"

static enum relation of_sets(uint64_t pending, uint64_t later) {
	return pending & later ? FOLLOWS : PASSES;
}

static bool is_voice_command(const struct mix_command *command) {
	return command->op == MIX_VOICE_PLAY || mix_command_changes_voices(command);
}

// 0 for a command that reaches many.
static uint64_t voice_of(const struct mix_command *command) {
	if (command->op == MIX_VOICE_PLAY) {
		return command->voice_play.voice;
	}
	return command->voice_change.target == TARGET_VOICE ? command->voice_change.voice : 0;
}

// The slots that a start is bound for. False if it may get any.
static bool slots_of(const struct mix_voice_play *play, unsigned *first, unsigned *last) {
	*first = play->grouped ? play->first : (unsigned)play->slot;
	*last = play->grouped ? play->last : (unsigned)play->slot;
	return play->grouped || play->slot != MIX_ANY;
}

static bool may_share_a_voice(const struct mix_command *a, const struct mix_command *b) {
	unsigned a_first, a_last, b_first, b_last;
	if (!voice_of(a) || !voice_of(b) || voice_of(a) == voice_of(b)) {
		return true;
	}
	return a->op == MIX_VOICE_PLAY && b->op == MIX_VOICE_PLAY &&
	       slots_of(&a->voice_play, &a_first, &a_last) &&
	       slots_of(&b->voice_play, &b_first, &b_last) && a_first <= b_last &&
	       b_first <= a_last;
}

static enum relation of_voices(const struct mix_command *pending, const struct mix_command *later) {
	if (!may_share_a_voice(pending, later)) {
		return PASSES;
	}
	if (later->op == MIX_VOICE_SEEK) {
		return pending->op == MIX_VOICE_PLAY || pending->op == MIX_VOICE_SEEK ? FOLLOWS
										      : PASSES;
	}
	if (later->op != MIX_VOICE_SET) {
		return SENDS_AHEAD;
	}
	if (pending->op == MIX_VOICE_PLAY) {
		return voice_of(later) ? FOLLOWS : SENDS_AHEAD;
	}
	uint64_t named = later->voice_change.params.named;
	return of_sets(pending->voice_change.params.named,
		       named & VOICE_PLACINGS ? named | VOICE_PLACINGS : named);
}

static bool is_music_command(const struct mix_command *command) {
	return command->op >= MIX_MUSIC_PLAY && command->op <= MIX_MUSIC_BRANCH;
}

static bool is_jump(const struct mix_command *command) {
	return command->op == MIX_MUSIC_SEEK || command->op == MIX_MUSIC_BRANCH;
}

static bool is_cued(const struct mix_command *command) {
	return command->op == MIX_MUSIC_PLAY && command->on != ON_NOW;
}

// A bit for each. With `others` it includes one that a start fades out or takes its time from.
static unsigned channels_of(const struct mix_command *command, bool others) {
	int channel = command->op == MIX_MUSIC_PLAY   ? (int)command->music_play.channel
		      : command->op == MIX_MUSIC_SEEK ? (int)command->music_seek.channel
						      : command->music_change.channel;
	bool is_both = others && command->op == MIX_MUSIC_PLAY &&
		       (command->music_play.crossfade || is_cued(command));
	return channel == MIX_ANY || is_both ? ~0U : 1U << channel;
}

// 0 for a command that names a channel instead.
static uint32_t track_id_of(const struct mix_command *command) {
	return command->op == MIX_MUSIC_PLAY   ? command->music_play.id
	       : command->op == MIX_MUSIC_SEEK ? 0
					       : command->music_change.id;
}

static bool may_share_a_track(const struct mix_command *pending, const struct mix_command *later,
			      bool adjusts) {
	uint32_t a = track_id_of(pending), b = track_id_of(later);
	if (a && b && (a == b || later->op != MIX_MUSIC_PLAY)) {
		return a == b;
	}
	return channels_of(pending, !adjusts) & channels_of(later, true);
}

static enum relation of_music(const struct mix_command *pending, const struct mix_command *later) {
	bool adjusts = later->op == MIX_MUSIC_SET || is_jump(later);
	if (!may_share_a_track(pending, later, adjusts)) {
		return PASSES;
	}
	if (is_jump(later)) {
		return pending->op == MIX_MUSIC_PLAY || is_jump(pending) ? FOLLOWS : PASSES;
	}
	if (pending->op == MIX_MUSIC_PLAY && (adjusts || is_cued(later))) {
		// Until its cue, what plays now must be reached as well.
		return adjusts && is_cued(pending) ? SENDS_AHEAD : FOLLOWS;
	}
	if (!adjusts) {
		return SENDS_AHEAD;
	}
	return pending->op != MIX_MUSIC_SET ? PASSES
					    : of_sets(pending->music_change.params.named,
						      later->music_change.params.named);
}

static bool blocks_start(const struct mix_command *bus_set, const struct mix_command *start) {
	return bus_set->op == MIX_BUS && (bus_set->bus.params.named & BUS_BLOCKED) &&
	       mix_command_is_start(start);
}

static enum relation of_commands(const struct mix_command *pending,
				 const struct mix_command *later) {
	if (pending->op == MIX_MUSIC_PLAY && later->on && later->op != MIX_MUSIC_PLAY) {
		// Until its cue, what plays now gives the beats.
		return is_cued(pending) ? SENDS_AHEAD : FOLLOWS;
	}
	if (is_voice_command(pending) && is_voice_command(later)) {
		return of_voices(pending, later);
	}
	if (is_music_command(pending) && is_music_command(later)) {
		return of_music(pending, later);
	}
	if (later->op == MIX_RESET || blocks_start(pending, later) ||
	    blocks_start(later, pending)) {
		return SENDS_AHEAD;
	}
	switch (pending->op == later->op ? later->op : MIX_MARK) {
	case MIX_LISTENER:
		return of_sets(pending->listener.named, later->listener.named);
	case MIX_BUS:
		return pending->bus.bus == later->bus.bus
			       ? of_sets(pending->bus.params.named, later->bus.params.named)
			       : PASSES;
	case MIX_DUCK:
		return pending->duck.bus == later->duck.bus &&
				       pending->duck.under == later->duck.under
			       ? FOLLOWS
			       : PASSES;
	case MIX_REVERB:
		return pending->reverb.unit == later->reverb.unit ? FOLLOWS : PASSES;
	case MIX_EFFECT_MASTER:
		return FOLLOWS;
	default:
		return PASSES;
	}
}

// A partition's music channels are all its clients', and the operator reaches everyone's sounds.
bool relation_reaches_others(const struct command *command) {
	const struct mix_command *mix = &command->mix;
	return mix->op == MIX_MUSIC_PLAY ||
	       (client_is_operator(command->client) &&
		(is_music_command(mix) || (is_voice_command(mix) && !voice_of(mix))));
}

enum relation relation_of_calls(const struct call *pending, const struct call *later) {
	enum relation relation = PASSES;
	bool is_own = pending->client == later->client;
	bool is_in_reach = pending->client->partition == later->client->partition ||
			   client_is_operator(later->client);
	for (const struct command *b = later->commands; b; b = b->next) {
		for (const struct command *a = pending->commands;
		     a && (is_own || (is_in_reach && relation_reaches_others(b))); a = a->next) {
			enum relation pair = of_commands(&a->mix, &b->mix);
			relation = pair > relation ? pair : relation;
		}
	}
	// No call waits for another client's, or for one that is due later than itself.
	return relation == FOLLOWS && (!is_own || later->at < pending->at) ? SENDS_AHEAD : relation;
}

uint64_t relation_sole_voice(const struct call *call) {
	const struct command *command = call->commands;
	return command && !command->next && is_voice_command(&command->mix)
		       ? voice_of(&command->mix)
		       : 0;
}

bool relation_names_slots(const struct call *call) {
	const struct mix_command *mix = &call->commands->mix;
	unsigned first, last;
	return mix->op == MIX_VOICE_PLAY && slots_of(&mix->voice_play, &first, &last);
}
