// One list of handlers for each file of this folder.
#ifndef FFSND_METHODS_HANDLERS_H
#define FFSND_METHODS_HANDLERS_H

#include "server/rpc/dispatch.h"

extern const struct handler bank_handlers[], batch_handlers[], clock_handlers[], decoder_handlers[],
	hello_handlers[], listener_handlers[], mix_handlers[], music_handlers[], output_handlers[],
	record_handlers[], route_handlers[], session_handlers[], settings_handlers[],
	sound_handlers[], status_handlers[], stream_handlers[], voice_handlers[],
	writable_handlers[];

#endif
