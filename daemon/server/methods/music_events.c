// Music's events and its status.
#include <math.h>

#include "server/methods/music.h"
#include "server/rpc/event.h"
#include "server/state/resume_point.h"

static const char *path_of(const struct track *track) {
	return track->request.path_count ? track->request.paths[0] : NULL;
}

static struct pack *begin(const struct track *track, const char *name,
			  const struct mix_notice *notice) {
	struct pack *event = event_begin(track->server, name);
	pack_unsigned(event, "channel", track->channel);
	pack_unsigned(event, "frame", notice->frame);
	pack_unsigned(event, "client", track->client->id);
	pack_number(event, "position_ms", notice->cue.position_ms);
	return event;
}

void music_tell_notice(const struct track *track, const struct mix_notice *notice) {
	const struct cue *cue = &notice->cue;
	enum topic topic = TOPIC_VOICES;
	if (notice->kind == NOTICE_APPLIED) {
		track->server->last_music_channel = track->channel;
		return;
	}
	if (notice->kind == NOTICE_POSITION) {
		pack_unsigned(begin(track, "music.position", notice), "resume_key",
			      track->identity);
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
	event_send(track->server, track->client, topic);
}

void music_tell_ending(const struct track *track, const struct mix_command *start) {
	struct server *server = track->server;
	if (start->ending == MIX_FINISHED) {
		struct finished_music *finished = &server->finished_music[track->channel];
		free(finished->path);
		finished->path = path_of(track) ? strdup(path_of(track)) : NULL;
		finished->client = track->client->id;
	}
	struct pack *event = event_begin(server, "music.ended");
	pack_unsigned(event, "channel", track->channel);
	pack_unsigned(event, "resume_key", track->identity);
	pack_number(event, "position_ms", resume_point_of(track));
	event_send_ending(server, track->client, start);
}

void music_pack_status(struct pack *pack, struct server *server, unsigned channel,
		       const struct music_report *report) {
	static const char *const states[] = {
		[PLAY_STOPPED] = "stopped", [PLAY_WAITING] = "stopped", [PLAY_PLAYING] = "playing",
		[PLAY_PAUSED] = "paused",   [PLAY_DONE] = "done",
	};
	const char *path = NULL;
	uint32_t client = 0;
	bool endless = false;
	double position_ms = report->position_ms;
	if (report->state == PLAY_PLAYING) {
		double unheard_ms = (double)server_unheard_frames(server) * 1000 / server->rate;
		position_ms = fmax(0, position_ms - unheard_ms * report->params.pitch);
	}
	if (report->start && report->state != PLAY_WAITING) {
		path = path_of(track_of(report->start));
		client = track_of(report->start)->client->id;
		endless = report->params.loop && track_is_endless(track_of(report->start));
	} else if (report->state == PLAY_DONE) {
		path = server->finished_music[channel].path;
		client = server->finished_music[channel].client;
	}
	pack_unsigned(pack, "channel", channel);
	pack_text(pack, "state", states[report->state]);
	pack_number(pack, "position_ms", position_ms);
	pack_unsigned(pack, "loops", report->loops);
	pack_boolean(pack, "endless", endless);
	pack_text(pack, "path", path);
	pack_float(pack, "gain", report->params.gain);
	client_pack_id(pack, client);
}
