// What the daemon sends: the answer to hello, answers to calls, and events.
#include <errno.h>

#include "client-lib/base/names.h"
#include "client-lib/base/value.h"
#include "client-lib/restore/loops.h"
#include "client-lib/restore/replay.h"
#include "client-lib/restore/tracks.h"
#include "client-lib/src/handle.h"

#define PROTOCOL_VERSION 1
// The daemon takes a client's loads in order, a few at a time, so later ones cannot have crashed
// it.
#define SUSPECTS_MAX 8

static int failure_read(struct failure *failure, struct ffsnd_value code,
			struct ffsnd_value message) {
	ffsnd_value_text(message, failure->message, sizeof(failure->message));
	return failure->error = error_from_code(code);
}

static int failure_read_pair(struct failure *failure, struct ffsnd_value pair) {
	return failure_read(failure, ffsnd_value_item(pair, 0), ffsnd_value_item(pair, 1));
}

// The daemon ends a play with a chosen id that it accepted and could not open, before it answers.
// That event is still in the journal, behind the play, and is no news of any other track.
static bool claim_ending(const struct journal *journal, int64_t track) {
	for (size_t i = journal_count(journal); i-- > 0;) {
		struct entry *entry = journal_at(journal, i);
		if (entry->method != METHOD_MUSIC_ENDED || entry->verdict != VERDICT_DONE) {
			continue;
		}
		struct ffsnd_value fields = journal_call(journal, entry).params;
		if (map_int(fields, "pending") && map_int(fields, "track") == track) {
			entry->verdict = VERDICT_FAILED;
			return true;
		}
	}
	return false;
}

static void end_play(void *user, const struct call *call) {
	struct ffsnd *ffsnd = user;
	enum ffsnd_reason reason =
		call->origin == ORIGIN_RESTORE ? FFSND_REASON_LOST : FFSND_REASON_FAILED;
	int64_t voice = map_int(call->params, "voice"), track = map_int(call->params, "track");
	if (method_starts_voice(call->method) && voice) {
		events_add_ending(&ffsnd->events, FFSND_EVENT_VOICE_ENDED, voice, 0, reason);
	} else if (method_starts_music(call->method) &&
		   (track ? !claim_ending(&ffsnd->journal, track) : reason == FFSND_REASON_LOST)) {
		events_add_ending(&ffsnd->events, FFSND_EVENT_MUSIC_ENDED,
				  map_int(call->params, "channel"), track, reason);
	}
}

void answers_end_plays(struct ffsnd *ffsnd, const struct call *call) {
	call_visit(call, end_play, ffsnd);
}

static void report_failure(struct ffsnd *ffsnd, const struct call *call,
			   const struct failure *failure) {
	if (call->origin != ORIGIN_LIBRARY) {
		events_add_error(&ffsnd->events, method_names[call->method], failure->error,
				 failure->message);
		answers_end_plays(ffsnd, call);
	}
}

static void send_own(void *user, const struct call *call) {
	struct ffsnd *ffsnd = user;
	ffsnd->journal.may_hold_suspects |= call->suspicion != SUSPICION_NONE;
	// The parameters are empty only if there was no memory to write them.
	if (!call->params.size || !submit_call(ffsnd, call)) {
		report_failure(ffsnd, call,
			       &(struct failure){FFSND_ERROR_NO_MEMORY, "out of memory"});
	}
}

static bool receive_hello(struct ffsnd *ffsnd, struct ffsnd_value error, struct ffsnd_value hello) {
	if (!value_is_nil(error)) {
		// A daemon of the first release knows no `share`.
		if (failure_read_pair(&ffsnd->absence, error) == FFSND_ERROR_BAD_ARGUMENT &&
		    strstr(ffsnd->absence.message, "share") && ffsnd->offers_sharing &&
		    connection_greet(ffsnd, false)) {
			return true;
		}
	} else if (map_int(hello, "protocol") != PROTOCOL_VERSION) {
		failure_set(&ffsnd->absence, FFSND_ERROR_UNSUPPORTED,
			    "%s does not speak protocol %d of ffsnd", ffsnd->socket_path,
			    PROTOCOL_VERSION);
	} else {
		buffer_clear(&ffsnd->hello);
		pack_value(&ffsnd->hello, hello);
		ffsnd->link = LINK_OPEN;
		autostart_note_open(&ffsnd->autostart);
		ffsnd->events.client = map_int(hello, "client");
		sharing_begin(ffsnd, hello);
		struct call_sink sink = {send_own, ffsnd};
		replay_audible(&ffsnd->restore, hello, &sink);
		// The daemon can begin while the rest is copied. A later write meets any error
		// again.
		connection_write(ffsnd);
		replay_loads(&ffsnd->restore, &sink);
		if (!ffsnd->connecting) {
			events_add_reconnected(&ffsnd->events, hello);
		}
		return true;
	}
	connection_close(ffsnd, 0);
	return false;
}

