"""`lowpass_hz` and `highpass_hz`, on voices, music and buses."""

import numpy as np
import pytest
from harness import RATE, db, level, peak, refused, tone, wav_bytes, write_wav
from probes import LEFT, SETTLED, load, matches, play, render
from pytest import approx
from scipy import signal

pytestmark = pytest.mark.no_tsan

NOISE = np.random.default_rng(1).uniform(-0.2, 0.2, 4800).astype(np.float32)
PLACES = ["voice", "music", "bus"]


def butterworth(samples, lowpass_hz=0, highpass_hz=0):
    for kind, hertz in ("lowpass", lowpass_hz), ("highpass", highpass_hz):
        if hertz:
            samples = signal.sosfilt(signal.butter(2, hertz, kind, fs=RATE, output="sos"), samples)
    return samples


def response(hertz, **cutoffs):
    impulse = butterworth(signal.unit_impulse(RATE), **cutoffs)
    return abs(np.fft.rfft(impulse)[hertz])


def start(client, place, samples, loop=True, at=0, **cutoffs):
    """Plays in FL at full level, and gives a function that sets the place's parameters."""
    if place == "music":
        client.call("music.play", data=wav_bytes(samples), loop=loop, at=at, **cutoffs)
        return lambda **params: client.call("music.set", **params)
    load(client, "sound", samples)
    if place == "voice":
        voice = play(client, "sound", loop=loop, at=at, **LEFT, **cutoffs)
        return lambda **params: client.call("voice.set", voice=voice, **params)
    play(client, "sound", loop=loop, at=at, **LEFT)
    client.call("bus.set", bus="sfx", at=at, **cutoffs)
    return lambda **params: client.call("bus.set", bus="sfx", **params)


@pytest.mark.parametrize("place", PLACES)
def test_it_is_a_butterworth_from_the_first_frame_to_the_end_of_its_tail(daemon, client, place):
    cases = [dict(lowpass_hz=low, highpass_hz=high)
             for low, high in [(200, 0), (0, 3000), (9000, 60), (0, 0)]]
    for index, cutoffs in enumerate(cases):
        start(client, place, NOISE, loop=False, at=10000 * index + 37, **cutoffs)
        client.advance(10000)
    heard = daemon.finish()["FL"].reshape(-1, 10000)
    for samples, cutoffs in zip(heard, cases):
        assert matches(samples, butterworth(np.pad(NOISE, (37, 5163)), **cutoffs), 5e-6)
    assert len(client.take_events("music.ended" if place == "music" else "voice.ended")) == 4


@pytest.mark.parametrize("place", PLACES)
def test_it_comes_and_goes_without_a_click_and_then_changes_no_sample(daemon, client, place):
    hum = tone(200, 4800).astype(np.float32)
    change = start(client, place, hum)
    change(highpass_hz=2000, at=1000)
    change(highpass_hz=0, at=8000)
    change(lowpass_hz=50, ramp_ms=20, at=9000)
    change(lowpass_hz=8000, at=11000)
    change(lowpass_hz=100, at=11500)
    change(lowpass_hz=0, ramp_ms=20, at=12000)
    heard = render(daemon, client, 14400)["FL"]
    assert level(heard[3000:7800], 200) == approx(0.5 * response(200, highpass_hz=2000), rel=0.01)
    # An abrupt switch would bend the wave by up to its amplitude.
    assert peak(np.diff(heard, 2)) < 0.5 / 50
    for dry in slice(0, 1024), slice(8000 + SETTLED, 9000), slice(13000 + SETTLED, 14400):
        assert np.array_equal(heard[dry], np.tile(hum, 3)[dry])


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("name, hertz, off", [("lowpass_hz", 12000, 20000),
                                              ("highpass_hz", 300, 10)])
def test_a_ramp_moves_in_octaves_from_off_and_from_where_it_is(daemon, client, place, name, hertz,
                                                               off):
    change = start(client, place, tone(hertz, 4800))
    goal = 1250 if name == "lowpass_hz" else 160000
    change(**{name: goal}, ramp_ms=2000, at=640)
    change(**{name: 0}, ramp_ms=1000, at=640 + RATE)
    heard = render(daemon, client, 2 * RATE)["FL"]
    for seconds, way in (0.5, 1 / 4), (0.9, 0.45), (1.2, 0.4), (1.5, 1 / 4):
        middle = 640 + round(seconds * RATE)
        expected = response(hertz, **{name: off * (goal / off) ** way})
        assert db(level(heard[middle - 640:middle + 640], hertz) / 0.5) == approx(
            db(expected), abs=0.3)


def test_status_follows_a_ramp_that_began_before_the_voice(client):
    load(client, "noise", NOISE)
    voice = play(client, "noise", loop=True, lowpass_hz=4000, at=9000)
    client.call("voice.set", voice=voice, lowpass_hz=250, ramp_ms=400)
    client.advance(9600)
    assert client.call("status")["voices"][0]["lowpass_hz"] == approx(1000, rel=1e-4)


def test_a_sound_that_becomes_audible_is_filtered_from_then_on(daemon, client):
    change = start(client, "voice", tone(12000, 4800), gain=0, lowpass_hz=100)
    change(gain=1, at=640)
    assert 0 < peak(render(daemon, client, 2000)["FL"]) < 0.002


def test_each_channel_of_each_stem_is_filtered_through_a_seek(daemon, client, tmp_path):
    stems = [write_wav(tmp_path / f"{left}.wav",
                       np.column_stack([tone(left, RATE, 0.2), tone(left + 500, RATE, 0.2)]))
             for left in (1000, 3000)]
    client.call("music.crossfade", stems=stems, lowpass_hz=800)
    client.advance(1000)
    client.call("music.seek", position_ms=500)
    heard = render(daemon, client, 7000)[3000:]
    for speaker, hertz in ("FL", 1000), ("FR", 1500), ("FL", 3000), ("FR", 3500):
        assert level(heard[speaker], hertz) == approx(0.2 * response(hertz, lowpass_hz=800),
                                                      rel=1e-3)


@pytest.mark.parametrize("place", ["voice", "bus"])
def test_it_reaches_the_hrtf_and_the_reverb(start_daemon, place):
    renders = []
    for cutoffs in {}, {"lowpass_hz": 700, "highpass_hz": 150}:
        daemon = start_daemon(layout="headphones")
        client = daemon.connect()
        assert client.call("status")["output"]["path"] == "hrtf"
        load(client, "noise", NOISE)
        client.call("reverb.set", preset="spu.room")
        client.call("bus.set", bus="sfx", **cutoffs if place == "bus" else {})
        play(client, "noise", position=[1, 0, 1], reverb=1, **cutoffs if place == "voice" else {})
        renders.append(render(daemon, client, 12000)["FR"])
    assert peak(renders[1][7200:]) > 1e-3
    assert matches(renders[1], butterworth(renders[0], 700, 150), 2e-5)


def test_a_cutoff_out_of_range_is_refused_or_held(daemon, client):
    with refused("bad_argument", "lowpass_hz", "-1"):
        client.call("bus.set", lowpass_hz=-1)
    start(client, "voice", tone(1000, 4800), lowpass_hz=192000, highpass_hz=1e-9)
    assert level(render(daemon, client, 9600)["FL"][4800:], 1000) == approx(0.5, rel=1e-3)
