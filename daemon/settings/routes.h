// The operator's routes: which buses and clients play on another device than the main one.
#ifndef FFSND_SETTING_ROUTES_H
#define FFSND_SETTING_ROUTES_H

#include "protocol/schema.h"

#define ROUTES_MAX 32

enum route_kind {
	ROUTE_BUS,
	ROUTE_CLIENT,
};

struct route_setting {
	enum route_kind kind;
	char name[NAME_BYTES_MAX + 1], device[NAME_BYTES_MAX + 1];
};

struct route_list {
	unsigned count;
	struct route_setting routes[ROUTES_MAX];
};

// The device, or NULL.
const char *route_list_find(const struct route_list *list, enum route_kind kind, const char *name);
bool route_list_names(const struct route_list *list, const char *device);
// Adds or replaces a route; one to "default" is removed. False if the list is full.
bool route_list_set(struct route_list *list, const struct route_setting *route);

#endif
