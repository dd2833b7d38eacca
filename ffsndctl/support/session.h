// A connection to the daemon, through libffsnd, with parameters and results as JSON values.
#ifndef FFSNDCTL_SESSION_H
#define FFSNDCTL_SESSION_H

#include <ffsnd.h>

#include "ffsndctl/support/request.h"

#define SESSION_OPERATOR "operator"

struct session {
	struct ffsnd *ffsnd;
	json_t *hello;          // the daemon's answer
	enum ffsnd_error error; // of the latest call
	bool reconnects;
};

// Creates a client called `name`, or joins the operator if that is NULL; --as overrides both.
// Calls then wait for as long as they take. Close the session even if this fails.
bool session_open(struct session *session, const struct request *request, const char *name,
		  struct fault *fault);
// The same, but the session outlives the daemon, as a game's does. With --as it does not, since
// that client is another program's to restore.
bool session_open_reconnecting(struct session *session, const struct request *request,
			       const char *name, struct fault *fault);
// Founds or joins the client that these parameters of hello describe. Of `options` it uses the
// rest.
bool session_greet(struct session *session, const json_t *hello,
		   struct ffsnd_connect_options options, struct fault *fault);
// As session_open(), but with the parameters of a hello. NULL joins the operator.
bool session_open_as(struct session *session, const struct request *request, const json_t *hello,
		     struct fault *fault);
bool session_connect(struct session *session, const char *name,
		     struct ffsnd_connect_options options, struct fault *fault);
void session_close(struct session *session);

// The result, or NULL on failure. `params` may be NULL.
json_t *session_call(struct session *session, const char *method, json_t *params,
		     struct fault *fault);
// For a call whose result does not matter. Takes `params`.
bool session_do(struct session *session, const char *method, json_t *params, struct fault *fault);
// Turns what a libffsnd call returned into a fault.
bool session_check(struct session *session, int64_t returned, struct fault *fault);
// Delivers events, after sleeping until one comes, the time is up or the user interrupts.
bool session_wait(struct session *session, int timeout_ms, struct fault *fault);

#endif
