// The part of the transport that writes calls, which is the same on every system.
#include "client-lib/base/pack.h"
#include "client-lib/base/transport.h"

void transport_pack(struct transport *transport, struct buffer *output, uint32_t id,
		    const char *method, struct ffsnd_value params) {
	transport->messages++;
	pack_array(output, id ? 4 : 3);
	pack_int(output, id ? MESSAGE_REQUEST : MESSAGE_NOTIFICATION);
	if (id) {
		pack_int(output, id);
	}
	pack_text(output, method);
	pack_array(output, params.size ? 1 : 0);
	pack_value(output, params);
}

bool transport_queue(struct transport *transport, uint32_t id, const char *method,
		     struct ffsnd_value params) {
	if (!buffer_reserve(&transport->output,
			    ENVELOPE_BYTES_MAX + strlen(method) + params.size)) {
		return false;
	}
	transport_pack(transport, &transport->output, id, method, params);
	return true;
}
