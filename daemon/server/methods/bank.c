// The bank.* methods.
#include <stdlib.h>
#include <string.h>

#include "server/methods/handlers.h"
#include "server/state/banks.h"
#include "server/state/job.h"

struct opening {
	struct job job;
	struct call *call;
	struct name name;
	char *path;
	struct creating_call creating_call;
	struct bank *files;
};

static bool opening_work(struct job *job, struct fault *fault) {
	struct opening *opening = CONTAINER_OF(job, struct opening, job);
	opening->files = bank_open(opening->path, fault);
	return opening->files;
}

static void opening_free(struct opening *opening) {
	creating_call_release(&opening->creating_call);
	free(opening->path);
	free(opening);
}

static void opening_done(struct job *job, const struct fault *fault) {
	struct opening *opening = CONTAINER_OF(job, struct opening, job);
	struct fault refusal;
	if (!fault) {
		pack_unsigned(call_result(opening->call), "sounds", bank_count(opening->files));
		if (!banks_add(job->client, opening->name.text, opening->files,
			       &opening->creating_call, &refusal)) {
			fault = &refusal;
		}
	}
	call_resume(opening->call, fault);
	opening_free(opening);
}

static bool handle_load(struct call *call) {
	struct name name = args_name(call->args, KEY_bank);
	if (strchr(name.text, '/')) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "bank: expected a name without a slash, not \"%s\"", name.text);
	}
	struct opening *opening = malloc(sizeof(*opening));
	if (!opening) {
		return fault_no_memory(&call->fault);
	}
	*opening = (struct opening){{opening_work, opening_done}, call, name};
	if (!call_keep(call, &opening->creating_call) ||
	    !args_copy_path(call->args, KEY_path, &opening->path, &call->fault)) {
		opening_free(opening);
		return false;
	}
	// Until the bank is listed, a play could not be told whether its sound exists.
	call_start_job(call, &opening->job, JOB_OPEN, WAIT_BLOCKING);
	return true;
}

static bool handle_unload(struct call *call) {
	struct named *bank =
		banks_find(call->client, args_name(call->args, KEY_bank).text, &call->fault);
	if (bank) {
		names_remove(&call->client->names, NAME_OF_BANK, bank);
	}
	return bank;
}

const struct handler bank_handlers[] = {
	{"bank.load", handle_load},
	{"bank.unload", handle_unload},
	{0},
};
