// Calls on their way out: commands within their limit, batches, and calls that wait.
#include "client-lib/base/value.h"
#include "client-lib/src/handle.h"

#define BATCH_CALLS_MAX 256
// The daemon answers at once all but loads, so only a stuck one leaves this many unanswered.
#define JOURNAL_CALLS_MAX ((size_t)1 << 18)
#define OFFLINE_CALLS_MAX 1024
#define STREAM_WAIT_NS (100 * NS_PER_MS)

static bool queue(struct ffsnd *ffsnd, uint32_t id, const char *method, struct ffsnd_value params,
		  struct kept *kept) {
	return uploads_queue_call(&ffsnd->uploads, &ffsnd->transport, id, method, params, kept);
}

uint32_t submit_call(struct ffsnd *ffsnd, const struct call *call) {
	bool open = ffsnd->link == LINK_OPEN;
	moves_journal(ffsnd);
	// A buffer that the call has stretched is handed over, which saves copying it.
	struct entry *entry =
		journal_add(&ffsnd->journal, call, open ? VERDICT_AWAITED : VERDICT_DONE,
			    call->params.size > RESERVED_PARAMS_BYTES ? &ffsnd->params : NULL);
	if (!ffsnd->params.data) {
		buffer_reserve(&ffsnd->params, RESERVED_PARAMS_BYTES);
	}
	if (!entry) {
		return 0;
	}
	uint32_t id = journal_id(&ffsnd->journal, entry);
	// The journal holds a suspect and all after it back, so no data may be left to follow it.
	if (open && ((call->suspicion && !uploads_drain(&ffsnd->uploads, &ffsnd->transport)) ||
		     !queue(ffsnd, id, method_names[call->method], call->params,
			    call->suspicion ? NULL : entry->kept))) {
		entry->verdict = VERDICT_FAILED;
		return 0;
	}
	entry->sent_at = transport_end(&ffsnd->transport);
	notes_take_call(sharing_note(ffsnd, id), call);
	if (entry->kept && ffsnd->uploads.ring && call->origin == ORIGIN_GAME) {
		uploads_continue(&ffsnd->uploads, &ffsnd->transport, call->params.size);
	}
	return id;
}

// Bulk data has a limit of its own, and one other command at a time may be larger than the whole
// limit. Neither counts, so that the play which follows fits.
static bool has_room(const struct ffsnd *ffsnd, const struct call *call, bool stops) {
	size_t size = call->params.size;
	const struct transport *transport = &ffsnd->transport;
	size_t calls = journal_count(&ffsnd->journal);
	if (ffsnd->link != LINK_OPEN) {
		return calls < OFFLINE_CALLS_MAX;
	}
	if (call_is_bulk(call)) {
		return ffsnd->journal.kept_bytes + size <= UPLOAD_BYTES_MAX &&
		       calls < JOURNAL_CALLS_MAX;
	}
	bool bulk_unsent = ffsnd->bulk_end > transport->sent;
	size_t unsent =
		bulk_unsent ? transport_end(transport) - ffsnd->bulk_end : transport->output.size;
	size_t share = stops ? 2 : 1;
	if (size > UNSENT_BYTES_MAX / 2) {
		return !bulk_unsent && unsent < UNSENT_BYTES_MAX && calls < JOURNAL_CALLS_MAX;
	}
	return unsent + size <= share * UNSENT_BYTES_MAX && calls < share * JOURNAL_CALLS_MAX;
}

static bool is_remembered(const struct ffsnd *ffsnd, const struct call *call) {
	bool is_set = call->method == METHOD_VOICE_SET || call->method == METHOD_LISTENER_SET;
	return call->method != METHOD_OTHER && !(is_set && ffsnd->forgets_sets);
}

bool submit_accepted(struct ffsnd *ffsnd, const struct call *call, const char *name) {
	if (is_remembered(ffsnd, call)) {
		return submit_call(ffsnd, call);
	}
	// It gets no answer, which spares each side a wake-up.
	if (ffsnd->link == LINK_OPEN && !queue(ffsnd, 0, name, call->params, NULL)) {
		return false;
	}
	if (call->method == METHOD_VOICE_SET) {
		notes_take_call(sharing_note(ffsnd, 0), call);
	}
	return true;
}