static void receive_answer(struct ffsnd *ffsnd, uint32_t id, struct ffsnd_value error,
			   struct ffsnd_value result) {
	bool failed = !value_is_nil(error), awaited = id && id == ffsnd->awaited;
	if (awaited) {
		ffsnd->awaited = 0;
		pack_value(&ffsnd->result, result);
		ffsnd->answer = failed                 ? failure_read_pair(&ffsnd->failure, error)
				: ffsnd->result.failed ? fail_no_memory(ffsnd)
						       : FFSND_OK;
		// Beside a state, it is a frame of a voice's sound.
		if (map_has(result, "frame") && !map_has(result, "state")) {
			notes_see_frame(&ffsnd->plays, map_int(result, "frame"));
			restore_state_see_frame(&ffsnd->restore, map_int(result, "frame"),
						ffsnd->drained_ns, now_ns());
		}
	}
	struct entry *entry = journal_find(&ffsnd->journal, id);
	if (!entry || entry->verdict != VERDICT_AWAITED) {
		sharing_take_answer(ffsnd, id, result);
		streams_take_answer(ffsnd->streams, id, result);
		return;
	}
	entry->verdict = failed ? VERDICT_FAILED : VERDICT_DONE;
	entry->suspicion = SUSPICION_NONE;
	// It came between these two times. Restored music is better moved on needlessly than left
	// late.
	entry->time_ns = entry->origin == ORIGIN_RESTORE ? now_ns() : ffsnd->drained_ns;
	struct call call = journal_call(&ffsnd->journal, entry);
	call.result = result;
	notes_take_answer(sharing_note(ffsnd, id), &call, failed, awaited);
	if (!failed) {
		entry_keep_result(entry, result);
		if (rules[entry->method].kind == KIND_SOUND) {
			streams_note(ffsnd->streams, &call);
		}
	} else if (!awaited) {
		struct failure failure;
		failure_read_pair(&failure, error);
		report_failure(ffsnd, &call, &failure);
	}
}

static void receive_event(struct ffsnd *ffsnd, struct ffsnd_value name, struct ffsnd_value fields) {
	events_add(&ffsnd->events, name, fields);
	if (map_int(fields, "client") == ffsnd->events.client) {
		notes_take_event(&ffsnd->plays, event_type(name), fields);
	}
	struct call call = {.params = fields, .time_ns = ffsnd->drained_ns};
	switch (event_type(name)) {
	case FFSND_EVENT_VOICE_ENDED:
		call.method = METHOD_VOICE_ENDED;
		break;
	case FFSND_EVENT_MUSIC_ENDED:
		call.method = METHOD_MUSIC_ENDED;
		break;
	case FFSND_EVENT_MUSIC_POSITION:
		call.method = METHOD_MUSIC_POSITION;
		restore_state_see_frame(&ffsnd->restore, map_int(fields, "frame"),
					ffsnd->drained_ns, now_ns());
		call.time_ns = clock_time_of(ffsnd->restore.clock, map_int(fields, "frame"));
		break;
	default:
		return;
	}
	if (map_int(fields, "client") == ffsnd->events.client) {
		journal_add(&ffsnd->journal, &call, VERDICT_DONE, NULL);
	}
}

bool answers_receive(struct ffsnd *ffsnd, struct ffsnd_value message) {
	struct cursor cursor = cursor_open(message);
	uint64_t count = cursor.left;
	int64_t type = ffsnd_value_int(cursor_next(&cursor));
	struct ffsnd_value subject = cursor_next(&cursor);
	struct ffsnd_value third = cursor_next(&cursor);
	if (type == MESSAGE_RESPONSE && count == 4) {
		if (ffsnd->link == LINK_GREETING) {
			return receive_hello(ffsnd, third, cursor_next(&cursor));
		}
		receive_answer(ffsnd, (uint32_t)ffsnd_value_int(subject), third,
			       cursor_next(&cursor));
		return true;
	}
	struct ffsnd_value fields = ffsnd_value_item(third, 0);
	if (type != MESSAGE_NOTIFICATION || count != 3 || !fields.size) {
		connection_close(ffsnd, EPROTO);
		return false;
	}
	if (ffsnd->link == LINK_OPEN) {
		receive_event(ffsnd, subject, fields);
	} else if (event_type(subject) == FFSND_EVENT_ERROR) {
		failure_read(&ffsnd->absence, ffsnd_value_get(fields, "code"),
			     ffsnd_value_get(fields, "message"));
		connection_close(ffsnd, 0);
		return false;
	}
	return true;
}

