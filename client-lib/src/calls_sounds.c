// The calls about sounds, banks and streams.
#include "client-lib/src/names.h"
#include "client-lib/src/params.h"
#include "client-lib/src/value.h"

static void begin_on_sound(struct params *params, struct ffsnd *ffsnd, const char *method,
			   const char *sound) {
	params_begin(params, ffsnd, method);
	put_name(params, "sound", sound);
}

static void read_info(struct ffsnd_value result, struct ffsnd_sound_info_result *info) {
	if (info) {
		*info = (struct ffsnd_sound_info_result){
			.size = info->size,
			.rate = (int)map_int(result, "rate"),
			.channels = (int)map_int(result, "channels"),
			.frames = map_int(result, "frames"),
			.loop_start = map_int(result, "loop_start"),
			.loop_end = map_int(result, "loop_end"),
		};
	}
}

static void put_pcm(struct params *params, enum ffsnd_format format, int rate, int channels) {
	put_choice(params, "format", format, format_names);
	put_nonzero_int(params, "rate", rate);
	put_nonzero_int(params, "channels", channels);
}

static int load(struct params *params, const struct ffsnd_sound_options *options,
		struct ffsnd_sound_info_result *info) {
	options = OPTIONS(params, options);
	put_int(params, "loop_start", options->loop_start);
	put_int(params, "loop_end", options->loop_end);
	if (options->raw_format || options->raw_rate || options->raw_channels) {
		// It is the last parameter, so the outer map is not needed again.
		params->map = map_begin(put(params, "raw"));
		put_pcm(params, options->raw_format, options->raw_rate, options->raw_channels);
	}
	int status =
		options->background ? params_send(params, METHOD_SOUND_LOAD) : params_ask(params);
	read_info(params->result, info);
	return status;
}

int ffsnd_sound_load(struct ffsnd *ffsnd, const char *sound, const char *path,
		     const struct ffsnd_sound_options *options,
		     struct ffsnd_sound_info_result *info) {
	struct params params;
	begin_on_sound(&params, ffsnd, "sound.load", sound);
	put_path(&params, "path", path ? path : "");
	return load(&params, options, info);
}

int ffsnd_sound_load_data(struct ffsnd *ffsnd, const char *sound, const void *data, size_t size,
			  const struct ffsnd_sound_options *options,
			  struct ffsnd_sound_info_result *info) {
	struct params params;
	begin_on_sound(&params, ffsnd, "sound.load", sound);
	put_bytes(&params, "data", data, size);
	return load(&params, options, info);
}

int ffsnd_sound_info(struct ffsnd *ffsnd, const char *sound, struct ffsnd_sound_info_result *info) {
	struct params params;
	begin_on_sound(&params, ffsnd, "sound.info", sound);
	int status = params_ask(&params);
	read_info(params.result, info);
	return status;
}

int ffsnd_sound_unload(struct ffsnd *ffsnd, const char *sound) {
	struct params params;
	begin_on_sound(&params, ffsnd, "sound.unload", sound);
	return params_send(&params, METHOD_SOUND_UNLOAD);
}

int ffsnd_sound_list(struct ffsnd *ffsnd, const char *bank, struct ffsnd_value *names) {
	struct params params;
	params_begin(&params, ffsnd, "sound.list");
	put_text(&params, "bank", bank);
	return params_ask_list(&params, "sounds", names);
}

int ffsnd_bank_load(struct ffsnd *ffsnd, const char *bank, const char *path) {
	struct params params;
	params_begin(&params, ffsnd, "bank.load");
	put_name(&params, "bank", bank);
	put_path(&params, "path", path ? path : "");
	int status = params_ask(&params);
	return status < 0 ? status : (int)map_int(params.result, "sounds");
}

int ffsnd_bank_unload(struct ffsnd *ffsnd, const char *bank) {
	struct params params;
	params_begin(&params, ffsnd, "bank.unload");
	put_name(&params, "bank", bank);
	return params_send(&params, METHOD_BANK_UNLOAD);
}

int ffsnd_stream_open(struct ffsnd *ffsnd, const char *sound, enum ffsnd_format format, int rate,
		      int channels) {
	struct params params;
	begin_on_sound(&params, ffsnd, "stream.open", sound);
	put_pcm(&params, format, rate, channels);
	return params_ask(&params);
}

int ffsnd_stream_write(struct ffsnd *ffsnd, const char *sound, const void *data, size_t size) {
	struct params params;
	begin_on_sound(&params, ffsnd, "stream.write", sound);
	put_bytes(&params, "data", size ? data : "", size);
	return params_send(&params, METHOD_OTHER);
}

int ffsnd_stream_status(struct ffsnd *ffsnd, const char *sound,
			struct ffsnd_stream_status_result *status) {
	struct params params;
	begin_on_sound(&params, ffsnd, "stream.status", sound);
	int error = params_ask(&params);
	if (status) {
		status->queued = map_int(params.result, "queued");
		status->played = map_int(params.result, "played");
	}
	return error;
}

int ffsnd_stream_flush(struct ffsnd *ffsnd, const char *sound) {
	struct params params;
	begin_on_sound(&params, ffsnd, "stream.flush", sound);
	return params_send(&params, METHOD_OTHER);
}

int ffsnd_stream_close(struct ffsnd *ffsnd, const char *sound) {
	struct params params;
	begin_on_sound(&params, ffsnd, "stream.close", sound);
	return params_send(&params, METHOD_STREAM_CLOSE);
}
