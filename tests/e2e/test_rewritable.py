"""Sounds that the game rewrites while they play."""

import numpy as np
import pytest
from harness import RATE, frequency, peak, refused, sinad, tone
from probes import LEFT, counting, facts, load, play, render
from pytest import approx
from writing import create, frame_of, pcm, sound_bytes, write


@pytest.mark.parametrize("format", ["u8", "s16", "f32"])
def test_it_is_silent_but_for_what_was_written(daemon, client, format):
    sound = np.zeros((20000, 2))
    create(client, len(sound), format=format, channels=2)
    random = np.random.default_rng(1)
    for first, frames in (0, 1), (500, 9000), (2047, 2), (4096, 4096), (19999, 1), (20000, 0):
        sound[first:first + frames] = random.integers(-64, 64, (frames, 2)) / 128
        write(client, first, sound[first:first + frames], format=format)
    voice = play(client, "ring")
    client.advance(20100)
    assert facts(client, "voice.ended", "voice", "frame", "reason") == [(voice, 20000, "finished")]
    assert np.array_equal(daemon.finish().samples, np.pad(sound, ((0, 100), (0, 0))))


def test_every_voice_hears_a_write_from_the_next_block(daemon, client):
    create(client, 1000)
    play(client, "ring", loop=True, **LEFT)
    play(client, "ring", loop=True, pan=1, gain=0.5)
    client.advance(1280)
    write(client, 0, np.full(1000, 0.5))
    client.advance(650)
    write(client, 0, np.full(1000, 0.25))
    heard = render(daemon, client, 1070)
    expected = np.repeat([0, 0.5, 0.25], [1280, 704, 1016])
    assert np.array_equal(heard["FL"], expected) and np.array_equal(heard["FR"], expected / 2)


@pytest.mark.parametrize("rate, pitch", [(RATE, 1), (22050, 1), (44100, 1.7)])
def test_a_ring_refilled_behind_its_position_plays_one_clean_tone(daemon, client, rate, pitch):
    length, sound, written = 3001, tone(1000, 2 * RATE, rate=rate), 0
    create(client, length, rate=rate)
    voice = play(client, "ring", loop=True, pitch=pitch, **LEFT)
    for clock in range(0, 24000, 480):
        played = clock * rate * pitch / RATE
        assert frame_of(client, voice, rate) == approx(played % length, abs=0.01)
        while written < int(played) + 2000:
            frames = min(int(played) + 2000 - written, length - written % length)
            write(client, written % length, sound[written:written + frames])
            written += frames
        client.advance(480)
    heard = daemon.finish()["FL"][500:]
    assert frequency(heard) == approx(1000 * pitch, abs=0.01) and sinad(heard) > 90


@pytest.mark.parametrize("channels", range(1, 9))
def test_its_channels_go_where_a_loaded_sound_s_do(start_daemon, channels):
    daemon = start_daemon(layout="7.1")
    client = daemon.connect()
    sound = np.outer(counting(640), np.arange(1, channels + 1))
    client.call("sound.load", sound="loaded", data=pcm(sound),
                raw={"format": "f32", "rate": RATE, "channels": channels})
    create(client, 640, channels=channels)
    write(client, 0, sound)
    play(client, "loaded")
    play(client, "ring", at=640)
    heard = render(daemon, client, 1280).samples
    assert peak(heard) > 0.003 and np.array_equal(heard[:640], heard[640:])


def test_samples_that_are_not_finite_are_silent(daemon, client):
    create(client, 5)
    write(client, 0, [0.25, np.nan, np.inf, -np.inf, 0.5])
    play(client, "ring", **LEFT)
    assert list(render(daemon, client, 128)["FL"][:6]) == [0.25, 0, 0, 0, 0.5, 0]


def test_a_write_that_is_refused_changes_nothing(daemon, client):
    create(client, 100)
    load(client, "beep", [0.5])
    with refused("bad_argument", "100 frames", "101"):
        write(client, 99, [0.5, 0.5])
    with refused("bad_argument", "100 frames"):
        write(client, 2**53, [0.5])
    with refused("bad_argument", "data", "4 bytes"):
        client.call("sound.write", sound="ring", data=b"\x3f" * 6)
    with refused("bad_argument", "beep", "sound.create"):
        write(client, 0, [0.5], "beep")
    with refused("not_found", "other"):
        write(client, 0, [0.5], "other")
    with refused("limit"):
        create(client, 2**31 - 1, channels=8)
    assert client.call("sound.info", sound="ring")["frames"] == 100
    play(client, "ring")
    assert not render(daemon, client, 200).sounding()


def test_thousands_count_against_the_budget_and_writes_do_not(client):
    for number in range(3000):
        client.notify("sound.create", sound=f"s{number}", format="s16", rate=22050, frames=10000)
    before = sound_bytes(client)
    assert 3000 * 20000 < before < 3000 * 22000
    for first in range(0, 9000, 30):
        client.notify("sound.write", sound="s7", first_frame=first, data=bytes(2000))
    assert sound_bytes(client) == before and not client.take_events("error")
    for number in range(3000):
        client.notify("sound.unload", sound=f"s{number}")
    assert sound_bytes(client) == 0


def test_a_voice_keeps_the_sound_that_has_lost_its_name(daemon, client):
    create(client, 100)
    write(client, 0, np.full(100, 0.5))
    play(client, "ring", loop=True, **LEFT)
    create(client, 100)
    write(client, 0, np.full(100, 0.25))
    assert np.all(render(daemon, client, 640)["FL"] == 0.5)
