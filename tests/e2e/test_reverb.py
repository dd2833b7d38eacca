import itertools

import numpy as np
import pytest
from acoustics import band, click_db, decay_seconds, echo_density, energy, flatness, likeness
from harness import RATE, db, onset, peak, read_wav, rms, tone, wait_until, wav_bytes
from mixer_session import IMPULSE, MixerSession

pytestmark = pytest.mark.no_tsan

LEFT_IMPULSE = np.array([[0.5, 0]])
CONSOLE_RETURN = 0x3FFF / 32768

# Worked out in double precision from the console's equations and register tables, for an impulse
# of 0.5 on the left: the frame of the first peak, each side's energy, and RT60 in seconds.
SPU_FIGURES = {
    "room": (1878, 0.018909, 0, 0.717),
    "studio_a": (398, 0.045572, 0.008111, 0.845),
    "studio_b": (1806, 0.033185, 0.003771, 0.855),
    "studio_c": (1934, 0.037688, 0.005686, 2.011),
    "hall": (2022, 0.025914, 0.001885, 1.844),
    "space": (3638, 0.053185, 0.008507, 3.803),
    "pipe": (1158, 0.124585, 0.032194, 1.352),
}
EAX_DECAY_SECONDS = {
    "generic": 1.49, "paddedcell": 0.17, "room": 0.4, "bathroom": 1.49, "livingroom": 0.5,
    "stoneroom": 2.31, "auditorium": 4.32, "concerthall": 3.92, "cave": 2.91, "arena": 7.24,
    "hangar": 10.05, "carpetedhallway": 0.3, "hallway": 1.49, "stonecorridor": 2.7, "alley": 1.49,
    "forest": 1.49, "city": 1.49, "mountains": 1.49, "quarry": 1.49, "plain": 1.49,
    "parkinglot": 1.65, "sewerpipe": 2.81, "underwater": 1.49, "drugged": 8.39, "dizzy": 17.23,
    "psychotic": 7.56,
}


def wet_response(mixer, seconds, impulse=IMPULSE, **reverb):
    """The dry sound is a single frame, before any reflection."""
    mixer.game.call("reverb.set", **reverb)
    rate = mixer.output()["rate"]
    mixer.game.call("sound.load", sound="tick", data=wav_bytes(impulse, rate))
    mixer.game.call("voice.play", sound="tick", reverb=1)
    mixer.run(int(seconds * rate))
    render = mixer.finish()
    render.samples[0] = 0
    return render


def spu_response(daemon, preset, seconds, **params):
    return wet_response(MixerSession(daemon), seconds, LEFT_IMPULSE, preset=f"spu.{preset}",
                        gain=CONSOLE_RETURN, **params)


def test_spu_hall_is_the_reference_response(daemon, corpus):
    reference = read_wav(corpus / "spu-hall-ir.wav", ["FL", "FR"]).samples
    assert db(rms(spu_response(daemon, "hall", 4).samples - reference) / rms(reference)) < -80


@pytest.mark.parametrize("preset", SPU_FIGURES)
def test_spu_presets_have_their_figures_on_the_front_pair(start_daemon, preset):
    first_peak, left, right, seconds = SPU_FIGURES[preset]
    render = spu_response(start_daemon(layout="quad"), preset, 4)
    start = onset(render["FL"], 1e-3)
    assert start + np.argmax(np.abs(render["FL"][start:start + 20])) == first_peak
    assert [energy(render[name]) for name in render.speakers] == pytest.approx(
        [left, right, 0, 0], abs=2e-6)
    assert decay_seconds(render.samples) == pytest.approx(seconds, rel=0.005)


def echoes(samples):
    """The frame and the value of each."""
    frames = np.nonzero(np.abs(samples) > 0.01)[0]
    groups = np.split(frames, np.nonzero(np.diff(frames) > 100)[0] + 1)
    peaks = [group[np.argmax(np.abs(samples[group]))] for group in groups]
    return peaks, samples[peaks]


def test_spu_delay_gives_one_echo(daemon):
    assert echoes(spu_response(daemon, "delay", 2.5)["FL"])[0] == [32758]


def test_spu_echo_repeats_with_alternating_sign(daemon):
    frames, values = echoes(spu_response(daemon, "echo", 2.5)["FL"])
    assert frames == [32758, 32758 + 32672, 32758 + 2 * 32672]
    assert values[1:] / values[:-1] == pytest.approx(-0.995, abs=0.005)


