"""What the drop-in OpenAL sounds like, against the real library and against the specification."""

import numpy as np
import pytest
from acoustics import decay_seconds, energy
from harness import RATE, db, frequency, level, onset, rms, sinad, tone
from harness.openal import AL, ALC, floats, ints
from pytest import approx

pytestmark = pytest.mark.no_tsan

AHEAD = 0.596  # each side's gain for a mono source in front
STEP = 4096  # frames for each case of a scene, of which the first half is left to settle


def cases_of(render):
    return [render[start + STEP // 2:start + STEP] for start in range(0, len(render), STEP)]


def play_cases(al, samples, cases):
    """A case is a source's properties, with calls to make first under "calls"."""
    buffer = al.buffer(samples)
    for case in cases:
        properties = dict(case)
        for name, *arguments in properties.pop("calls", []):
            getattr(al, name)(*arguments)
        source = al.play(buffer, looping=1, **properties)
        al.advance(STEP)
        al.alDeleteSources(1, ints(source))
    assert al.alGetError() == AL.NO_ERROR
    return cases_of(al.finish())


def assert_levels_alike(on_both_openals, samples, cases):
    ours, real = on_both_openals(lambda al: play_cases(al, samples, cases))
    faults = [f"{case}: {mine} against {theirs}" for case, mine, theirs in zip(
        cases, *(np.sqrt(np.mean(np.square(each), axis=1)) / rms(samples) for each in (ours, real)))
        if mine != approx(theirs, abs=0.001, rel=0.01)]
    assert not faults, "\n".join(faults)


def test_distance_models(on_both_openals):
    models = [AL.NONE, *range(AL.INVERSE_DISTANCE, AL.EXPONENT_DISTANCE_CLAMPED + 1)]
    usual = {"reference_distance": 2, "max_distance": 10, "rolloff_factor": 0.7, "gain": 0.4}
    assert_levels_alike(on_both_openals, tone(750, STEP, 0.1), [
        {"calls": [("alDistanceModel", model)], **usual, "position": (0, 0, -distance), **odd}
        for model in models for distance, odd in [
            (1, {}), (5, {}), (12, {}), (5, {"reference_distance": 0}), (5, {"max_distance": 1}),
            (5, {"max_distance": 2})]] + [
        {"calls": [("alEnable", AL.SOURCE_DISTANCE_MODEL)], **usual, "position": (0, 0, -5),
         "distance_model": AL.LINEAR_DISTANCE}])


def test_directions_cones_and_gains(on_both_openals):
    cone = {"position": (0, 0, -1), "cone_inner_angle": 60, "cone_outer_angle": 240,
            "cone_outer_gain": 0.2}
    assert_levels_alike(on_both_openals, tone(750, STEP, 0.1), [
        {}, *({"position": (np.sin(angle), 0, -np.cos(angle))} for angle in np.arange(12) / 2),
        {"position": (0.3, 0, 0)}, {"position": (1, 2, -1)}, {"position": (1e30, 0, 0)},
        cone, *({**cone, "direction": to} for to in [(0, 0, 1), (1e-3, 0, 0), (0, 0, -1e6)]),
        {"gain": 1.5}, {"gain": 1.5, "max_gain": 2}, {"gain": 0, "min_gain": 0.3},
        {"gain": 100, "position": (0, 0, -200)}, {"gain": 100}, {"min_gain": 0.8, "max_gain": 0.4},
        {"position": (5, 0, 0), "source_spatialize_soft": 0}, {"max_distance": np.inf},
        {"calls": [("alListenerf", AL.GAIN, 2.5)]},
        {"calls": [("alListener3f", AL.POSITION, 3, 0, 1),
                   ("alListenerfv", AL.ORIENTATION, floats(2, 0, 0, 0, 0, 3))],
         "position": (4, 1, 1)},
        {"position": (1, 0, -2), "source_relative": 1}])


def test_a_listener_that_faces_along_its_up_still_moves(daemon, start_openal):
    samples = tone(750, STEP, 0.1)
    orientations = [(0, -1, 0, 0, 1, 0), (0, 1, 0, 0, 0, 0), (0, 0, 0, 0, 0, 1),
                    (1e-9, 1, 0, 0, 1, 0)]
    parts = play_cases(start_openal(daemon), samples, [
        {"calls": [("alListenerfv", AL.ORIENTATION, floats(*orientation)),
                   ("alListener3f", AL.POSITION, 0, 0, distance)]}
        for distance, orientation in enumerate(orientations, 2)])
    assert [rms(part) / rms(samples) / AHEAD for part in parts] == approx(
        [1 / 2, 1 / 3, 1 / 4, 1 / 5], rel=0.01)


def test_stereo_is_not_placed_unless_that_is_asked_for(on_both_openals):
    assert_levels_alike(on_both_openals, np.c_[tone(750, STEP, 0.1), tone(1500, STEP, 0.05)], [
        {}, {"position": (10, 0, 0), "gain": 0.5}, {"gain": 3}, {"direct_channels_soft": 1},
        {"position": (2, 0, 0), "source_spatialize_soft": 1}])


def test_a_source_is_loudest_in_the_same_speaker(on_both_openals):
    cases = [{"position": (np.sin(angle), 0, -np.cos(angle))}
             for angle in np.radians([-45, 45, -135, 135])]
    for parts in on_both_openals(lambda al: play_cases(al, tone(750, STEP), cases), "quad"):
        assert [np.abs(part).max(axis=0).argmax() for part in parts] == [0, 1, 2, 3]


def test_pitch_and_doppler(on_both_openals):
    coming = {"position": (0, 0, -1), "velocity": (0, 0, 34.33)}
    cases = [{"pitch": 0.5}, coming, {**coming, "doppler_factor": 0.5},
             {"calls": [("alListenerf", AL.METERS_PER_UNIT, 0.1), ("alDopplerFactor", 20),
                        ("alSpeedOfSound", 3433)], **coming},
             {"calls": [("alListener3f", AL.VELOCITY, 0, 0, -34.33), ("alDopplerVelocity", 2)],
              "position": (0, 0, -1)},
             {"position": (0, 0, -1), "source_relative": 1},
             {"calls": [("alDopplerFactor", 0)], **coming}]
    for parts in on_both_openals(lambda al: play_cases(al, tone(750, STEP), cases)):
        assert [frequency(part[:, 0]) / 750 for part in parts] == approx(
            [0.5, 1 / 0.9, 1 / 0.95, 1 / 0.8, 1.1, 1, 1], rel=1e-3)


def test_every_format(on_both_openals):
    codes = np.random.default_rng(1).integers(0, 256, STEP * 8).astype(np.uint8)
    noise = (codes - 128.0) / 256

    def scene(al):
        for format, samples in [
                (AL.FORMAT_STEREO8, codes), (AL.FORMAT_STEREO16, (noise * 32768).astype("<i2")),
                (AL.FORMAT_STEREO_DOUBLE_EXT, noise), (AL.FORMAT_STEREO_MULAW, codes),
                (AL.FORMAT_STEREO_ALAW_EXT, codes), (AL.FORMAT_REAR8, codes),
                (AL.FORMAT_REAR32, noise.astype("<f4")), (AL.FORMAT_QUAD_MULAW, codes)]:
            source = al.play(al.buffer(samples, format=format), direct_channels_soft=1, gain=0.5)
            al.advance(STEP)
            al.alSourceStop(source)
        return np.array(cases_of(al.finish()))
    ours, real = on_both_openals(scene, "quad")
    assert np.abs(ours - real).max() < 1e-5 and rms(real) > 0.05


def test_a_long_queue_fed_as_a_game_does_has_no_gap(daemon, start_openal):
    al, rate = start_openal(daemon), 44100
    pieces = np.split(tone(1000, 6 * rate, rate=rate), range(3 * rate, 200000, 4410))
    source = al.source()
    al.queue(source, *(al.buffer(pieces.pop(0), rate) for _ in range(3)))
    al.alSourcePlay(source)
    for _ in range(4):  # the first buffer goes in pieces
        al.settle()
    al.advance(140000)
    while al.get(source, "source_state") == AL.PLAYING:
        for buffer in al.unqueue(source, al.get(source, "buffers_processed")):
            if pieces:
                piece = pieces.pop(0).astype(np.float32)
                al.alBufferData(buffer, AL.FORMAT_MONO_FLOAT32, piece, piece.nbytes, rate)
                al.queue(source, buffer)
        al.advance(4096 if pieces else RATE)
    assert al.alGetError() == AL.NO_ERROR
    heard = al.finish()[:, 0]
    assert sinad(heard[256:6 * RATE - 256]) > 85 and not heard[6 * RATE + 256:].any()
    assert level(heard[:RATE], 1000) == approx(0.5 * AHEAD, rel=0.01)


@pytest.mark.parametrize("rate, seconds", [(1000, 400), (500, 1)])
def test_a_buffer_beyond_the_daemons_limits_for_a_sound(daemon, start_openal, rate, seconds):
    al = start_openal(daemon)
    samples = (tone(125, seconds * rate, rate=rate) * 32768).astype("<i2")
    source = al.play(al.buffer(samples, rate, AL.FORMAT_MONO16), sec_offset=seconds - 0.5,
                     looping=1)
    for _ in range(8):
        al.settle()
    al.advance(RATE)
    assert al.get(source, "sample_offset") == approx(rate / 2, abs=1)
    heard = al.finish()[RATE // 10:, 0]
    assert level(heard, 125) == approx(0.5 * AHEAD, rel=0.01)


def test_loop_points_and_sources_played_together(daemon, start_openal):
    al, ramp = start_openal(daemon), np.arange(1, 1001) / 2000
    left = al.buffer(np.c_[ramp, 0 * ramp])
    al.alBufferiv(left, AL.LOOP_POINTS_SOFT, ints(600, 900))
    sources = ints(al.source(buffer=left, looping=1), al.source())
    al.queue(sources[1], al.buffer(np.c_[0 * ramp, ramp]))
    al.alSourcePlayv(2, sources)
    al.advance(2048)
    heard = al.finish()
    assert heard[:1500, 0] == approx(np.r_[ramp[:900], ramp[600:900], ramp[600:900]])
    assert heard[:1000, 1] == approx(ramp)


def test_deferring_pausing_the_device_and_pitch_0(daemon, start_openal):
    al = start_openal(daemon)
    source = al.play(al.buffer(tone(750, RATE)))
    for call in [al.alDeferUpdatesSOFT, lambda: al.set(source, gain=0.5), al.alProcessUpdatesSOFT,
                 lambda: al.alcDevicePauseSOFT(al.device),
                 lambda: al.alcDeviceResumeSOFT(al.device),
                 lambda: al.set(source, pitch=0), lambda: al.set(source, pitch=1)]:
        call()
        al.advance(STEP)
        assert al.get(source, "source_state") == AL.PLAYING
    assert al.get(source, "sample_offset") == approx(5 * STEP, abs=300)
    assert [np.abs(part).max() / 0.5 / AHEAD for part in cases_of(al.finish())] == approx(
        [1, 1, 0.5, 0, 0.5, 0, 0.5], abs=0.01)


def test_two_contexts_share_buffers_and_have_their_own_listeners(daemon, start_openal):
    al = start_openal(daemon)
    buffer, first = al.buffer(tone(750, 2 * STEP)), al.context
    al.play(buffer, position=(1, 0, 0))
    al.settle()
    al.make_context()
    al.alListener3f(AL.POSITION, 3, 0, 0)
    al.play(buffer, position=(1, 0, 0))
    al.advance(STEP)
    assert al.alcSetThreadContext(first) and al.alcGetCurrentContext() == first
    al.alcDestroyContext(first)
    assert al.alcGetCurrentContext() == al.context
    al.advance(STEP)
    assert [np.abs(part).max(axis=0).tolist() for part in cases_of(al.finish())] == [
        approx([0.25, 0.5], abs=0.01), approx([0.25, 0], abs=0.01)]


def test_a_reset_turns_the_hrtf_on_and_sources_play_on(daemon, start_openal):
    al = start_openal(daemon)
    source = al.play(al.buffer(np.random.default_rng(1).uniform(-0.1, 0.1, STEP)), looping=1,
                     position=(1, 0, 0))
    al.advance(STEP)
    assert al.device_integer(ALC.HRTF_STATUS_SOFT) == ALC.HRTF_DISABLED_SOFT
    assert al.alcResetDeviceSOFT(al.device, ints(ALC.HRTF_SOFT, 1, 0))
    assert al.device_integer(ALC.HRTF_STATUS_SOFT) == ALC.HRTF_ENABLED_SOFT
    al.advance(STEP)
    assert al.get(source, "source_state") == AL.PLAYING
    speakers, headphones = cases_of(al.finish())
    assert rms(speakers[:, 0]) < 1e-6 and 3 < db(rms(headphones[:, 1]) / rms(headphones[:, 0])) < 25


def test_filters_lose_as_much_at_their_reference_frequencies(on_both_openals):
    def scene(al):
        filter = al.make("Filter")
        cases = [{"direct_filter": filter, "calls": [
            ("alFilteri", filter, AL.FILTER_TYPE, kind),
            *(("alFilterf", filter, name, gain) for name, gain in enumerate(gains, 1))]}
            for kind, *gains in [(AL.FILTER_LOWPASS, 0.5, 0.25), (AL.FILTER_HIGHPASS, 1, 0.25),
                                 (AL.FILTER_BANDPASS, 1, 0.5, 0.5)]]
        cases.append({"position": (0, 0, -21), "gain": 21, "air_absorption_factor": 6})
        parts = play_cases(al, tone(250, 9600, 0.25) + tone(5000, 9600, 0.25), cases)
        return [db(level(part[:, 0], hertz) / 0.25 / AHEAD)
                for part in parts for hertz in (250, 5000)]
    for losses in on_both_openals(scene):
        assert losses == approx([-6, -18, -12, 0, -6, -6, 0, -6], abs=0.3)


@pytest.mark.parametrize("distance, figures", [
    (1, {}), (8, {"DECAY_TIME": 0.6, "GAIN": 0.1}),
    (4, {"DECAY_TIME": 3, "ROOM_ROLLOFF_FACTOR": 1, "LATE_REVERB_GAIN": 3}),
    (1, {"LATE_REVERB_GAIN": 0.1, "REFLECTIONS_GAIN": 2, "REFLECTIONS_DELAY": 0.1,
         "DENSITY": 0.3})])
def test_a_reverb_is_as_loud_and_as_long(on_both_openals, distance, figures):
    def scene(al):
        effect, slot, mute = map(al.make, ("Effect", "AuxiliaryEffectSlot", "Filter"))
        al.alEffecti(effect, AL.EFFECT_TYPE, AL.EFFECT_EAXREVERB)
        for name, value in figures.items():
            al.alEffectf(effect, getattr(AL, f"EAXREVERB_{name}"), value)
        al.alAuxiliaryEffectSloti(slot, AL.EFFECTSLOT_EFFECT, effect)
        al.alAuxiliaryEffectSlotf(slot, AL.EFFECTSLOT_GAIN, 0.5)
        al.alFilteri(mute, AL.FILTER_TYPE, AL.FILTER_LOWPASS)
        al.alFilterf(mute, AL.LOWPASS_GAIN, 0)
        click = np.r_[np.zeros(STEP), np.sinc(np.arange(-64, 65) / 16) * np.hanning(129)]
        al.play(al.buffer(click), direct_filter=mute, auxiliary_send_filter=(slot, 0, 0),
                position=(0, 0, -distance))
        al.advance(2 * RATE)
        heard = al.finish()[STEP:]
        return (db(energy(heard) ** 0.5), decay_seconds(heard[RATE // 4:, 0]),
                onset(heard[:, 0], np.abs(heard).max() / 100) / RATE)
    ours, real = on_both_openals(scene)
    assert ours[0] == approx(real[0], abs=2) and ours[1] == approx(real[1], rel=0.15)
    assert ours[2] == approx(real[2], abs=0.02)
