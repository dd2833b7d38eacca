// The one rule for calls whose data is still loading.
//
// Such a call is *pending*: its commands stay on the control thread until the data is there, so a
// load that fails changes nothing. Other calls pass it, unless they concern the same thing:
//
// - A later call that only adjusts what the pending call starts or sets *follows* it, and is sent
//   right behind it. So the later value wins, and nothing that is heard is held up.
// - A later call that must act now (a stop, another start, a set of many voices) *sends it ahead*.
//   Its starts then take their slots and channels in order, and are silent until the data is there.
//
// A manual clock changes nothing in this. It only lets no time pass, and no message in, meanwhile.
#ifndef FFSND_STATE_PENDING_H
#define FFSND_STATE_PENDING_H

#include "server/state/call.h"

// Fails with `limit` if the client may not have this call's commands as well.
bool call_has_room(struct call *call);
// Whether it will follow an earlier call that is pending.
bool call_follows(const struct call *call);
// When a handler returns. Gives false, with the fault set, if the call is refused. Either way the
// caller answers, and then ends the handler's own wait with call_resume().
bool call_accept(struct call *call, bool succeeded);
// Ends a wait. `fault` is NULL after success. The call may be gone afterwards.
void call_resume(struct call *call, const struct fault *fault);
// Waits for a job of the call's client. The job's `done` must resume the call.
void call_start_job(struct call *call, struct job *job, enum job_kind kind, enum wait wait);

// Treats a call's data as still loading until call_release(), with no manual clock waiting for it.
// Call it before the handler runs.
void call_hold(struct call *call);
void call_release(struct call *call, const struct fault *fault);

// A start of the client's that has not been sent yet: of that voice, or on that music channel.
bool pending_has_start(const struct client *client, enum mix_op op, uint64_t voice_or_channel);
// The client is leaving: nothing of its pending calls is sent.
void pending_abandon(struct client *client);

#endif
