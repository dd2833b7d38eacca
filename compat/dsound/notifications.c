#include "compat/dsound/notifications.h"

#include <stdlib.h>
#include <string.h>

static int compare(const void *first, const void *second) {
	const DSBPOSITIONNOTIFY *a = first, *b = second;
	return (a->dwOffset > b->dwOffset) - (a->dwOffset < b->dwOffset);
}

HRESULT notifications_replace(struct notifications *notifications,
			      const DSBPOSITIONNOTIFY *positions, DWORD count, DWORD size) {
	if ((count && !positions) || count > DSBNOTIFICATIONS_MAX) {
		return DSERR_INVALIDPARAM;
	}
	DWORD offsets = 0;
	for (DWORD i = 0; i < count; i++) {
		bool is_stop = positions[i].dwOffset == (DWORD)DSBPN_OFFSETSTOP;
		if (!is_stop && positions[i].dwOffset >= size) {
			return DSERR_INVALIDPARAM;
		}
		offsets += !is_stop;
	}
	DSBPOSITIONNOTIFY *copy = NULL;
	if (count) {
		copy = malloc(count * sizeof(*copy));
		if (!copy) {
			return DSERR_OUTOFMEMORY;
		}
		memcpy(copy, positions, count * sizeof(*copy));
		qsort(copy, count, sizeof(*copy), compare);
	}
	free(notifications->positions);
	*notifications = (struct notifications){copy, count, offsets};
	return DS_OK;
}

void notifications_finish(struct notifications *notifications) {
	free(notifications->positions);
}

void notifications_seek(struct notifications *notifications, DWORD offset) {
	notifications->cursor = offset;
	notifications->passed = 0;
}

void notifications_pass(struct notifications *notifications, DWORD bytes, DWORD size) {
	// Whole rounds beyond the first are not made up for.
	DWORD passed = notifications->passed + bytes;
	notifications->passed = passed < 2 * size ? passed : size + passed % size;
}

// The first position at or after the cursor, going round.
static DWORD find_next(const struct notifications *notifications) {
	DWORD low = 0, high = notifications->count_of_offsets;
	while (low < high) {
		DWORD middle = (low + high) / 2;
		if (notifications->positions[middle].dwOffset < notifications->cursor) {
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return low % notifications->count_of_offsets;
}

DWORD notifications_signal(struct notifications *notifications, DWORD size) {
	const DSBPOSITIONNOTIFY *positions = notifications->positions;
	for (HANDLE last = INVALID_HANDLE_VALUE; notifications->count_of_offsets;) {
		DWORD i = find_next(notifications), offset = positions[i].dwOffset;
		DWORD step = (offset + size - notifications->cursor) % size + 1;
		if (step > notifications->passed) {
			return step - notifications->passed;
		}
		if (positions[i].hEventNotify == last) {
			return 0;
		}
		for (; i < notifications->count && positions[i].dwOffset == offset; i++) {
			SetEvent(last = positions[i].hEventNotify);
		}
		notifications->cursor = (offset + 1) % size;
		notifications->passed -= step;
	}
	return MAXDWORD;
}

void notifications_signal_all(struct notifications *notifications, DWORD size) {
	while (!notifications_signal(notifications, size)) {
	}
}

void notifications_signal_stop(struct notifications *notifications, DWORD size) {
	notifications_signal_all(notifications, size);
	for (DWORD i = notifications->count_of_offsets; i < notifications->count; i++) {
		SetEvent(notifications->positions[i].hEventNotify);
	}
}
