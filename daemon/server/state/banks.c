#include "server/state/banks.h"

#include "server/state/job.h"

struct named_bank {
	struct named item;
	struct client *client;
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

static struct named_bank *bank_of(const struct named *item) {
	return CONTAINER_OF(item, struct named_bank, item);
}

static void close_files(void *files) {
	bank_close(files);
}

static void release(struct named_bank *bank) {
	if (--bank->holds == 0) {
		bank->client->open_files -= bank_open_files(bank->files);
		job_dispose(bank->client->engine, close_files, bank->files);
		client_release(bank->client);
		creating_call_release(&bank->item.creating_call);
		free(bank);
	}
}

// Voices that play it keep it until they end.
static void detach(struct sound *sound) {
	if (sound && sound->bank_entry) {
		*sound->bank_entry = NULL;
		sound->bank_entry = NULL;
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
	if (!client_take_files(client, bank_open_files(bank), fault)) {
		bank_close(bank);
		return false;
	}
	size_t count = bank_count(bank);
	struct named_bank *named = calloc(1, sizeof(*named) + count * sizeof(struct sound *));
	if (!named) {
		client->open_files -= bank_open_files(bank);
		bank_close(bank);
		return fault_no_memory(fault);
	}
	snprintf(named->name.text, sizeof(named->name.text), "%s", name);
	named->item = (struct named){
		.name = named->name.text,
		.count = count ? count : 1,
		.drop = drop,
	};
	named->client = client_hold(client);
	named->holds = 1;
	named->files = bank;
	bool added = client->has_left
			     ? fault_set(fault, FAULT_BUSY, "the client has left")
			     : names_put(&client->names, NAME_OF_BANK, &named->item, fault);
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
		bank_load(decoding->bank->files, decoding->index, &job->engine->loading, fault);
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
	struct sound *sound = decoding ? sound_create(client->engine, name, fault) : NULL;
	if (!sound) {
		free(decoding);
		fault_no_memory(fault);
		return NULL;
	}
	char path[PATH_MAX];
	bank_path(bank->files, index, path);
	sound->path = strdup(path);
	sound->bank_entry = &bank->sounds[index];
	*sound->bank_entry = sound;
	bank->holds++;
	*decoding =
		(struct decoding){{decoding_work, decoding_done}, bank, index, sound_hold(sound)};
	job_start(&decoding->job, client->engine, client, JOB_LOAD);
	return sound;
}

static struct named_bank *locate(const struct client *client, const char *name, size_t *index,
				 struct fault *fault) {
	const char *slash = strchr(name, '/');
	struct name bank_name;
	snprintf(bank_name.text, sizeof(bank_name.text), "%.*s", (int)strcspn(name, "/"), name);
	struct named *item =
		slash ? names_find(&client->names, NAME_OF_BANK, bank_name.text) : NULL;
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

struct sound *banks_find_sound(struct client *client, const char *name, struct fault *fault) {
	struct named *item = names_find(&client->names, NAME_OF_SOUND, name);
	if (item) {
		return sound_of(item);
	}
	size_t index = 0;
	struct named_bank *bank = locate(client, name, &index, fault);
	if (!bank) {
		return NULL;
	}
	struct sound *sound = bank->sounds[index];
	if (sound || (sound = decode(client, bank, index, name, fault))) {
		list_remove(&sound->bank_link);
		list_append(&client->engine->bank_sounds, &sound->bank_link);
	}
	return sound;
}

bool banks_has_sound(const struct client *client, const char *name) {
	size_t index = 0;
	return names_find(&client->names, NAME_OF_SOUND, name) ||
	       locate(client, name, &index, &(struct fault){0});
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

size_t banks_evict(struct engine *engine, size_t bytes) {
	size_t freed = 0;
	list_for_each(link, &engine->bank_sounds) {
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

bool banks_reserve(struct engine *engine, size_t bytes, struct fault *fault) {
	return bytes == 0 || budget_reserve(&engine->budget, bytes, fault) ||
	       (banks_evict(engine, fault->shortfall) > 0 &&
		budget_reserve(&engine->budget, bytes, fault));
}

struct named *banks_find(struct client *client, const char *name, struct fault *fault) {
	struct named *bank = names_find(&client->names, NAME_OF_BANK, name);
	if (!bank) {
		fault_set(fault, FAULT_NOT_FOUND, "bank: this client has not loaded \"%s\"", name);
	}
	return bank;
}
