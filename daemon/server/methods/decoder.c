// The decoder.* methods, which give a client the samples of anything that plays as music.
#include "music/player.h"
#include "server/methods/handlers.h"
#include "server/methods/music.h"
#include "server/state/job.h"

#define DECODERS_MAX 8

// One job at a time works on it.
struct client_decoder {
	struct named item;
	struct name name;
	struct client *client;
	struct music_request request;
	unsigned rate;
	struct player *player;

	struct job job;
	struct call *call; // that the job is for; NULL while there is none
	bool is_dropped;   // and is freed when the job is done
	float *samples;
	size_t frames;
};

static struct client_decoder *decoder_of(struct job *job) {
	return CONTAINER_OF(job, struct client_decoder, job);
}

static bool close_work(struct job *job, struct fault *fault) {
	(void)fault;
	player_close(decoder_of(job)->player);
	return true;
}

static void close_done(struct job *job, const struct fault *fault) {
	(void)fault;
	struct client_decoder *decoder = decoder_of(job);
	music_source_free(&decoder->request, &decoder->item.creating_call);
	free(decoder);
}

static void destroy(struct client_decoder *decoder) {
	struct engine *engine = decoder->client->engine;
	decoder->client->decoder_count--;
	decoder->job = (struct job){close_work, close_done};
	if (decoder->player) {
		job_start(&decoder->job, engine, NULL, JOB_UPKEEP);
	} else {
		close_done(&decoder->job, NULL);
	}
}

static void drop(struct named *item) {
	struct client_decoder *decoder = CONTAINER_OF(item, struct client_decoder, item);
	decoder->is_dropped = true;
	if (!decoder->call) {
		destroy(decoder);
	}
}

static void start_job(struct call *call, struct client_decoder *decoder, struct job job) {
	decoder->job = job;
	decoder->call = call;
	call_start_job(call, &decoder->job, JOB_LOAD, WAIT_BLOCKING);
}

static void end_job(struct client_decoder *decoder, const struct fault *fault) {
	struct call *call = decoder->call;
	decoder->call = NULL;
	if (decoder->is_dropped) {
		destroy(decoder);
	} else if (fault) {
		names_remove(&decoder->client->names, NAME_OF_DECODER, &decoder->item);
	}
	call_resume(call, fault);
}

static bool open_work(struct job *job, struct fault *fault) {
	struct client_decoder *decoder = decoder_of(job);
	decoder->player = player_open_for_reading(job->engine->music, &decoder->request, fault);
	if (decoder->player) {
		player_start_reading(decoder->player, decoder->rate);
	}
	return decoder->player;
}

static void open_done(struct job *job, const struct fault *fault) {
	struct client_decoder *decoder = decoder_of(job);
	if (!fault) {
		struct audio_shape shape = player_shape(decoder->player);
		struct pack *result = call_result(decoder->call);
		pack_unsigned(result, "rate", shape.rate);
		pack_unsigned(result, "channels", shape.channels.count);
		pack_unsigned(result, "frames", shape.frames);
		if (player_warning(decoder->player)) {
			pack_text(result, "warning", player_warning(decoder->player));
		}
	}
	end_job(decoder, fault);
}

static struct named *find(struct call *call) {
	struct name name = args_name(call->args, KEY_decoder);
	return names_find(&call->client->names, NAME_OF_DECODER, name.text);
}

static bool handle_open(struct call *call) {
	struct client *client = call->client;
	if (client->decoder_count >= DECODERS_MAX + (find(call) != NULL)) {
		return fault_set(&call->fault, FAULT_LIMIT, "a client may have %d decoders at most",
				 DECODERS_MAX);
	}
	if (args_has(call->args, KEY_synth) &&
	    args_unsigned(call->args, KEY_synth) + 1 == SYNTH_PORT) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "synth: a MIDI port gives no samples");
	}
	struct client_decoder *decoder = calloc(1, sizeof(*decoder));
	if (!decoder) {
		return fault_no_memory(&call->fault);
	}
	client->decoder_count++;
	decoder->client = client;
	decoder->name = args_name(call->args, KEY_decoder);
	decoder->item = (struct named){.name = decoder->name.text, .count = 1, .drop = drop};
	struct music_request *request = &decoder->request;
	if (!music_source_read(call, request, &decoder->item.creating_call) ||
	    !names_put(&client->names, NAME_OF_DECODER, &decoder->item, &call->fault)) {
		destroy(decoder);
		return false;
	}
	music_source_add_instruments(call, request);
	request->sequence = args_unsigned(call->args, KEY_sequence);
	request->loop_count = args_unsigned(call->args, KEY_loop_count);
	request->loop = args_boolean(call->args, KEY_loop) || request->loop_count > 0;
	decoder->rate = args_unsigned(call->args, KEY_rate);
	request->offset_ms = args_number(call->args, KEY_offset_ms);
	start_job(call, decoder, (struct job){open_work, open_done});
	return true;
}

static size_t size_of_frames(const struct client_decoder *decoder) {
	return decoder->frames * player_shape(decoder->player).channels.count * sizeof(float);
}

static bool read_work(struct job *job, struct fault *fault) {
	struct client_decoder *decoder = decoder_of(job);
	decoder->samples = malloc(size_of_frames(decoder));
	return decoder->samples
		       ? player_read(decoder->player, decoder->samples, &decoder->frames, fault)
		       : fault_no_memory(fault);
}

static void read_done(struct job *job, const struct fault *fault) {
	struct client_decoder *decoder = decoder_of(job);
	if (!fault) {
		struct pack *result = call_result(decoder->call);
		pack_unsigned(result, "frames", decoder->frames);
		pack_bytes(result, "data",
			   (struct span){(uint8_t *)decoder->samples, size_of_frames(decoder)});
	}
	free(decoder->samples);
	decoder->samples = NULL;
	end_job(decoder, fault);
}

static bool fail_not_open(struct call *call) {
	return fault_set(&call->fault, FAULT_NOT_FOUND, "decoder: '%s' is not open",
			 args_name(call->args, KEY_decoder).text);
}

static bool handle_read(struct call *call) {
	struct named *item = find(call);
	if (!item) {
		return fail_not_open(call);
	}
	struct client_decoder *decoder = CONTAINER_OF(item, struct client_decoder, item);
	if (decoder->call) {
		return fault_set(&call->fault, FAULT_BUSY,
				 "decoder: '%s' is at work for another connection", item->name);
	}
	decoder->frames = args_unsigned(call->args, KEY_frames);
	start_job(call, decoder, (struct job){read_work, read_done});
	return true;
}

static bool handle_close(struct call *call) {
	struct named *item = find(call);
	if (!item) {
		return fail_not_open(call);
	}
	names_remove(&call->client->names, NAME_OF_DECODER, item);
	return true;
}

const struct handler decoder_handlers[] = {
	{"decoder.open", handle_open},
	{"decoder.read", handle_read},
	{"decoder.close", handle_close},
	{0},
};
