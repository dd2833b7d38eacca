#include "server/methods/music_events.h"

#include <math.h>

#include "server/rpc/event.h"
#include "server/rpc/request.h"

static const char *path_of(const struct track *track) {
	return track->request.path_count ? track->request.paths[0] : NULL;
}

static struct pack *begin(const struct track *track, const char *name,
			  const struct mix_notice *notice) {
	struct pack *event = event_begin(track->engine, name);
	pack_unsigned(event, "channel", track->channel);
	pack_unsigned(event, "track", track->id);
	pack_unsigned(event, "frame", notice->frame);
	pack_unsigned(event, "client", track->client->id);
	pack_number(event, "position_ms", notice->cue.position_ms);
	return event;
}

// A batch's results were packed before its files were opened.
void music_tell_warning(struct call *call, const struct player *player) {
	if (player_warning(player) && (call->method->flags & METHOD_BATCH)) {
		pack_text(call_result(call), "warning", player_warning(player));
	}
}

void music_tell_notice(const struct track *track, const struct mix_notice *notice) {
	const struct cue *cue = &notice->cue;
	enum topic topic = TOPIC_VOICES;
	if (notice->kind == NOTICE_POSITION) {
		struct pack *event = begin(track, "music.position", notice);
		pack_unsigned(event, "resume_key", track->resume_key);
		if (cue->passes_left) {
			pack_unsigned(event, "loop_count", cue->passes_left);
		}
	} else if (cue->kind == CUE_LOOPED) {
		begin(track, "music.looped", notice);
	} else if (cue->kind == CUE_BEAT) {
		struct pack *event = begin(track, "music.beat", notice);
		pack_unsigned(event, "bar", cue->bar);
		pack_unsigned(event, "beat", cue->beat);
		topic = TOPIC_BEATS;
	} else if (cue->text) {
		pack_text(begin(track, "music.marker", notice), "text", cue->text);
	} else {
		pack_integer(begin(track, "music.marker", notice), "value", cue->value);
	}
	event_send(track->engine, track->client, topic);
}

void music_tell_ending(const struct track *track, const struct mix_command *start,
		       bool is_pending) {
	struct engine *engine = track->engine;
	if (start->ending == MIX_FINISHED) {
		struct finished_music *finished =
			&track->client->partition->finished_music[track->channel];
		free(finished->path);
		finished->path = path_of(track) ? strdup(path_of(track)) : NULL;
		finished->client = track->client->id;
	}
	struct pack *event = event_begin(engine, "music.ended");
	pack_unsigned(event, "channel", track->channel);
	pack_unsigned(event, "track", track->id);
	pack_unsigned(event, "resume_key", track->resume_key);
	pack_number(event, "position_ms", track_resume_point(track));
	pack_boolean(event, "pending", is_pending);
	event_send_ending(engine, track->client, start);
}

void music_pack_status(struct pack *pack, const struct client *member, unsigned channel,
		       const struct music_report *report) {
	static const char *const states[] = {
		[PLAY_STOPPED] = "stopped", [PLAY_WAITING] = "stopped", [PLAY_PLAYING] = "playing",
		[PLAY_PAUSED] = "paused",   [PLAY_DONE] = "done",
	};
	const struct engine *engine = member->engine;
	const char *path = NULL;
	uint32_t client = 0;
	bool endless = false;
	double position_ms = report->position_ms;
	if (report->state == PLAY_PLAYING) {
		double unheard_ms = (double)engine_unheard_frames(engine) * 1000 / engine->rate;
		position_ms = fmax(0, position_ms - unheard_ms * report->params.pitch);
	}
	if (report->start && report->state != PLAY_WAITING) {
		const struct track *track = track_of(report->start);
		path = path_of(track);
		client = track->client->id;
		endless = report->params.loop && track_player(track) &&
			  player_is_endless(track_player(track), track->request.loop_as_written);
	} else if (report->state == PLAY_DONE) {
		path = member->partition->finished_music[channel].path;
		client = member->partition->finished_music[channel].client;
	}
	pack_unsigned(pack, "channel", channel);
	pack_text(pack, "state", states[report->state]);
	pack_number(pack, "position_ms", position_ms);
	pack_unsigned(pack, "loops", report->loops);
	pack_boolean(pack, "endless", endless);
	pack_text(pack, "path", path);
	pack_float(pack, "gain", report->params.gain);
	event_pack_client(pack, client);
	if (report->id) {
		pack_unsigned(pack, "track", report->id);
	} else {
		pack_nil(pack, "track");
	}
	pack_boolean(pack, "private", client_is_private(member));
}
