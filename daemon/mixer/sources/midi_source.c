#include "mixer/sources/midi_source.h"

#include "mixer/playback/midi_stream.h"

static struct midi_stream *stream_of_stem(const struct source *source, unsigned stem) {
	return source->music->track->midi[stem];
}

// NOLINTBEGIN(bugprone-macro-parentheses): it declares `stem`
#define for_each_midi_stem(stem, source) \
	for (unsigned stem = 0; (stem) < (source)->input_count; (stem)++) \
		if (stream_of_stem(source, stem))
// NOLINTEND(bugprone-macro-parentheses)

void midi_source_attach(struct mixer *mixer, const struct source *source) {
	for_each_midi_stem(stem, source) {
		struct midi_stream *stream = stream_of_stem(source, stem);
		midi_out_join(stream->out, &stream->part);
		list_append(&mixer->midi_streams, &stream->link);
	}
}

void midi_source_close(struct mixer *mixer, const struct source *source) {
	for_each_midi_stem(stem, source) {
		midi_stream_leave(stream_of_stem(source, stem), mixer->clock, false);
		list_remove(&stream_of_stem(source, stem)->link);
	}
}

bool midi_source_must_wait(const struct source *source) {
	bool waits = false;
	for_each_midi_stem(stem, source) {
		waits |= midi_stream_must_wait(stream_of_stem(source, stem));
	}
	return waits;
}

// All that is left is the smoothing, which a synthesiser's own release takes the place of.
static bool is_nearly_silent(const struct mixer *mixer, const struct source *source) {
	return source->silent_at <= mixer->horizon + mixer->smoothing;
}

void midi_source_enter_block(struct mixer *mixer, const struct source *source, bool waits) {
	for_each_midi_stem(stem, source) {
		struct midi_stream *stream = stream_of_stem(source, stem);
		const struct playhead *head = &source->inputs[stem].head;
		if (is_nearly_silent(mixer, source)) {
			midi_stream_leave(stream, mixer->clock, true);
			continue;
		}
		stream->has_begun |= !waits;
		stream->start = mixer->clock;
		stream->end = mixer->horizon;
		stream->position = playhead_position(head);
		stream->step = waits ? 0 : head->unit_step * source->block_pitch;
		stream->part.gain = source->music->gain * source->controls.now.stems[stem];
		stream->part.is_fading_out = source->silent_at != MIX_NEVER;
	}
}

void midi_source_review(struct mixer *mixer, const struct source *source) {
	for_each_midi_stem(stem, source) {
		if (is_nearly_silent(mixer, source)) {
			midi_stream_leave(stream_of_stem(source, stem), mixer->clock, false);
		}
	}
}
