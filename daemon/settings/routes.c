#include "settings/routes.h"

#include <string.h>

static unsigned index_of(const struct route_list *list, enum route_kind kind, const char *name) {
	unsigned i = 0;
	while (i < list->count &&
	       (list->routes[i].kind != kind || strcmp(list->routes[i].name, name) != 0)) {
		i++;
	}
	return i;
}

const char *route_list_find(const struct route_list *list, enum route_kind kind, const char *name) {
	unsigned i = index_of(list, kind, name);
	return i < list->count ? list->routes[i].device : NULL;
}

bool route_list_names(const struct route_list *list, const char *device) {
	for (unsigned i = 0; i < list->count; i++) {
		if (strcmp(list->routes[i].device, device) == 0) {
			return true;
		}
	}
	return false;
}

bool route_list_set(struct route_list *list, const struct route_setting *route) {
	unsigned i = index_of(list, route->kind, route->name);
	if (strcmp(route->device, "default") == 0) {
		if (i < list->count) {
			memmove(&list->routes[i], &list->routes[i + 1],
				(--list->count - i) * sizeof(*route));
		}
		return true;
	}
	if (i == ROUTES_MAX) {
		return false;
	}
	list->routes[i] = *route;
	list->count += i == list->count;
	return true;
}
