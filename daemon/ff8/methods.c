#include "ff8/methods.h"

#include "server/state/banks.h"
#include "server/state/job.h"

struct opening {
	struct job job;
	struct call *call;
	struct creating_call creating_call;
	struct ff8_options options;
	struct ff8_game *game;
};

const struct ff8_game *ff8_game_of(struct call *call) {
	if (!call->client->ff8_game) {
		fault_set(&call->fault, FAULT_NOT_FOUND, "no game is open; call ff8.open first");
	}
	return call->client->ff8_game;
}

uint64_t ff8_ramp_frames(const struct call *call, unsigned step_ms) {
	return engine_frames(call->engine,
			     ff8_ramp_ms(args_unsigned(call->args, KEY_steps), step_ms));
}

static void opening_destroy(struct opening *opening) {
	struct ff8_options *options = &opening->options;
	free(options->path);
	free(options->exe);
	free(options->instruments);
	for (size_t i = 0; i < options->mod_count; i++) {
		free(options->mods[i]);
	}
	creating_call_release(&opening->creating_call);
	ff8_game_close(opening->game);
	free(opening);
}

static bool opening_work(struct job *job, struct fault *fault) {
	struct opening *opening = CONTAINER_OF(job, struct opening, job);
	opening->game = ff8_game_open(&opening->options, fault);
	return opening->game;
}

static void curves_returned(struct command *command) {
	free(command->subject);
}

// The command has a copy of its own, because the game may be replaced before the mixer reads it.
static struct command *make_curves_command(struct client *client, const struct curves *curves) {
	static const struct command_hooks hooks = {curves_returned};
	struct curves *copy = malloc(sizeof(*copy));
	struct command *command = copy ? command_create(client->engine, client, MIX_CURVES) : NULL;
	if (!command) {
		free(copy);
		return NULL;
	}
	*copy = *curves;
	command->hooks = &hooks;
	command->subject = copy;
	command->mix.curves = copy;
	return command;
}

// Makes the game the client's, and leaves the one that it replaces in `opening`.
static bool adopt_game(struct opening *opening, struct fault *fault) {
	struct client *client = opening->call->client;
	struct ff8_game *game = opening->game;
	if (client->has_left) {
		return fault_set(fault, FAULT_BUSY, "the client has left");
	}
	struct command *curves = make_curves_command(client, &game->tables.curves);
	if (!curves) {
		return fault_no_memory(fault);
	}
	struct pack *result = call_result(opening->call);
	pack_unsigned(result, "sounds", bank_count(game->effects));
	pack_unsigned(result, "songs", ff8_songs_count(&game->songs));
	pack_text(result, "tables", game->tables.exact ? "exe" : "approximate");

	struct bank *effects = game->effects;
	game->effects = NULL;
	if (!banks_add(client, FF8_BANK, effects, &opening->creating_call, fault)) {
		command_discard(curves, MIX_FAILED);
		return false;
	}
	command_send(curves);
	opening->game = client->ff8_game;
	client->ff8_game = game;
	client->close_ff8_game = ff8_game_close;
	// What plays now came from other files, so asking for its song again must start it afresh.
	client->state.ff8.opened = engine_serial(client->engine);
	return true;
}

static void opening_done(struct job *job, const struct fault *fault) {
	struct opening *opening = CONTAINER_OF(job, struct opening, job);
	struct fault refusal;
	if (!fault && !adopt_game(opening, &refusal)) {
		fault = &refusal;
	}
	call_resume(opening->call, fault);
	opening_destroy(opening);
}

static bool read_options(struct ff8_options *options, const struct args *args,
			 struct fault *fault) {
	options->xg = args_boolean(args, KEY_xg);
	if (args_has(args, KEY_mods)) {
		struct arg_list mods = args->values[KEY_mods].list;
		for (size_t count = mods.count; options->mod_count < count; options->mod_count++) {
			options->mods[options->mod_count] = arg_list_copy_path(&mods);
			if (!options->mods[options->mod_count]) {
				return fault_no_memory(fault);
			}
		}
	}
	return args_copy_path(args, KEY_path, &options->path, fault) &&
	       args_copy_path(args, KEY_exe, &options->exe, fault) &&
	       args_copy_path(args, KEY_instruments, &options->instruments, fault);
}

static bool ff8_open(struct call *call) {
	struct opening *opening = malloc(sizeof(*opening));
	if (!opening) {
		return fault_no_memory(&call->fault);
	}
	*opening = (struct opening){.job = {opening_work, opening_done}, .call = call};
	if (!read_options(&opening->options, call->args, &call->fault) ||
	    !call_keep(call, &opening->creating_call)) {
		opening_destroy(opening);
		return false;
	}
	// The next message may name a song, which cannot be checked until the folder has been read.
	call_start_job(call, &opening->job, JOB_OPEN, WAIT_BLOCKING);
	return true;
}

const struct handler ff8_handlers[] = {
	{"ff8.open", ff8_open},
	{"ff8.sfx_play", ff8_sfx_play},
	{"ff8.sfx_set", ff8_sfx_set},
	{"ff8.sfx_stop", ff8_sfx_stop},
	{"ff8.sfx_master", ff8_sfx_master},
	{"ff8.music_play", ff8_music_play},
	{"ff8.music_cross", ff8_music_cross},
	{"ff8.music_volume", ff8_music_volume},
	{"ff8.concert", ff8_concert},
	{0},
};
