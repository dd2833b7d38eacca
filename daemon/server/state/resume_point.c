#include "server/state/resume_point.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/hash.h"

// Hashing all of 64 MiB would hold the control thread up. Its size and three parts tell it apart.
#define HASHED_BYTES_MAX (64 << 10)

#define point_of(pointer) CONTAINER_OF(pointer, struct resume_point, link)

uint64_t resume_point_key(const struct music_request *request) {
	uint64_t hash = hash_bytes(HASH_START, &request->sequence, sizeof(request->sequence));
	for (unsigned i = 0; i < request->path_count; i++) {
		hash = hash_bytes(hash, request->paths[i], strlen(request->paths[i]) + 1);
	}
	if (request->bytes) {
		size_t part = MIN(request->size, HASHED_BYTES_MAX);
		hash = hash_bytes(hash, &request->size, sizeof(request->size));
		hash = hash_bytes(hash, request->bytes, part);
		hash = hash_bytes(hash, request->bytes + (request->size - part) / 2, part);
		hash = hash_bytes(hash, request->bytes + request->size - part, part);
	}
	return hash >> 11; // 53 bits, which any language holds exactly
}

static struct resume_point *find(const struct resume_points *points, uint64_t key) {
	list_for_each(link, &points->points) {
		if (point_of(link)->key == key) {
			return point_of(link);
		}
	}
	return NULL;
}

static void forget(struct resume_points *points, struct resume_point *point) {
	list_remove(&point->link);
	free(point);
	points->count--;
}

double resume_point_get(const struct resume_points *points, uint64_t key) {
	const struct resume_point *point = find(points, key);
	return point ? point->position_ms : 0;
}

void resume_point_set(struct resume_points *points, uint64_t key, double position_ms) {
	struct resume_point *point = find(points, key);
	if (!point && position_ms > 0 && points->count == RESUME_POINTS_MAX) {
		point = point_of(points->points.next);
	}
	if (point) {
		forget(points, point);
	}
	if (position_ms > 0 && (point = malloc(sizeof(*point)))) {
		*point = (struct resume_point){.key = key, .position_ms = position_ms};
		list_append(&points->points, &point->link);
		points->count++;
	}
}

void resume_points_clear(struct resume_points *points) {
	list_for_each(link, &points->points) {
		forget(points, point_of(link));
	}
}
