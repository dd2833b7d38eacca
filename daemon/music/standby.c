#include "music/standby.h"

#include "common/util.h"

static void unlist(struct standby_entry *entry) {
	list_remove(&entry->link);
	entry->is_listed = false;
}

static void *watch(void *context) {
	struct standby *standby = context;
	pthread_setname_np(pthread_self(), "ffsnd-standby");
	for (bool is_closing = false; !is_closing;) {
		sem_wait(&standby->wake);
		pthread_mutex_lock(&standby->lock);
		list_for_each(link, &standby->entries) {
			struct standby_entry *entry =
				CONTAINER_OF(link, struct standby_entry, link);
			if (atomic_load(&entry->track->hungry)) {
				unlist(entry);
				entry->resume(entry);
			}
		}
		is_closing = standby->is_closing;
		pthread_mutex_unlock(&standby->lock);
	}
	return NULL;
}

void standby_init(struct standby *standby) {
	*standby = (struct standby){0};
	pthread_mutex_init(&standby->lock, NULL);
	list_init(&standby->entries);
	sem_init(&standby->wake, 0, 0);
}

void standby_clear(struct standby *standby) {
	pthread_mutex_lock(&standby->lock);
	standby->is_closing = true;
	pthread_mutex_unlock(&standby->lock);
	if (standby->has_thread) {
		sem_post(&standby->wake);
		pthread_join(standby->thread, NULL);
	}
	sem_destroy(&standby->wake);
	pthread_mutex_destroy(&standby->lock);
}

bool standby_add(struct standby *standby, struct standby_entry *entry) {
	pthread_mutex_lock(&standby->lock);
	if (!standby->has_thread) {
		standby->has_thread = pthread_create(&standby->thread, NULL, watch, standby) == 0;
	}
	bool added = entry->is_listed = standby->has_thread;
	if (added) {
		list_append(&standby->entries, &entry->link);
		entry->track->wake = &standby->wake;
		if (atomic_load(&entry->track->hungry)) { // the mixer posted the old semaphore
			sem_post(&standby->wake);
		}
	}
	pthread_mutex_unlock(&standby->lock);
	return added;
}

void standby_remove(struct standby *standby, struct standby_entry *entry) {
	pthread_mutex_lock(&standby->lock);
	if (entry->is_listed) {
		unlist(entry);
	}
	pthread_mutex_unlock(&standby->lock);
}
