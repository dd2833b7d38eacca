#include "server/state/precedence.h"

#include <sys/param.h>

#include "server/rpc/call.h"

struct claim {
	unsigned first, count; // subjects
	uint64_t parameters;
};

static struct claim voice_claim(const struct mix_voice_change *change) {
	uint64_t named = change->params.named;
	named |= named & VOICE_PLACINGS ? VOICE_PLACINGS : 0;
	if (change->target == TARGET_VOICE) {
		return (struct claim){CLAIM_VOICES + change->voice % CLAIM_VOICE_BUCKETS, 1, named};
	}
	return (struct claim){CLAIM_VOICES, CLAIM_VOICE_BUCKETS, named};
}

static struct claim music_claim(const struct mix_music_change *change) {
	if (change->channel == MIX_ANY) {
		return (struct claim){CLAIM_CHANNELS, MIX_MUSIC_CHANNELS, change->params.named};
	}
	return (struct claim){CLAIM_CHANNELS + change->channel, 1, change->params.named};
}

static struct claim claim_of_set(const struct mix_command *mix) {
	switch (mix->op) {
	case MIX_VOICE_SET:
		return voice_claim(&mix->voice_change);
	case MIX_MUSIC_SET:
		return music_claim(&mix->music_change);
	case MIX_BUS:
		return (struct claim){CLAIM_BUSES + mix->bus.bus, 1, mix->bus.params.named};
	case MIX_DUCK:
		return (struct claim){CLAIM_DUCKS + mix->duck.bus, 1, 1U << mix->duck.under};
	case MIX_REVERB:
		return (struct claim){CLAIM_REVERBS + mix->reverb.unit, 1, 1};
	case MIX_LISTENER:
		return (struct claim){CLAIM_LISTENER, 1, mix->listener.named};
	case MIX_EFFECT_MASTER:
		return (struct claim){CLAIM_EFFECT_MASTER, 1, 1};
	default:
		return (struct claim){0};
	}
}

static const struct claim tracks = {CLAIM_TRACKS, 1, 1};

static bool must_wait(const struct precedence *precedence, const struct call *call) {
	uint64_t contested = 0;
	for (const struct mix_command *each = call->commands.first; each; each = each->next) {
		bool seeks = each->op == MIX_MUSIC_SEEK || each->op == MIX_MUSIC_BRANCH;
		struct claim claim = seeks ? tracks : claim_of_set(each);
		for (unsigned i = 0; i < claim.count; i++) {
			contested |= precedence->claimed[claim.first + i] & claim.parameters;
		}
	}
	return contested;
}

// Gives true if the call claims anything.
static bool stake_claims(struct precedence *precedence, const struct call *call) {
	bool claims = false;
	for (const struct mix_command *each = call->commands.first; each; each = each->next) {
		// A start that is alone waits only for its own track, as a seek of it does.
		bool is_held_start = each->op == MIX_MUSIC_PLAY && call->command_count > 1;
		struct claim claim = is_held_start ? tracks : claim_of_set(each);
		for (unsigned i = 0; i < claim.count; i++) {
			precedence->claimed[claim.first + i] |= claim.parameters;
		}
		claims |= claim.count > 0;
	}
	return claims;
}

bool precedence_enter(struct call *call) {
	struct precedence *precedence = &call->client->precedence;
	bool is_first = list_empty(&precedence->calls);
	// A manual clock keeps every command behind the earliest that waits.
	if ((call->waits == 1 && is_first) || call->server->manual_clock) {
		return true;
	}
	uint64_t due = MAX(call->at, mixer_frame(call->server->mixer));
	if (due >= precedence->first_due && must_wait(precedence, call)) {
		if (!commands_check_room(call->client, call->command_count, true, &call->fault)) {
			return false;
		}
		call->is_held = true;
		call_wait(call, WAIT_FOR_DATA);
	}
	if (call->waits > 1 && (stake_claims(precedence, call) || call->is_held)) {
		precedence->first_due = is_first ? due : MIN(precedence->first_due, due);
		list_append(&precedence->calls, &call->precedence_link);
	}
	return true;
}

void precedence_leave(struct call *call) {
	struct precedence *precedence = &call->client->precedence;
	list_remove(&call->precedence_link);
	if (list_empty(&precedence->calls)) {
		memset(precedence->claimed, 0, sizeof(precedence->claimed));
	}
}

struct call *precedence_next(struct precedence *precedence) {
	if (list_empty(&precedence->calls)) {
		return NULL;
	}
	struct call *oldest = CONTAINER_OF(precedence->calls.next, struct call, precedence_link);
	bool was_held = oldest->is_held;
	oldest->is_held = false;
	return was_held ? oldest : NULL;
}