static int send_command(struct ffsnd *ffsnd, const struct call *call, const char *name,
			bool stops) {
	moves_queue(ffsnd);
	if (!has_room(ffsnd, call, stops)) {
		connection_step(ffsnd);
		if (!has_room(ffsnd, call, stops)) {
			return failure_set(
				&ffsnd->failure, FFSND_ERROR_BUSY, "%s: %s is waiting for ffsndd",
				name, call_is_bulk(call) ? "1 GiB of data" : "1 MiB of commands");
		}
	}
	bool open = ffsnd->link == LINK_OPEN;
	if (!open && ffsnd->once) {
		return fail_offline(ffsnd);
	}
	if (!stops && events_swamped(&ffsnd->events)) {
		return failure_set(&ffsnd->failure, FFSND_ERROR_BUSY,
				   "%s: too many events are waiting for ffsnd_update()", name);
	}
	bool is_bulk = call_is_bulk(call);
	bool queued = submit_accepted(ffsnd, call, name);
	if (open && (is_bulk || call->params.size > UNSENT_BYTES_MAX / 2)) {
		ffsnd->bulk_end = transport_end(&ffsnd->transport);
	}
	// The daemon makes room in the ring only for what it has been told of.
	if (is_bulk && ffsnd->uploads.ring &&
	    (ffsnd->uploads.bytes || uploads_fill_ring(&ffsnd->uploads))) {
		connection_step(ffsnd);
	}
	return queued ? FFSND_OK : fail_no_memory(ffsnd);
}

static int add_to_batch(struct ffsnd *ffsnd, enum method method, const char *name,
			struct ffsnd_value params) {
	struct batch *batch = &ffsnd->batch;
	if (batch->calls.count == BATCH_CALLS_MAX ||
	    batch->bytes.size + params.size > PARAMS_BYTES_MAX) {
		batch->spoiled = true;
		return failure_set(&ffsnd->failure, FFSND_ERROR_LIMIT,
				   "%s: a batch holds at most %d calls and 64 MiB", name,
				   BATCH_CALLS_MAX);
	}
	if (!buffer_reserve(&batch->bytes, params.size + MESSAGE_SIZE)) {
		batch->spoiled = true;
		return fail_no_memory(ffsnd);
	}
	batch->only_stops &= method_stops(method);
	notes_take_batched(&ffsnd->plays, &(struct call){method, .params = params});
	pack_array(container_add(&batch->calls), 2);
	pack_text(&batch->bytes, name);
	if (params.size) {
		pack_value(&batch->bytes, params);
	} else {
		map_begin(&batch->bytes);
	}
	return FFSND_OK;
}

int submit_command(struct ffsnd *ffsnd, enum method method, const char *name,
		   struct ffsnd_value params) {
	if (ffsnd->batch.open) {
		return add_to_batch(ffsnd, method, name, params);
	}
	return send_command(ffsnd, &(struct call){method, .params = params}, name,
			    method_stops(method));
}

int ffsnd_batch_begin(struct ffsnd *ffsnd) {
	if (!ffsnd) {
		return FFSND_ERROR_BAD_ARGUMENT;
	}
	struct batch *batch = &ffsnd->batch;
	if (batch->open) {
		return failure_set(&ffsnd->failure, FFSND_ERROR_BAD_ARGUMENT,
				   "batch: one has already begun");
	}
	buffer_clear(&batch->bytes);
	*batch = (struct batch){.open = true, .only_stops = true, .bytes = batch->bytes};
	notes_begin_batch(&ffsnd->plays);
	batch->params = map_begin(&batch->bytes);
	batch->calls = array_begin(map_add(&batch->params, "calls"));
	return FFSND_OK;
}

int ffsnd_batch_end(struct ffsnd *ffsnd, int64_t at) {
	if (!ffsnd) {
		return FFSND_ERROR_BAD_ARGUMENT;
	}
	struct batch *batch = &ffsnd->batch;
	if (!batch->open) {
		return failure_set(&ffsnd->failure, FFSND_ERROR_BAD_ARGUMENT,
				   "batch: none has begun");
	}
	batch->open = false;
	if (at) {
		pack_int(map_add(&batch->params, "at"), at);
	}
	struct call call = {METHOD_BATCH, .params = buffer_value(&batch->bytes)};
	int status;
	if (batch->bytes.failed) {
		status = fail_no_memory(ffsnd);
	} else if (batch->spoiled) {
		status = failure_set(&ffsnd->failure, FFSND_ERROR_BAD_ARGUMENT,
				     "batch: one of its calls failed, so none was sent");
	} else {
		status = send_command(ffsnd, &call, "batch", batch->only_stops);
	}
	notes_end_batch(&ffsnd->plays);
	if (status < 0) {
		answers_end_plays(ffsnd, &call); // the game already holds their ids
	}
	return status;
}

