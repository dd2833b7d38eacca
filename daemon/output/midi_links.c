#include "output/midi_links.h"

#include <unistd.h>

#include "output/midi_sender.h"
#include "output/stream_watch.h"

#define SETTLE_MS 20 // a receiver learns of a new link a little after we do
#define RETRY_MS 500
#define CLOSE_MS 600 // three of the longest cycles

struct link {
	struct list link;
	char name[OUTPUT_NAME_MAX];
	struct midi_sender sender;
	struct midi_port receiver;

	struct pw_proxy *proxy; // PipeWire's link, or NULL
	struct spa_hook proxy_listener, link_listener;
	bool is_active, is_broken;
	// Each is 0 until it is set.
	int64_t settled_ns, given_up_ns, retry_ns;
};

#define link_of(pointer) CONTAINER_OF(pointer, struct link, link)

static int64_t after_ms(int64_t ms) {
	return now_ns() + ms * SPA_NSEC_PER_MSEC;
}

static void on_link_info(void *data, const struct pw_link_info *info) {
	struct link *link = data;
	link->is_active = info->state == PW_LINK_STATE_ACTIVE;
	link->is_broken |= info->state == PW_LINK_STATE_ERROR;
}

static void on_link_removed(void *data) {
	((struct link *)data)->is_broken = true;
}

static void on_link_error(void *data, int sequence SPA_UNUSED, int result SPA_UNUSED,
			  const char *message SPA_UNUSED) {
	on_link_removed(data);
}

static void make_link(struct midi_links *links, struct link *link) {
	static const struct pw_link_events link_events = {PW_VERSION_LINK_EVENTS,
							  .info = on_link_info};
	static const struct pw_proxy_events proxy_events = {
		PW_VERSION_PROXY_EVENTS, .removed = on_link_removed, .error = on_link_error};
	uint32_t node_id = pw_filter_get_node_id(link->sender.filter);
	uint32_t port_id = midi_ports_output_of(links->ports, node_id);
	struct pw_properties *properties =
		port_id == SPA_ID_INVALID ? NULL : pw_properties_new(NULL, NULL);
	if (!properties) {
		return;
	}
	pw_properties_setf(properties, PW_KEY_LINK_OUTPUT_NODE, "%u", node_id);
	pw_properties_setf(properties, PW_KEY_LINK_OUTPUT_PORT, "%u", port_id);
	pw_properties_setf(properties, PW_KEY_LINK_INPUT_NODE, "%u", link->receiver.node_id);
	pw_properties_setf(properties, PW_KEY_LINK_INPUT_PORT, "%u", link->receiver.id);
	link->proxy = pw_core_create_object(links->core, "link-factory", PW_TYPE_INTERFACE_Link,
					    PW_VERSION_LINK, &properties->dict, 0);
	pw_properties_free(properties);
	if (link->proxy) {
		pw_proxy_add_listener(link->proxy, &link->proxy_listener, &proxy_events, link);
		pw_proxy_add_object_listener(link->proxy, &link->link_listener, &link_events, link);
	}
}

static void unlink_receiver(struct link *link) {
	link->sender.out->state = MIDI_OUT_ABSENT;
	if (link->proxy) {
		spa_hook_remove(&link->proxy_listener);
		spa_hook_remove(&link->link_listener);
		pw_proxy_destroy(link->proxy);
		link->proxy = NULL;
	}
	midi_sender_disconnect(&link->sender);
	link->is_active = link->is_broken = false;
	link->settled_ns = link->given_up_ns = 0;
}

static void remove_link(struct link *link) {
	unlink_receiver(link);
	midi_out_release(link->sender.out);
	list_remove(&link->link);
	free(link);
}

static enum midi_out_state find_state(struct midi_links *links, struct link *link) {
	bool runs = midi_ports_node_is_running(links->ports, link->receiver.node_id) &&
		    links->active && link->is_active &&
		    pw_filter_get_state(link->sender.filter, NULL) == PW_FILTER_STATE_STREAMING;
	if (runs && !link->settled_ns) {
		link->settled_ns = after_ms(SETTLE_MS);
	}
	if (runs && now_ns() >= link->settled_ns) {
		link->given_up_ns = 0;
		return MIDI_OUT_RUNNING;
	}
	if (!links->active) {
		link->given_up_ns = 0;
	} else if (!link->given_up_ns) {
		link->given_up_ns = after_ms(STREAM_START_MS);
	}
	return link->given_up_ns && now_ns() >= link->given_up_ns ? MIDI_OUT_ABSENT
								  : MIDI_OUT_STARTING;
}

