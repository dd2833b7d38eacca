// Maps the memory that the daemon offers in its answer to hello, and keeps the peeks informed.
#include "client-lib/base/system.h"
#include "client-lib/base/value.h"
#include "client-lib/src/handle.h"

// The descriptors come in the order of these calls. Through a relay none does.
static void *map(struct ffsnd *ffsnd, struct ffsnd_value offer, size_t size, bool writable,
		 bool *by_path) {
	char path[64];
	if (!ffsnd_value_text(offer, path, sizeof(path))) {
		return NULL;
	}
	int descriptor = transport_take_descriptor(&ffsnd->transport);
	*by_path = descriptor < 0;
	return system_map(descriptor, path, size, writable);
}

void sharing_begin(struct ffsnd *ffsnd, struct ffsnd_value hello) {
	struct ffsnd_value shared = ffsnd_value_get(hello, "shared");
	bool by_path = false;
	ffsnd->table = map(ffsnd, ffsnd_value_get(shared, "status"), sizeof(*ffsnd->table), false,
			   &by_path);
	ffsnd->uploads.ring = map(ffsnd, ffsnd_value_get(shared, "ring"),
				  sizeof(struct upload_ring), true, &by_path);
	if (ffsnd->table) {
		ffsnd->moves.ring = map(ffsnd, ffsnd_value_get(shared, "moves"),
					sizeof(struct move_ring), true, &by_path);
		ffsnd->moves.published = ffsnd->moves.head = ffsnd->moves.tail = 0;
	}
	ffsnd->uploads.may_follow = shared.size && !map_int(shared, "manual_clock");
	// A system that has no descriptors has no CLOCK_MONOTONIC either.
	plays_connect(&ffsnd->plays, hello, ffsnd->table, by_path);
	notes_see_frame(&ffsnd->plays, map_int(hello, "frame"));
}

void sharing_end(struct ffsnd *ffsnd) {
	if (ffsnd->moves.ring) {
		moves_queue(ffsnd);
		moves_journal(ffsnd);
		system_unmap(ffsnd->moves.ring, sizeof(struct move_ring));
		ffsnd->moves.ring = NULL;
	}
	plays_disconnect(&ffsnd->plays);
	if (ffsnd->table) {
		system_unmap(ffsnd->table, sizeof(*ffsnd->table));
		ffsnd->table = NULL;
	}
	if (ffsnd->uploads.ring) {
		system_unmap(ffsnd->uploads.ring, sizeof(struct upload_ring));
	}
	uploads_clear(&ffsnd->uploads);
	buffer_free(&ffsnd->questions);
}

struct question {
	uint32_t id;
	uint64_t voice, message;
};

void sharing_ask(struct ffsnd *ffsnd) {
	if (!ffsnd->has_watched || ffsnd->questions.size ||
	    now_ns() < ffsnd->asked_ns + QUESTION_INTERVAL_NS) {
		return;
	}
	ffsnd->has_watched = false;
	ffsnd->asked_ns = now_ns();
	for (struct play *play = NULL; (play = id_table_next(&ffsnd->plays.voices, play));) {
		if (play->is_watched &&
		    buffer_reserve(&ffsnd->questions, sizeof(struct question))) {
			uint8_t bytes[32];
			struct buffer buffer = {.data = bytes, .room = sizeof(bytes)};
			struct container params = map_begin(&buffer);
			pack_int(map_add(&params, "voice"), (int64_t)play->key);
			uint32_t id = submit_query(ffsnd, "voice.status", buffer_value(&buffer));
			struct question question = {id, play->key, ffsnd->transport.messages};
			buffer_append(&ffsnd->questions, &question, id ? sizeof(question) : 0);
			play->is_watched = false;
		}
	}
}

// They are answered in order, but for one that is refused.
void sharing_take_answer(struct ffsnd *ffsnd, uint32_t id, struct ffsnd_value result) {
	const struct question *questions = (void *)ffsnd->questions.data;
	for (size_t i = 0; i < ffsnd->questions.size / sizeof(*questions); i++) {
		if (questions[i].id == id) {
			struct play *play = id_table_find(&ffsnd->plays.voices, questions[i].voice);
			if (play && play->message < questions[i].message &&
			    (!ffsnd->plays.open_batch || play->batch != ffsnd->plays.open_batch)) {
				play_correct(&ffsnd->plays, play, result);
			}
			buffer_take(&ffsnd->questions, (i + 1) * sizeof(*questions));
			return;
		}
	}
}

struct note sharing_note(struct ffsnd *ffsnd, uint32_t id) {
	return (struct note){&ffsnd->plays, ffsnd->transport.messages, id,
			     ffsnd->restore.clock.epoch_ns};
}

void sharing_take_ending(struct events *events, enum ffsnd_event_type type, int64_t subject,
			 int64_t track, enum ffsnd_reason reason) {
	notes_take_ending(&CONTAINER_OF(events, struct ffsnd, events)->plays, type, subject, track,
			  reason);
}