static void find_change(void *changing, const struct call *call) {
	*(bool *)changing |= method_starts_music(call->method) || call->method == METHOD_MUSIC_SEEK;
}

// A seek sent now would wait behind a restore's loads, or undo a start or a seek of the game's.
static bool may_seek(const struct journal *journal) {
	bool waits = false;
	for (size_t i = 0; i < journal_count(journal) && !waits; i++) {
		struct call call = journal_call(journal, journal_at(journal, i));
		waits = call.origin == ORIGIN_RESTORE;
		call_visit(&call, find_change, &waits);
	}
	return !waits;
}

void answers_settle(struct ffsnd *ffsnd) {
	struct journal *journal = &ffsnd->journal;
	int64_t deadline_ns = 0;
	ffsnd->is_unsettled = false;
	while (journal_count(journal) && journal_at(journal, 0)->verdict != VERDICT_AWAITED) {
		// Bulk data is copied here, and a level's worth would take the game's whole frame.
		if (journal_at(journal, 0)->kept && ffsnd->link == LINK_OPEN) {
			deadline_ns = deadline_ns ? deadline_ns : now_ns() + STEP_NS;
			if ((ffsnd->is_unsettled = now_ns() > deadline_ns)) {
				break;
			}
		}
		if (journal_at(journal, 0)->verdict == VERDICT_DONE) {
			struct call call = journal_call(journal, journal_at(journal, 0));
			call.time_ns = call.time_ns ? call.time_ns : now_ns();
			restore_state_note(&ffsnd->restore, &call);
		}
		journal_drop_first(journal);
	}
	if (ffsnd->link != LINK_OPEN) {
		restore_state_advance(&ffsnd->restore, now_ns());
		return;
	}
	sharing_ask(ffsnd);
	struct call_sink sink = {send_own, ffsnd};
	loops_ask(&ffsnd->restore, &sink);
	if (tracks_are_behind(&ffsnd->restore) && may_seek(journal)) {
		tracks_catch_up(&ffsnd->restore, &sink);
	}
}

static void give_up(struct ffsnd *ffsnd, const struct call *call) {
	char subject[MESSAGE_SIZE / 2];
	struct ffsnd_value path = ffsnd_value_get(call->params, "path");
	ffsnd_value_text(path.size ? path : ffsnd_value_get(call->params, "sound"), subject,
			 sizeof(subject));
	struct failure failure;
	failure_set(&failure, FFSND_ERROR_CORRUPT,
		    "%s: %s%sgiven up, since ffsndd died twice while loading nothing else",
		    method_names[call->method], subject, *subject ? ": " : "");
	report_failure(ffsnd, call, &failure);
}

static bool was_loading(const struct ffsnd *ffsnd, const struct entry *entry) {
	return entry->verdict == VERDICT_AWAITED && method_reads_file(entry->method) &&
	       entry->sent_at <= ffsnd->transport.sent;
}

// The loads that were under way at a crash are tried one at a time by the next restore. Only one
// that is alone at two crashes is given up.
static void blame_loads(struct ffsnd *ffsnd) {
	struct journal *journal = &ffsnd->journal;
	struct entry *suspects[SUSPECTS_MAX];
	size_t count = 0;
	for (size_t i = 0; i < journal_count(journal) && count < SUSPECTS_MAX; i++) {
		if (was_loading(ffsnd, journal_at(journal, i))) {
			suspects[count++] = journal_at(journal, i);
		}
	}
	if (count == 1 && suspects[0]->suspicion == SUSPICION_ALONE) {
		suspects[0]->verdict = VERDICT_FAILED;
		struct call call = journal_call(journal, suspects[0]);
		give_up(ffsnd, &call);
	}
	for (size_t i = 0; i < count; i++) {
		suspects[i]->suspicion = count == 1 ? SUSPICION_ALONE : SUSPICION_SHARED;
	}
}

void answers_abandon(struct ffsnd *ffsnd) {
	struct journal *journal = &ffsnd->journal;
	blame_loads(ffsnd);
	for (size_t i = 0; i < journal_count(journal); i++) {
		struct entry *entry = journal_at(journal, i);
		if (entry->verdict == VERDICT_AWAITED) {
			entry->verdict = VERDICT_DONE;
			entry->time_ns = ffsnd->drained_ns;
		}
	}
	answers_settle(ffsnd);
}