static void update_link(struct midi_links *links, struct link *link) {
	struct midi_port port;
	bool is_there = midi_ports_find(links->ports, link->name, &port);
	if (link->sender.filter && (link->is_broken || !is_there || port.id != link->receiver.id)) {
		link->retry_ns = link->is_broken ? after_ms(RETRY_MS) : 0;
		unlink_receiver(link);
	}
	if (!is_there) {
		link->retry_ns = 0;
		return;
	}
	if (!link->sender.filter) {
		if (now_ns() < link->retry_ns) {
			return;
		}
		link->receiver = port;
		link->sender.out->links++;
		if (!midi_sender_connect(&link->sender, links->core, links->active)) {
			link->retry_ns = after_ms(RETRY_MS);
			unlink_receiver(link);
			return;
		}
	}
	if (!link->proxy) {
		make_link(links, link);
	}
	link->sender.out->state = find_state(links, link);
}

int64_t midi_links_update(struct midi_links *links) {
	int64_t began_ns = now_ns(), due_ns = INT64_MAX;
	list_for_each(item, &links->links) {
		struct link *link = link_of(item);
		update_link(links, link);
		const int64_t times[] = {link->settled_ns, link->given_up_ns, link->retry_ns};
		for (size_t i = 0; i < SPA_N_ELEMENTS(times); i++) {
			due_ns = times[i] > began_ns ? SPA_MIN(times[i], due_ns) : due_ns;
		}
	}
	return due_ns;
}

void midi_links_init(struct midi_links *links, struct driver *driver) {
	*links = (struct midi_links){.driver = driver};
	list_init(&links->links);
}

void midi_links_clear(struct midi_links *links) {
	int64_t deadline_ns = after_ms(CLOSE_MS);
	list_for_each(item, &links->links) {
		midi_sender_close(&link_of(item)->sender);
	}
	list_for_each(item, &links->links) {
		while (!midi_sender_close(&link_of(item)->sender) && now_ns() < deadline_ns) {
			usleep(1000);
		}
		remove_link(link_of(item));
	}
}

bool midi_links_connect(struct midi_links *links, struct pw_core *core) {
	links->core = core;
	links->ports = midi_ports_create(core);
	return links->ports;
}

void midi_links_disconnect(struct midi_links *links) {
	list_for_each(item, &links->links) {
		unlink_receiver(link_of(item));
	}
	midi_ports_destroy(links->ports);
	links->ports = NULL;
	links->core = NULL;
}

static bool is_held(const struct link *link) {
	return link->sender.out->holds > 1;
}

void midi_links_set_active(struct midi_links *links, bool active) {
	links->active = active;
	list_for_each(item, &links->links) {
		struct link *link = link_of(item);
		if (!active && !is_held(link)) {
			remove_link(link);
		} else if (link->sender.filter) {
			pw_filter_set_active(link->sender.filter, active);
			link->sender.out->state = find_state(links, link);
		}
	}
}

struct midi_out *midi_links_open(struct midi_links *links, const char *name) {
	struct midi_port port, other;
	bool is_there = links->ports && midi_ports_find(links->ports, name, &port);
	list_for_each(item, &links->links) {
		struct link *link = link_of(item);
		if (spa_streq(link->name, name) ||
		    (is_there && midi_ports_find(links->ports, link->name, &other) &&
		     other.id == port.id)) {
			return link->sender.out;
		}
		// Without a server any name is taken, and these must not pile up.
		if (!is_held(link) && !link->sender.filter && !links->ports) {
			remove_link(link);
		}
	}
	struct link *link = calloc(1, sizeof(*link));
	if (!link || !driver_allow_mixing_ahead(links->driver) ||
	    !(link->sender.out = midi_out_create(links->driver->rate))) {
		free(link);
		return NULL;
	}
	link->sender.driver = links->driver;
	output_name_copy(link->name, name);
	list_append(&links->links, &link->link);
	return link->sender.out;
}

bool midi_links_are_awaited(const struct midi_links *links) {
	bool is_awaited = false;
	list_for_each(item, &links->links) {
		const struct link *link = link_of(item);
		is_awaited |= is_held(link) && link->sender.out->state == MIDI_OUT_STARTING;
	}
	return is_awaited;
}
