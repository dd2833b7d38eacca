#include "mixer/commands/query.h"

#include "mixer/commands/voices.h"
#include "mixer/sources/culling.h"
#include "mixer/sources/inputs.h"
#include "mixer/sources/music_source.h"
#include "mixer/sources/publish.h"
#include "mixer/state/schedule.h"

static struct voice_params initial_params(const struct mixer *mixer,
					  const struct mix_command *start) {
	struct controls controls;
	if (start->source) {
		controls = start->source->controls;
	} else {
		schedule_copy_controls(start, &controls);
	}
	controls_evaluate(&controls, mixer->clock, mixer->clock);
	return controls.now;
}

static void report_voice(struct mixer *mixer, struct mix_command *start,
			 struct voice_report *report) {
	const struct mix_voice_play *play = &start->voice_play;
	struct source *source = start->source;
	*report = (struct voice_report){.start = start,
					.state = PLAY_WAITING,
					.slot = source ? source->slot : 0,
					.born = source ? source->born : 0,
					.rank = source ? source->rank : 0,
					.passes_left = play->loop_count};
	if (!source || source->state == SOURCE_LOADING) {
		// The sample of a start that is loading is the control thread's to write.
		const struct sample *sample = start->is_loading ? NULL : play->sample;
		report->position_ms = play->offset.ms;
		if (sample) {
			report->position_ms +=
				(double)play->offset.frames * 1000 / sample_shape(sample)->rate;
		}
		report->motion.since = INT64_MAX;
		report->motion.origin =
			sample ? round(report->position_ms * sample_shape(sample)->rate / 1000)
			       : (double)play->offset.frames;
		report->params = initial_params(mixer, start);
		return;
	}
	culling_catch_up(mixer, source);
	unsigned rate = play->stream ? frame_ring_state(play->stream).rate
				     : sample_shape(play->sample)->rate;
	report->state = source->paused                ? PLAY_PAUSED
			: source->slot == MIX_VIRTUAL ? PLAY_VIRTUAL
						      : PLAY_PLAYING;
	report->motion = publish_status(mixer, source);
	report->passes_left = playhead_passes_left(&source->inputs[0].head);
	report->position_ms = source_position(mixer, source) * 1000 / rate;
	controls_evaluate(&source->controls, mixer->clock, mixer->clock);
	report->params = source->controls.now;
	report->peak = source->peak.until > mixer->clock ? source->peak.level : 0;
	if (report->params.placement == PLACED_BY_POSITION) {
		struct location location;
		listener_locate(&source->client->listener, &report->params, mixer->clock,
				mixer->clock, &location);
		memcpy(report->heard_at, location.position, sizeof(report->heard_at));
	}
}

static struct mix_command *
find_waiting_music(struct mixer *mixer, const struct mix_partition *partition, unsigned channel) {
	list_for_each(link, &mixer->clients) {
		list_for_each(waiting, &CONTAINER_OF(link, struct mix_client, link)->music_starts) {
			struct mix_command *start = start_of_kind(waiting);
			if (start->music_play.channel == channel &&
			    partition_of(mixer, start->client) == partition) {
				return start;
			}
		}
	}
	return NULL;
}

static void report_music(struct mixer *mixer, struct mix_partition *partition, unsigned index,
			 struct music_report *report) {
	struct music_channel *channel = &partition->channels[index];
	if (channel->source && channel->source->state != SOURCE_LOADING) {
		music_source_report(mixer, channel->source, report);
		return;
	}
	struct mix_command *start = channel->source ? channel->source->command
						    : find_waiting_music(mixer, partition, index);
	if (start) {
		*report = (struct music_report){start, PLAY_WAITING,
						.params = initial_params(mixer, start)};
	} else if (channel->done_for) {
		*report = channel->last;
	} else {
		*report = (struct music_report){.params = {.gain = 1, .pitch = 1}};
	}
}