// A call that the daemon never sees is still kept for the next one, but for a play: the game is
// told that it failed, and would not know that it has a sound to stop.
static int request_offline(struct ffsnd *ffsnd, const struct call *call) {
	if (!ffsnd->once && call->method != METHOD_OTHER && call->method != METHOD_SOUND_INFO &&
	    !method_starts_voice(call->method)) {
		submit_call(ffsnd, call);
		answers_settle(ffsnd);
		connection_set_alarm(ffsnd);
	}
	return fail_offline(ffsnd);
}

uint32_t submit_query(struct ffsnd *ffsnd, const char *name, struct ffsnd_value params) {
	ffsnd->last_query = ffsnd->last_query % (JOURNAL_ID_BIT - 1) + 1;
	return queue(ffsnd, ffsnd->last_query, name, params, NULL) ? ffsnd->last_query : 0;
}

static void query_stream(struct ffsnd *ffsnd, struct stream_level *stream) {
	uint8_t bytes[2 * STREAM_NAME_SIZE];
	struct buffer buffer = {.data = bytes, .room = sizeof(bytes)};
	struct container params = map_begin(&buffer);
	pack_text(map_add(&params, "sound"), stream->name);
	stream->query = submit_query(ffsnd, "stream.status", buffer_value(&buffer));
	stream->written_at_query = stream->written;
	stream->query_ns = now_ns();
}

// Asking from half full on means that only a write to a nearly full stream has to wait. If the
// answer is slow the write is sent, and the daemon reports an overflow as an event.
int submit_stream_bytes(struct ffsnd *ffsnd, const char *sound, size_t size) {
	struct stream_level *stream = sound && *sound ? streams_find(ffsnd->streams, sound) : NULL;
	if (!stream || ffsnd->batch.open) {
		return FFSND_OK;
	}
	bool is_fresh = false;
	while (*stream->name && stream->written - stream->played + size > stream->capacity) {
		if (!stream->query && is_fresh) {
			return failure_set(&ffsnd->failure, FFSND_ERROR_LIMIT,
					   "stream.write: \"%s\" would have over 2 s queued, so "
					   "nothing was written",
					   sound);
		}
		if (!stream->query) {
			query_stream(ffsnd, stream);
			is_fresh = true;
		} else if (!transport_wait(&ffsnd->transport, stream->query_ns + STREAM_WAIT_NS)) {
			break;
		}
		connection_step(ffsnd);
	}
	if (!stream->query && stream->written - stream->played > stream->capacity / 2) {
		query_stream(ffsnd, stream);
	}
	stream->written += size;
	return FFSND_OK;
}

// Calls that timed out leave their bytes behind, so the limit on what is unsent holds here too.
static bool wait_for_room(struct ffsnd *ffsnd, int64_t deadline_ns) {
	while (ffsnd->link == LINK_OPEN && ffsnd->transport.output.size > UNSENT_BYTES_MAX) {
		if (!transport_wait(&ffsnd->transport, deadline_ns)) {
			return false;
		}
		connection_step(ffsnd);
	}
	return true;
}

int submit_request(struct ffsnd *ffsnd, const char *name, struct ffsnd_value params,
		   int timeout_ms) {
	struct call call = {method_find(text_bytes(name)), .params = params};
	int64_t deadline_ns = deadline_after(timeout_ms);
	moves_flush(ffsnd);
	if (ffsnd->link != LINK_OPEN) {
		connection_step(ffsnd);
	}
	if (wait_for_room(ffsnd, deadline_ns)) {
		if (ffsnd->link != LINK_OPEN) {
			return request_offline(ffsnd, &call);
		}
		ffsnd->awaited = call.method == METHOD_OTHER ? submit_query(ffsnd, name, params)
							     : submit_call(ffsnd, &call);
		if (!ffsnd->awaited) {
			return fail_no_memory(ffsnd);
		}
		buffer_clear(&ffsnd->result); // only now, since `params` may have been a part of it
		do {
			connection_step(ffsnd);
		} while (ffsnd->awaited && ffsnd->link == LINK_OPEN &&
			 connection_wait(ffsnd, deadline_ns));
		if (!ffsnd->awaited) {
			return ffsnd->answer;
		}
		ffsnd->awaited = 0;
	}
	if (ffsnd->link != LINK_OPEN) {
		return fail_offline(ffsnd);
	}
	return failure_set(&ffsnd->failure, FFSND_ERROR_TIMEOUT, "%s: no answer within %d ms", name,
			   timeout_ms);
}
