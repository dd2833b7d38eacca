// Vorbis packets, through libvorbis.
#include <stdlib.h>
#include <string.h>
#include <vorbis/codec.h>

#include "formats/audio/channels.h"
#include "formats/audio/comments.h"
#include "formats/audio/ogg_codec.h"

#define PREFIX_SIZE 7 // of a header: its type, and "vorbis"
#define COMMENT_HEADER 3
#define SETUP_HEADER 5

struct vorbis {
	vorbis_info info;
	vorbis_comment comment;
	vorbis_dsp_state dsp;
	vorbis_block block;
	long last_window; // of the packet last counted
	float *samples;
};

// libvorbis refuses a file whose tags are damaged or missing, so it gets empty ones.
static bool read_identity(struct vorbis *vorbis, ogg_packet *packet) {
	unsigned char no_tags[] = "\3vorbis\0\0\0\0\0\0\0\0\1";
	vorbis_info_init(&vorbis->info);
	packet->b_o_s = 1;
	return vorbis_synthesis_headerin(&vorbis->info, &vorbis->comment, packet) == 0 &&
	       vorbis_synthesis_headerin(&vorbis->info, &vorbis->comment,
					 &(ogg_packet){no_tags, sizeof(no_tags) - 1}) == 0;
}

static bool read_setup(struct vorbis *vorbis, ogg_packet *packet) {
	if (vorbis_synthesis_headerin(&vorbis->info, &vorbis->comment, packet) != 0 ||
	    vorbis_synthesis_init(&vorbis->dsp, &vorbis->info) != 0 ||
	    vorbis_block_init(&vorbis->dsp, &vorbis->block) != 0) {
		return false;
	}
	size_t count =
		(size_t)vorbis_info_blocksize(&vorbis->info, 1) * (size_t)vorbis->info.channels;
	vorbis->samples = malloc(count * sizeof(float));
	return vorbis->samples;
}

static enum ogg_header_result vorbis_read_header(void *state, struct decoder *decoder,
						 ogg_packet *packet, struct fault *fault) {
	struct vorbis *vorbis = state;
	if (!decoder->shape.rate) {
		if (!read_identity(vorbis, packet) ||
		    !codec_set_shape(decoder, vorbis->info.rate, vorbis->info.channels, fault)) {
			return OGG_HEADER_BAD;
		}
		decoder->shape.channels = channels_of_vorbis(decoder->shape.channels.count);
	} else if (packet->bytes >= PREFIX_SIZE && packet->packet[0] == SETUP_HEADER) {
		return read_setup(vorbis, packet) ? OGG_HEADER_LAST : OGG_HEADER_BAD;
	} else if (packet->bytes >= PREFIX_SIZE && packet->packet[0] == COMMENT_HEADER) {
		comments_read(decoder, input_from_bytes(packet->packet + PREFIX_SIZE,
							(size_t)packet->bytes - PREFIX_SIZE));
	}
	return OGG_HEADER_MORE;
}

// Windows overlap by half, so a packet gives the frames between the last one's middle and its own.
static int vorbis_count(void *state, ogg_packet *packet) {
	struct vorbis *vorbis = state;
	long window = vorbis_packet_blocksize(&vorbis->info, packet);
	if (window <= 0) {
		return -1;
	}
	long frames = vorbis->last_window ? (vorbis->last_window + window) / 4 : 0;
	vorbis->last_window = window;
	return (int)frames;
}

static void vorbis_decode(void *state, ogg_packet *packet, struct audio_block *block) {
	struct vorbis *vorbis = state;
	// Without a position the library trims nothing, which is left to the caller.
	ogg_packet bare = {packet->packet, packet->bytes, .granulepos = -1};
	if (vorbis_synthesis(&vorbis->block, &bare) != 0 ||
	    vorbis_synthesis_blockin(&vorbis->dsp, &vorbis->block) != 0) {
		return;
	}
	float **planes = NULL;
	int frames = vorbis_synthesis_pcmout(&vorbis->dsp, &planes);
	size_t channels = (size_t)vorbis->info.channels;
	for (size_t channel = 0; channel < channels; channel++) {
		for (size_t i = 0; i < (size_t)frames; i++) {
			vorbis->samples[i * channels + channel] = planes[channel][i];
		}
	}
	vorbis_synthesis_read(&vorbis->dsp, frames);
	block->samples = vorbis->samples;
	block->frames = (size_t)frames;
}

static void vorbis_restart(void *state) {
	struct vorbis *vorbis = state;
	vorbis->last_window = 0;
	vorbis_synthesis_restart(&vorbis->dsp);
}

static void vorbis_close(void *state) {
	struct vorbis *vorbis = state;
	vorbis_block_clear(&vorbis->block);
	vorbis_dsp_clear(&vorbis->dsp);
	vorbis_comment_clear(&vorbis->comment);
	vorbis_info_clear(&vorbis->info);
	free(vorbis->samples);
}

const struct ogg_codec ogg_vorbis_codec = {
	.format = "vorbis",
	.title = "Vorbis",
	.signature = "\1vorbis",
	.state_size = sizeof(struct vorbis),
	.trims_start = true,
	.read_header = vorbis_read_header,
	.count = vorbis_count,
	.decode = vorbis_decode,
	.restart = vorbis_restart,
	.close = vorbis_close,
};
