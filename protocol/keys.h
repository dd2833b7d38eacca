// Every name that a parameter can have. A handler asks for `gain` as KEY_gain.
// ./dev generate writes the list, from the tables in this folder.
#ifndef FFSND_KEYS_H
#define FFSND_KEYS_H

// clang-format off
#define KEYS(X) \
	X(air_absorption) X(akao) X(all) X(at) X(attack_ms) X(bank) X(beats_per_bar) X(blocked) \
	X(bpm) X(branch) X(buffers) X(bus) X(calls) X(cardioid) X(channel) X(channels) X(choices) \
	X(clear) X(client) X(cone_gain) X(cone_inner) X(cone_loss) X(cone_outer) X(crossover_hz) \
	X(data) X(decay_hf_ratio) X(decay_ms) X(decoder) X(delay) X(delay_ms) X(device) \
	X(diffusion) X(direct) X(direction) X(disabled) X(distance_model) X(doppler) X(drain) \
	X(exclusion) X(exe) X(fade_ms) X(failed) X(feedback) X(first) X(first_frame) X(for_device) \
	X(format) X(forward) X(frame) X(frames) X(from) X(gain) X(gain_spread) X(group) \
	X(highpass_hz) X(id) X(instruments) X(join) X(key) X(last) X(layout) X(loop) X(loop_count) \
	X(loop_end) X(loop_start) X(lowpass_hz) X(mask) X(max_distance) X(max_gain) X(max_voices) \
	X(metres_per_unit) X(min_distance) X(min_gain) X(min_gap_ms) X(mods) X(mono) X(mt32) \
	X(mute) X(mute_at_max) X(name) X(number) X(obstruction) X(occlusion) X(offset_frames) \
	X(offset_ms) X(offsets_ms) X(on) X(pan) X(pan_law) X(parent) X(path) X(paused) X(pitch) \
	X(pitch_spread) X(port) X(position) X(position_ms) X(preset) X(priority) X(private) \
	X(radius) X(ramp_ms) X(rate) X(raw) X(reflections_db) X(reflections_delay_ms) X(relative) \
	X(release_ms) X(resume) X(resume_key) X(reverb) X(reverb_absorption) X(reverb_rolloff) \
	X(reverb_unit) X(right_handed) X(rolloff) X(room_db) X(room_hf_db) X(room_size) X(seed) \
	X(sequence) X(share) X(slot) X(slots) X(song) X(sound) X(speakers) X(speed_of_sound) \
	X(steal) X(stem) X(stems) X(step_db) X(steps) X(synth) X(tail_db) X(tail_delay_ms) \
	X(topics) X(track) X(tracks) X(trim_db) X(under) X(unit) X(up) X(upmix) X(values) \
	X(variants) X(velocity) X(virtual) X(voice) X(voices) X(volume) X(xg)

enum key {
#define X(name) KEY_##name,
	KEYS(X)
#undef X
	KEY_COUNT
};
// clang-format on

#endif
