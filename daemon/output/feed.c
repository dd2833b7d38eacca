#include "output/feed.h"

#define LEAVING_CYCLES 3
#define LEAVING_MARGIN_MS 10

void feed_drop_stream(struct feed *feed) {
	playback_destroy(feed->playback);
	feed->playback = NULL;
	feed->faded_ns = 0;
}

// Session managers treat an absent target differently, so a stream only names a sink that exists,
// and is replaced when its target changes. NULL for none.
static const char *find_target(const struct feed *feed, const struct sinks *sinks) {
	struct output_device device;
	if (*feed->chosen && sinks_find(sinks, feed->chosen, &device)) {
		return feed->chosen;
	}
	return feed->config.output == MAIN_OUTPUT ? OUTPUT_DEFAULT_DEVICE : NULL;
}

static bool start_stream(struct feed *feed, struct pw_core *core, const char *target, bool active) {
	bool follows_default = spa_streq(target, OUTPUT_DEFAULT_DEVICE);
	snprintf(feed->target, sizeof(feed->target), "%s", target);
	feed->playback = playback_create(core, &feed->config, follows_default ? NULL : target,
					 &feed->counters);
	if (feed->playback) {
		playback_set_active(feed->playback, active);
	}
	return feed->playback;
}

// The session manager may move a stream to a sink that needs another format, or the sink may
// change.
static bool has_wrong_format(const struct feed *feed, const struct sinks *sinks,
			     struct output_device *linked) {
	if (!sinks_find_fed_by(sinks, playback_node_id(feed->playback), linked) ||
	    !(spa_streq(feed->target, OUTPUT_DEFAULT_DEVICE) ||
	      spa_streq(feed->target, linked->name))) {
		return false;
	}
	struct positions needed = sinks_positions_to_name(sinks, linked->name);
	return memcmp(&needed, &feed->config.positions, sizeof(needed)) != 0;
}

bool feed_update(struct feed *feed, struct pw_core *core, const struct sinks *sinks, bool active) {
	if (feed->faded_ns && now_ns() >= feed->faded_ns) {
		feed_drop_stream(feed);
	}
	const char *target = find_target(feed, sinks);
	struct output_device device;
	if (!feed->playback) {
		if (!target || !sinks_find(sinks, target, &device)) {
			return true;
		}
		feed->config.positions = sinks_positions_to_name(
			sinks, *feed->next_sink ? feed->next_sink : device.name);
		*feed->next_sink = '\0';
		return start_stream(feed, core, target, active);
	}
	if (feed->faded_ns) {
		return true;
	}
	bool is_misplaced = playback_is_lost(feed->playback) || !spa_streq(target, feed->target);
	if (is_misplaced || has_wrong_format(feed, sinks, &device)) {
		snprintf(feed->next_sink, sizeof(feed->next_sink), "%s",
			 is_misplaced ? "" : device.name);
		uint64_t frames = (uint64_t)LEAVING_CYCLES * feed->counters.quantum;
		feed->faded_ns = now_ns() + driver_frames_to_ns(feed->config.driver, frames) +
				 LEAVING_MARGIN_MS * SPA_NSEC_PER_MSEC;
		playback_leave(feed->playback);
	}
	return true;
}

static bool find_device(const struct feed *feed, const struct sinks *sinks,
			struct output_device *device) {
	if (feed->config.output != MAIN_OUTPUT) {
		return find_target(feed, sinks) && sinks_find(sinks, feed->chosen, device);
	}
	return feed->playback &&
	       (sinks_find_fed_by(sinks, playback_node_id(feed->playback), device) ||
		sinks_find(sinks, feed->target, device) ||
		sinks_find(sinks, OUTPUT_DEFAULT_DEVICE, device));
}

struct pipewire_status feed_status(const struct feed *feed, const struct sinks *sinks) {
	struct pipewire_status status = {
		.state = sinks ? PIPEWIRE_NO_SINK : PIPEWIRE_NO_SERVER,
		.callbacks = feed->counters.callbacks,
		.xruns = feed->counters.xruns,
		.quantum = feed->counters.quantum,
	};
	if (sinks && find_device(feed, sinks, &status.device)) {
		status.state = PIPEWIRE_PAUSED;
	}
	if (!feed->playback || (feed->faded_ns && feed->config.output != MAIN_OUTPUT)) {
		return status;
	}
	struct output_device linked;
	if (playback_is_streaming(feed->playback) && !has_wrong_format(feed, sinks, &linked)) {
		status.state = PIPEWIRE_STREAMING;
		output_device_wire(&status.device, playback_wiring(feed->playback));
	}
	status.is_diverted = !spa_streq(feed->target, OUTPUT_DEFAULT_DEVICE) && !feed->faded_ns &&
			     sinks_find_fed_by(sinks, playback_node_id(feed->playback), &linked) &&
			     !spa_streq(linked.name, feed->target);
	return status;
}
