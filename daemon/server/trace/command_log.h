// Finds the frame that each command takes effect on, for `command` events and for traces.
//
// A mark goes to the mixer just ahead of the call's orders, and comes back with its frame. If the
// call waits for data, a second mark waits at its gate.
#ifndef FFSND_COMMAND_LOG_H
#define FFSND_COMMAND_LOG_H

#include "server/rpc/call.h"
#include "server/rpc/event.h"

static inline bool command_log_is_wanted(const struct server *server) {
	return server->trace || (server->topics & TOPIC_COMMANDS);
}

// Once the handler has succeeded, and before its orders are sent.
void command_log_accept(struct call *call, bool waits);
// Where a start with `resume` was found to begin.
void command_log_resume(struct call *call, double offset_ms);
// When a call's waits are over.
void command_log_complete(struct call *call);
void command_log_leave(struct client *client);
// Before MIX_SETUP or MIX_VOLUME is sent.
void command_log_setting(struct server *server, const struct mix_command *mix);

#endif
