// For the methods that take music by `path`, `data` or `stems`.
#ifndef FFSND_METHODS_MUSIC_H
#define FFSND_METHODS_MUSIC_H

#include "music/music.h"
#include "server/rpc/request.h"

// Both must be freed even after a failure. `kept` holds the request's bytes.
bool music_source_read(struct call *call, struct music_request *request,
		       struct creating_call *kept);
void music_source_free(struct music_request *request, struct creating_call *kept);
// Gives a request without instruments the operator's.
void music_source_add_instruments(const struct call *call, struct music_request *request);

#endif
