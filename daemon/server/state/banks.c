#include "server/state/banks.h"

struct named_bank {
	struct named item;
	struct server *server;
	unsigned holds;
	struct bank *files;
	struct name name;
	struct sound *sounds[]; // by index; NULL until first used
};

struct decoding {
	struct job job;
	struct named_bank *bank;
	size_t index;
	struct sound *sound;
	struct sample *sample;
};

struct opening {
	struct job job;
	struct call *call;
	struct name name;
	char *path;
	struct creating_call creating_call;
	struct bank *files;
};

static struct named_bank *bank_of(const struct named *item) {
	return CONTAINER_OF(item, struct named_bank, item);
}

static void close_files(void *files) {
	bank_close(files);
}

static void release(struct named_bank *bank) {
	if (--bank->holds == 0) {
		job_dispose(bank->server, close_files, bank->files);
		creating_call_release(&bank->item.creating_call);
		free(bank);
	}
}

// Voices that play it keep it until they end.
static void detach(struct sound *sound) {
	if (sound && sound->home) {
		*sound->home = NULL;
		sound->home = NULL;
		list_remove(&sound->bank_link);
		sound_release(sound);
	}
}

static void drop(struct named *item) {
	struct named_bank *bank = bank_of(item);
	for (size_t i = 0; i < bank_count(bank->files); i++) {
		detach(bank->sounds[i]);
	}
	release(bank);
}

bool banks_add(struct client *client, const char *name, struct bank *bank,
	       const struct creating_call *creating_call, struct fault *fault) {
	size_t count = bank_count(bank);
	struct named_bank *named = calloc(1, sizeof(*named) + count * sizeof(struct sound *));
	if (!named) {
		bank_close(bank);
		return fault_no_memory(fault);
	}
	snprintf(named->name.text, sizeof(named->name.text), "%s", name);
	named->item = (struct named){
		.name = named->name.text,
		.names = count ? count : 1,
		.drop = drop,
	};
	named->server = client->server;
	named->holds = 1;
	named->files = bank;
	bool added = client->has_left ? fault_set(fault, FAULT_BUSY, "the client has left")
				      : names_put(client, NAME_OF_BANK, &named->item, fault);
	if (added) {
		named->item.creating_call = creating_call_hold(creating_call);
	} else {
		release(named);
	}
	return added;
}

static bool decoding_work(struct job *job, struct fault *fault) {
	struct decoding *decoding = CONTAINER_OF(job, struct decoding, job);
	decoding->sample =
		bank_load(decoding->bank->files, decoding->index, &job->server->loading, fault);
	return decoding->sample;
}

static void decoding_done(struct job *job, const struct fault *fault) {
	struct decoding *decoding = CONTAINER_OF(job, struct decoding, job);
	if (fault) {
		detach(decoding->sound);
	}
	sound_finish(decoding->sound, decoding->sample, fault);
	sound_release(decoding->sound);
	release(decoding->bank);
	free(decoding);
}

static struct sound *decode(struct client *client, struct named_bank *bank, size_t index,
			    const char *name, struct fault *fault) {
	struct decoding *decoding = malloc(sizeof(*decoding));
	struct sound *sound = decoding ? sound_create(client->server, name, fault) : NULL;
	if (!sound) {
		free(decoding);
		fault_no_memory(fault);
		return NULL;
	}
	char path[PATH_MAX];
	bank_path(bank->files, index, path);
	sound->path = strdup(path);
	sound->home = &bank->sounds[index];
	*sound->home = sound;
	bank->holds++;
	*decoding =
		(struct decoding){{decoding_work, decoding_done}, bank, index, sound_hold(sound)};
	job_start(&decoding->job, client->server, client, JOB_LOAD);
	return sound;
}

static struct named_bank *locate(struct client *client, const char *name, size_t *index,
				 struct fault *fault) {
	const char *slash = strchr(name, '/');
	struct name bank_name;
	snprintf(bank_name.text, sizeof(bank_name.text), "%.*s", (int)strcspn(name, "/"), name);
	struct named *item = slash ? names_find(client, NAME_OF_BANK, bank_name.text) : NULL;
	if (!item) {
		fault_set(fault, FAULT_NOT_FOUND, "sound: this client has not loaded \"%s\"", name);
	} else if (!bank_find(bank_of(item)->files, slash + 1, index)) {
		fault_set(fault, FAULT_NOT_FOUND, "sound: %s: the bank %s has no sound \"%s\"",
			  name, item->name, slash + 1);
	} else {
		return bank_of(item);
	}
	return NULL;
}

struct sound *banks_find(struct client *client, const char *name, struct fault *fault) {
	size_t index = 0;
	struct named_bank *bank = locate(client, name, &index, fault);
	if (!bank) {
		return NULL;
	}
	struct sound *sound = bank->sounds[index];
	if (sound || (sound = decode(client, bank, index, name, fault))) {
		list_remove(&sound->bank_link);
		list_append(&client->server->bank_sounds, &sound->bank_link);
	}
	return sound;
}

bool banks_forget(struct client *client, const char *name, struct fault *fault) {
	size_t index = 0;
	struct named_bank *bank = locate(client, name, &index, fault);
	if (bank) {
		detach(bank->sounds[index]);
	}
	return bank;
}

const struct bank *banks_files(const struct named *bank) {
	return bank_of(bank)->files;
}

void banks_list(const struct named *bank, struct pack *names) {
	const struct bank *files = bank_of(bank)->files;
	for (size_t i = 0; i < bank_count(files); i++) {
		char name[2 * sizeof(struct name)];
		snprintf(name, sizeof(name), "%s/%s", bank->name, bank_name(files, i));
		pack_text(names, NULL, name);
	}
}

size_t banks_evict(struct server *server, size_t bytes) {
	size_t freed = 0;
	list_for_each(link, &server->bank_sounds) {
		struct sound *sound = CONTAINER_OF(link, struct sound, bank_link);
		if (freed >= bytes) {
			break;
		}
		if (sound->holds == 1) {
			freed += sound->reserved;
			detach(sound);
		}
	}
	return freed;
}

bool banks_reserve(struct server *server, size_t bytes, struct fault *fault) {
	return bytes == 0 || budget_reserve(&server->budget, bytes, fault) ||
	       (banks_evict(server, fault->shortfall) > 0 &&
		budget_reserve(&server->budget, bytes, fault));
}

struct named *banks_named(struct call *call) {
	struct name name = args_name(call->args, KEY_bank);
	struct named *bank = names_find(call->client, NAME_OF_BANK, name.text);
	if (!bank) {
		fault_set(&call->fault, FAULT_NOT_FOUND, "bank: this client has not loaded \"%s\"",
			  name.text);
	}
	return bank;
}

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
	call_wait(call, WAIT_BLOCKING);
	job_start(&opening->job, call->server, call->client, JOB_OPEN);
	return true;
}

static bool handle_unload(struct call *call) {
	struct named *bank = banks_named(call);
	if (bank) {
		names_remove(call->client, NAME_OF_BANK, bank);
	}
	return bank;
}

const struct handler bank_handlers[] = {
	{"bank.load", handle_load},
	{"bank.unload", handle_unload},
	{0},
};