def test_spu_echo_takes_a_delay_and_a_feedback(daemon):
    frames, values = echoes(spu_response(daemon, "echo", 1, delay=32, feedback=64)["FL"])
    assert np.diff(frames[:3]) == pytest.approx(32768 * 33 / 128, rel=0.02)
    assert abs(values[1] / values[0]) == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("name, seconds", EAX_DECAY_SECONDS.items())
def test_an_environment_decays_on_time_and_fills_every_speaker(start_daemon, name, seconds):
    render = wet_response(MixerSession(start_daemon(layout="quad")), 0.5 + 0.85 * seconds,
                          preset=f"eax.{name}")
    assert decay_seconds(band(render.samples, 250, 1000)) == pytest.approx(seconds, rel=0.1)
    assert np.ptp([db(rms(render[speaker])) for speaker in render.speakers]) < 4


@pytest.mark.parametrize("impulse", [IMPULSE, LEFT_IMPULSE], ids=["centre", "left"])
def test_no_two_speakers_get_the_same_tail_and_the_lfe_gets_none(start_daemon, impulse):
    render = wet_response(MixerSession(start_daemon(layout="7.1")), 1, impulse,
                          preset="eax.generic")
    speakers = render.sounding(0)
    assert speakers == set(render.speakers) - {"LFE"}
    assert np.ptp([db(rms(render[speaker])) for speaker in speakers]) < 4
    for first, second in itertools.combinations(speakers, 2):
        assert likeness(render[first], render[second]) < 0.25


@pytest.mark.parametrize("name, high_ratio", [("generic", 0.83), ("bathroom", 0.54), ("cave", 1.3),
                                              ("sewerpipe", 0.14)])
def test_the_top_decays_as_the_environment_says(daemon, name, high_ratio):
    render = wet_response(MixerSession(daemon), 3.5, preset=f"eax.{name}")
    assert decay_seconds(band(render.samples, 4850, 5150)) == pytest.approx(
        EAX_DECAY_SECONDS[name] * high_ratio, rel=0.15)


def test_reflections_and_tail_come_when_and_as_loud_as_the_environment_says(daemon):
    render = wet_response(MixerSession(daemon), 3, LEFT_IMPULSE, preset="eax.cave")
    tail_start = (15 + 22) * RATE // 1000
    assert onset(np.abs(render.samples).sum(axis=1)) == 15 * RATE // 1000
    low = band(render.samples, 200, 2000)
    sent = energy(band(np.pad(IMPULSE, (0, RATE)), 200, 2000))
    assert db(np.sqrt(energy(low[:tail_start]) / sent)) == pytest.approx(-16.02, abs=1.5)
    assert db(np.sqrt(energy(low[tail_start:]) / sent)) == pytest.approx(-13.02, abs=1.5)


FOREST = dict(decay_ms=1490, decay_hf_ratio=0.54, room_db=-16, room_hf_db=-33, reflections_db=-19.6,
              reflections_delay_ms=162, tail_db=3.71, tail_delay_ms=88, diffusion=0.3, room_size=38)


def test_an_environments_figures_make_it_from_any_other_until_a_preset_is_named(start_daemon):
    forest = wet_response(MixerSession(start_daemon()), 0.5, preset="eax.forest").samples
    made = wet_response(MixerSession(start_daemon()), 0.5, preset="eax.cave", **FOREST).samples
    assert peak(forest) > 0 and np.array_equal(made, forest)
    mixer = MixerSession(start_daemon())
    mixer.game.call("reverb.set", preset="eax.forest", room_db=-50, tail_delay_ms=1)
    mixer.run(640)
    assert np.array_equal(wet_response(mixer, 0.5, preset="eax.forest").samples[641:], forest[1:])


def test_a_level_changes_under_a_sound_without_a_click(daemon, client):
    client.call("reverb.set", preset="eax.room")
    client.call("sound.load", sound="hum", data=wav_bytes(tone(200, 4800)))
    client.call("voice.play", sound="hum", loop=True, reverb=1, direct=0, fade_ms=50)
    client.call("reverb.set", room_db=-22, at=RATE)
    client.advance(2 * RATE)
    heard = daemon.finish()["FL"]
    assert db(rms(heard[-4800:]) / rms(heard[RATE - 4800:RATE])) == pytest.approx(-12, abs=0.1)
    assert click_db(heard) < -55