static void add_voice(struct mixer *mixer, struct mix_snapshot *snapshot,
		      struct mix_command *start) {
	if (start && snapshot->voice_count < snapshot->voice_room) {
		report_voice(mixer, start, &snapshot->voices[snapshot->voice_count++]);
	}
}

static void add_slots(struct mixer *mixer, struct mix_snapshot *snapshot, const struct slot *slots,
		      unsigned count) {
	for (const struct slot *slot = slots; slot < slots + count; slot++) {
		add_voice(mixer, snapshot, slot->source ? slot->source->command : NULL);
	}
}

static void add_partition(struct mixer *mixer, struct mix_snapshot *snapshot,
			  struct mix_partition *partition) {
	if (snapshot->partition_count == snapshot->partition_room) {
		return;
	}
	struct partition_report *report = &snapshot->partitions[snapshot->partition_count++];
	report->owner = partition->owner;
	for (unsigned channel = 0; channel < MIX_MUSIC_CHANNELS; channel++) {
		report_music(mixer, partition, channel, &report->music[channel]);
	}
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		report->reverbs[unit] = (struct reverb_report){
			partition->reverb_owners[unit],
			master_reverb(&partition->outputs[MAIN_OUTPUT].reverbs, unit)};
	}
}

void query_answer(struct mixer *mixer, const struct mix_command *query) {
	struct mix_snapshot *snapshot = query->query.snapshot;
	snapshot->frame = mixer->clock;
	snapshot->is_idle = mixer_is_quiet(mixer) && list_empty(&mixer->sources) &&
			    schedule_next_frame(mixer) == MIX_NEVER;
	snapshot->underruns = mixer->underruns;
	snapshot->late = mixer->late;
	snapshot->stolen = mixer->stolen;
	snapshot->dropped = mixer->dropped;
	for (unsigned output = 0; output < MIX_OUTPUTS; output++) {
		snapshot->outputs[output] =
			output_meter_read(&mixer->output_meters[output], mixer->clock);
	}
	if (query->query.voice) {
		add_partition(mixer, snapshot, partition_of(mixer, query->client));
		add_voice(mixer, snapshot,
			  voices_find(client_of(mixer, query), query->query.voice));
		return;
	}
	list_for_each(link, &mixer->partitions) {
		struct mix_partition *partition = partition_in_list(link);
		if (!partition->owner || !partition->owner->leave) {
			add_partition(mixer, snapshot, partition);
		}
		add_slots(mixer, snapshot, partition->slots, partition->slot_count);
	}
	list_for_each(link, &mixer->partitions) {
		const struct list *voices = &partition_in_list(link)->virtual_voices;
		for (struct list *voice = voices->previous; voice != voices;
		     voice = voice->previous) {
			add_voice(mixer, snapshot, virtual_voice_of(voice)->command);
		}
	}
}

static bool will_end(const struct source *source) {
	if (source->stopping || source->state == SOURCE_OVER || source->state == SOURCE_LOADING) {
		return true;
	}
	if (source->paused) {
		return false;
	}
	if (source->is_stream) {
		return frame_ring_state(source->inputs[0].head.ring).ended;
	}
	return !source->controls.now.loop ||
	       (source->music ? source->music->track->counts_passes
			      : source->command->voice_play.loop_count > 0);
}

// Whether a start that waits will loop may depend on its file, so it is waited for.
static bool is_drained(struct mixer *mixer, const struct mix_client *client) {
	if (!list_empty(&client->starts)) {
		return false;
	}
	list_for_each(link, &mixer->sources) {
		if (source_of(link)->client == client && will_end(source_of(link))) {
			return false;
		}
	}
	return true;
}

void query_check_drains(struct mixer *mixer) {
	list_for_each(link, &mixer->clients) {
		struct mix_client *client = CONTAINER_OF(link, struct mix_client, link);
		if (!list_empty(&client->drains) && is_drained(mixer, client)) {
			list_for_each(drain, &client->drains) {
				mixer->drain_count--;
				schedule_hand_back(mixer, waiting_of(drain), MIX_FINISHED);
			}
		}
	}
}
