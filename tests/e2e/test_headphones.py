import shutil
from pathlib import Path

import numpy as np
import pytest
from acoustics import band, click_db, energy
from harness import RATE, db, peak, sinad, wait_until, wav_bytes
from scipy import signal
from mixer_session import IMPULSE, MixerSession, around

pytestmark = pytest.mark.no_tsan

DEFAULT_SOFA = Path("/usr/share/libmysofa/default.sofa")


def responses(mixer, *positions):
    spans = []
    for position in positions:
        mixer.game.call("sound.load", sound="tick", data=wav_bytes(IMPULSE, mixer.output()["rate"]))
        mixer.game.call("voice.play", sound="tick", position=position)
        spans.append(mixer.run(2048))
    render = mixer.finish()
    return [render[span] for span in spans]


def left_lag_ms(response):
    """By the low frequencies, as a listener judges it."""
    left, right = band(response.samples, 200, 1500, response.rate).T
    return (np.argmax(signal.correlate(left, right)) - (len(right) - 1)) * 1000 / response.rate


def right_lead_db(response):
    return db(np.sqrt(energy(response["FR"]) / energy(response["FL"])))


def colour_db(samples):
    edges = 1000 * 2 ** (np.arange(9) / 2)
    return db(np.sqrt([energy(band(samples, *pair)) for pair in zip(edges, edges[1:])]))


@pytest.mark.parametrize("rate", [22050, 44100, 48000, 96000])
def test_a_sound_at_the_side_reaches_the_near_ear_sooner_and_louder(start_daemon, rate):
    mixer = MixerSession(start_daemon(layout="headphones", rate=rate))
    ahead, between, right, left = responses(mixer, *map(around, (0, 40, 90, -90)))
    assert 0.5 < left_lag_ms(right) < 0.9 and 0.5 < -left_lag_ms(left) < 0.9
    assert right_lead_db(right) > 6 and right_lead_db(left) < -6
    assert abs(left_lag_ms(ahead)) < 0.05 and abs(right_lead_db(ahead)) < 1
    assert 0.2 < left_lag_ms(between) < left_lag_ms(right)


def test_front_back_and_above_sound_different(start_daemon):
    mixer = MixerSession(start_daemon(layout="headphones"))
    front, *others = responses(mixer, around(0), around(180), [0, 2, 0.5])
    for other in others:
        assert np.ptp(colour_db(other["FL"]) - colour_db(front["FL"])) > 4


def test_music_and_panned_sounds_are_as_on_speakers(start_daemon):
    noise = np.random.default_rng(1).uniform(-0.2, 0.2, (RATE // 4, 2))
    renders = []
    for layout in ("stereo", "headphones"):
        mixer = MixerSession(start_daemon(layout=layout))
        mixer.game.call("music.play", data=wav_bytes(noise))
        mixer.play(noise[::-1, 0], pan=0.3)
        mixer.run(RATE // 4)
        renders.append(mixer.finish().samples)
    assert peak(renders[0]) > 0.2 and np.array_equal(*renders)


@pytest.mark.parametrize("path", [
    [around(degrees) for degrees in range(0, 360, 3)],
    [[x, 0, 0.01] for x in np.linspace(-3, 3, 120)],
    [[0.01, 2, z] for z in np.linspace(-3, 3, 120)],
], ids=["round", "through", "over"])
def test_moving_at_a_games_frame_rate_makes_no_zipper_noise(start_daemon, path):
    mixer = MixerSession(start_daemon(layout="headphones"))
    voice = mixer.play_tone(500, position=path[0])
    for tick, position in enumerate(path):
        mixer.game.notify("voice.set", voice=voice, position=position, at=tick * RATE // 60)
    mixer.run(2 * RATE)
    render = mixer.finish()
    assert peak(render.samples) > 0.1 and click_db(render.samples) < -65


def test_a_still_point_is_not_distorted(start_daemon):
    mixer = MixerSession(start_daemon(layout="headphones"))
    mixer.play_tone(3000, position=around(37))
    steady = mixer.listen()
    assert sinad(mixer.finish()["FL"][steady], 3000) > 100


def test_speakers_never_get_the_hrtf(start_daemon):
    mixer = MixerSession(start_daemon(layout="headphones"))
    assert mixer.output()["path"] == "hrtf"
    mixer.set_output(layout="stereo")
    assert mixer.output()["path"] == "speakers"
    right, = responses(mixer, around(90))
    assert np.count_nonzero(right["FR"]) == 1 and peak(right["FL"]) < 1e-6


def test_the_hrtf_is_in_use_by_the_time_that_output_set_answers(start_daemon):
    switched = MixerSession(start_daemon(layout="stereo"))
    switched.set_output(layout="headphones")
    assert [event["path"] for event in switched.operator.take_events("output.changed")] == ["hrtf"]
    born = MixerSession(start_daemon(layout="headphones"))
    first, second = (responses(mixer, around(60))[0].samples for mixer in (switched, born))
    assert np.array_equal(first, second)


def test_a_sofa_file_of_ones_own_is_used(start_daemon, tmp_path):
    own = shutil.copy(DEFAULT_SOFA, tmp_path / "My Ears.SOFA")
    mixer = MixerSession(start_daemon(layout="headphones", hrtf=own))
    status = mixer.operator.call("status")
    assert status["files"]["hrtf"] == str(own) and str(own) in status["output"]["reason"]
    assert 0.5 < left_lag_ms(*responses(mixer, around(90))) < 0.9


@pytest.mark.parametrize("size", [None, 0, 100, 500000], ids=["absent", "empty", "head", "half"])
def test_a_bad_sofa_file_gives_panning_and_says_why(start_daemon, tmp_path, size):
    bad = tmp_path / "ears.sofa"
    if size is not None:
        bad.write_bytes(DEFAULT_SOFA.read_bytes()[:size])
    mixer = MixerSession(start_daemon(layout="headphones", hrtf=bad))
    output = mixer.output()
    assert (output["layout"], output["path"]) == ("headphones", "speakers")
    assert f"the HRTF failed: {bad}" in output["reason"]
    assert f"warning: layout headphones, 3D path speakers: {output['reason']}" in mixer.daemon.log()
    assert responses(mixer, around(90))[0].sounding() == {"FR"}


def test_auto_follows_headphones_being_plugged_in_and_out(start_daemon, pipewire):
    mixer = MixerSession(start_daemon(pipewire=pipewire))
    mixer.play_tone(1000, position=around(90))
    pipewire.control("default", "headphones")
    event = mixer.game.wait_event("output.changed", layout="headphones", path="hrtf")
    assert "says that it is headphones" in event["reason"]
    with pipewire.record("headphones") as recording:
        recording.wait_frames(RATE // 2)
    assert 0.5 < left_lag_ms(recording.render[-4800:]) % 1 < 0.9  # a cycle is 1 ms

    pipewire.control("default", "stereo")
    wait_until(lambda: mixer.output()["device"] == "rig-stereo")
    assert (mixer.output()["layout"], mixer.output()["path"]) == ("stereo", "speakers")