@pytest.mark.parametrize("name", ["generic", "bathroom", "concerthall", "hangar"])
def test_a_tail_is_as_dense_and_as_flat_as_noise(daemon, name):
    tail = wet_response(MixerSession(daemon), 1.2, preset=f"eax.{name}")["FL"][RATE // 5:]
    assert np.mean(echo_density(tail)) > 0.9
    assert flatness(tail) > 0.45


@pytest.mark.parametrize("rate", [22050, 48000, 96000])
def test_the_decay_time_can_be_set_at_any_rate(start_daemon, rate):
    render = wet_response(MixerSession(start_daemon(rate=rate)), 1, preset="eax.hangar",
                          decay_ms=700)
    assert decay_seconds(band(render.samples, 250, 1000, rate), rate) == pytest.approx(0.7, rel=0.1)


def test_changes_glide(start_daemon):
    mixer = MixerSession(start_daemon(layout="quad"))
    mixer.play_tone(130, 0.2, reverb=1, fade_ms=20)
    for change in [{"preset": "eax.bathroom"}, {"preset": "spu.hall"}, {"gain": 0.2},
                   {"preset": "eax.cave", "gain": 1}, {"decay_ms": 300}, {"preset": "spu.room"},
                   {"preset": "spu.echo", "delay": 10, "feedback": 60}, {"delay": 20},
                   {"preset": "eax.room"}, {"clear": True}, {"preset": "off"}]:
        mixer.game.call("reverb.set", **change)
        mixer.run(9001)
    render = mixer.finish()
    assert peak(render["RL"]) > 0.01 and click_db(render.samples) < -50


def test_the_old_tail_fades_under_a_new_preset(daemon):
    mixer = MixerSession(daemon)
    mixer.game.call("reverb.set", preset="eax.hangar")
    mixer.play(IMPULSE, reverb=1)
    mixer.run(RATE // 2)
    before = mixer.run(2400)
    mixer.game.call("reverb.set", preset="spu.room")
    after = mixer.run(2400)
    mixer.run(RATE // 2)
    later = mixer.run(2400)
    render = mixer.finish().samples
    assert db(rms(render[after]) / rms(render[before])) == pytest.approx(-1, abs=1.5)
    assert peak(render[later]) == 0


def test_one_batch_starts_new_music_in_an_empty_hall(start_daemon):
    old, new = (wav_bytes(tone(hertz, RATE, 0.25)) for hertz in (300, 470))
    renders = []
    for has_old_music in (True, False):
        mixer = MixerSession(start_daemon())
        if has_old_music:
            mixer.game.call("reverb.set", preset="spu.hall", gain=0.5)
            mixer.game.call("music.play", data=old, reverb=1)
        mixer.run(RATE)
        mixer.game.call("batch", calls=[
            ["music.stop", {}],
            ["reverb.set", {"preset": "off", "clear": True}],
            ["reverb.set", {"preset": "spu.hall", "gain": 0.5, "clear": True}],
            ["music.play", {"data": new, "reverb": 1}]])
        mixer.run(RATE // 100)
        span = mixer.run(RATE // 2)
        renders.append(mixer.finish().samples[span])
    assert peak(renders[1]) > 0.25 and peak(renders[0] - renders[1]) < 1e-6


def test_the_units_are_apart_and_sends_follow_the_gains(start_daemon):
    def wet(volume=1, **voice):
        mixer = MixerSession(start_daemon())
        mixer.operator.call("volume.set", bus="sfx", gain=volume)
        mixer.game.call("reverb.set", unit=0, preset="spu.studio_a")
        mixer.game.call("reverb.set", unit=1, preset="spu.hall")
        mixer.play(LEFT_IMPULSE, at=640, **voice)
        mixer.run(4800)
        return mixer.finish()["FL"][641:]

    studio, hall = wet(reverb=1), wet(reverb=1, reverb_unit=1)
    assert onset(studio) < 400 and 1980 < onset(hall) < 2022
    assert wet(0.5, gain=0.5, reverb=0.5, reverb_unit=1) == pytest.approx(hall / 8, abs=1e-7)
    assert peak(wet()) == 0


def test_muting_the_master_reaches_a_tail_and_leaving_ends_it(daemon):
    mixer = MixerSession(daemon)
    mixer.game.call("reverb.set", preset="eax.hangar")
    mixer.play(IMPULSE, reverb=1)
    mixer.run(RATE // 4)
    mixer.operator.call("volume.set", bus="master", mute=True)
    muted = mixer.listen()
    mixer.operator.call("volume.set", bus="master", mute=False)
    ringing = mixer.listen()
    mixer.game.close()
    mixer.game = mixer.operator
    wait_until(lambda: mixer.game.call("status")["reverb"][0]["preset"] == "off")
    mixer.run(RATE // 10)
    gone = mixer.run(4800)
    render = mixer.finish().samples
    assert peak(render[muted]) == 0 and peak(render[ringing]) > 1e-4 and peak(render[gone]) == 0
