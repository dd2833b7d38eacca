#include "server/state/waiters.h"

#include <stdlib.h>

#include "server/state/pending.h"

struct waiter {
	struct list link;
	struct call *call;
	waiter_function *serve;
	struct command *command;
};

bool waiters_add(struct list *waiters, struct call *call, enum wait wait, waiter_function *serve,
		 struct command *command) {
	struct waiter *waiter = malloc(sizeof(*waiter));
	if (!waiter) {
		return fault_no_memory(&call->fault);
	}
	*waiter = (struct waiter){.call = call, serve, command ? command_hold(command) : NULL};
	list_append(waiters, &waiter->link);
	call_wait(call, wait);
	return true;
}

void waiters_finish(struct list *waiters, void *loaded, const struct fault *fault) {
	list_for_each(link, waiters) {
		struct waiter waiter = *CONTAINER_OF(link, struct waiter, link);
		free(CONTAINER_OF(link, struct waiter, link));
		struct call *call = waiter.call;
		bool is_served =
			fault || call->has_failed || waiter.serve(call, waiter.command, loaded);
		if (waiter.command) {
			command_release(waiter.command);
		}
		call_resume(call, is_served ? fault : &call->fault);
	}
	list_init(waiters);
}
