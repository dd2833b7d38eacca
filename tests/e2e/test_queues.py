"""Queues of buffers."""

import numpy as np
import pytest
from harness import RATE, peak, refused, sinad, tone
from probes import LEFT, SETTLED, counting, endings, facts, largest_step, matches, play, render
from pytest import approx
from writing import append, create, frame_of, open_queue, remove, sound_bytes, write


@pytest.fixture
def client(client):
    open_queue(client)
    return client


def extent(client):
    info = client.call("sound.info", sound="queue")
    return info["first_frame"], info["frames"], info["buffers"]


def test_buffers_of_any_size_play_to_the_last_frame(daemon, client):
    sound = counting(9000)
    append(client, *np.split(sound, [0, 1, 1, 2, 65, 1024, 1025, 8999, 9000]))
    voice = play(client, "queue", at=10, **LEFT)
    client.advance(9100)
    assert facts(client, "voice.ended", "voice", "frame", "reason") == [(voice, 9010, "finished")]
    assert extent(client) == (0, 9000, 10)
    assert np.array_equal(daemon.finish()["FL"], np.pad(sound, (10, 90)))


@pytest.mark.parametrize("rate, pitch", [(11025, 0.31), (44100, 1), (RATE, 1.5), (192000, 16)])
def test_a_queue_that_is_fed_and_emptied_sounds_as_the_whole_sound(daemon, client, rate, pitch):
    step, random = rate * pitch / RATE, np.random.default_rng(2)
    sound = tone(1000 / pitch, int(9600 * step), rate=rate)
    ends = np.unique([*random.integers(1, len(sound), 300), len(sound)])
    buffers = np.split(sound, ends[:-1])
    open_queue(client, rate=rate)
    create(client, len(sound), rate=rate)
    write(client, 0, sound)
    play(client, "ring", pitch=pitch, pan=1)
    appended = removed = 0
    for clock in range(0, 9600, 320):
        wanted = np.searchsorted(ends, (clock + 400) * step + 30) + 1
        append(client, *buffers[appended:wanted])
        appended = wanted
        if not clock:
            voice = play(client, "queue", pitch=pitch, **LEFT)
        played = np.searchsorted(ends, frame_of(client, voice, rate) - 1e-6)
        assert frame_of(client, voice, rate) == approx(clock * step, abs=0.01)
        remove(client, played - removed)
        removed = played
        client.advance(320)
    heard = render(daemon, client, 100)
    assert removed > 100 and np.array_equal(heard["FL"], heard["FR"])
    assert sinad(heard["FL"][1000:-1000]) > 90


def test_an_append_on_the_last_block_leaves_no_gap(daemon, client):
    sound = counting(2000)
    append(client, sound[:641])
    play(client, "queue", **LEFT)
    client.advance(640)
    append(client, sound[641:])
    assert np.array_equal(render(daemon, client, 1360)["FL"], sound)


def test_a_voice_starts_at_the_oldest_buffer_untouched_by_what_was_removed(daemon, client):
    for sound in "queue", "fresh":
        open_queue(client, sound, rate=22050)
    append(client, np.full(5000, 0.9), tone(500, 300))
    append(client, tone(500, 300), sound="fresh")
    remove(client)
    voice = play(client, "queue", **LEFT)
    play(client, "fresh", pan=1)
    assert frame_of(client, voice, 22050) == approx(5000) and extent(client) == (5000, 5300, 1)
    heard = render(daemon, client, 1000)
    assert peak(heard["FL"]) > 0.49 and np.array_equal(heard["FL"], heard["FR"])


def test_a_looping_voice_goes_back_to_the_oldest_and_takes_in_new_buffers(daemon, client):
    sound = counting(1000)
    append(client, sound[:300], sound[300:700])
    voice = play(client, "queue", loop=True, **LEFT)
    client.advance(1088)
    remove(client)
    append(client, sound[700:])
    client.advance(832)
    client.call("voice.set", voice=voice, loop=False)
    heard = render(daemon, client, 580)["FL"]
    assert np.array_equal(heard, np.concatenate([sound[:700], sound, sound[300:], np.zeros(100)]))
    assert endings(client) == {voice: "finished"}


@pytest.mark.parametrize("loop", [False, True])
def test_an_empty_queue_ends_its_voice_unless_that_is_paused(daemon, client, loop):
    append(client, [])
    early, paused = (play(client, "queue", loop=loop, paused=flag) for flag in (False, True))
    client.advance(640)
    assert endings(client) == {early: "finished"}
    append(client, np.full(100, 0.5))
    client.call("voice.set", voice=paused, paused=False)
    client.advance(640)
    assert endings(client) == ({} if loop else {paused: "finished"})
    assert peak(daemon.finish()["FL"]) > 0.1


@pytest.mark.parametrize("loop", [False, True])
@pytest.mark.parametrize("buffers, level, ended", [(1, -0.5, []), (2, 0, ["finished"])])
def test_removing_what_plays_skips_without_a_click(daemon, client, loop, buffers, level, ended):
    append(client, np.full(9000, 0.5), np.full(9000, -0.5))
    voice = play(client, "queue", loop=loop, **LEFT)
    client.advance(640)
    remove(client, buffers)
    client.advance(640)
    assert ended or frame_of(client, voice) == approx(9640)
    assert list(endings(client).values()) == ended
    heard = daemon.finish()["FL"]
    assert largest_step(heard) < 0.02 and np.all(heard[640 + SETTLED:] == level)


def test_a_stopped_voice_leaves_the_next_sound_to_its_successor(daemon, client):
    append(client, np.full(9000, 0.5))
    voice = play(client, "queue", **LEFT)
    client.advance(640)
    client.call("voice.stop", voice=voice)
    remove(client)
    append(client, np.full(640, -0.5))
    play(client, "queue", pan=1)
    heard = render(daemon, client, 640)
    assert heard["FL"].min() == 0 and largest_step(heard["FL"]) < 0.02
    assert np.all(heard["FR"][640:] == -0.5) and endings(client)[voice] == "stopped"


@pytest.mark.parametrize("loop", [False, True])
def test_a_seek_uses_the_numbers_of_the_frames_that_are_queued_now(daemon, client, loop):
    sound = counting(9000)
    append(client, sound[:1000], sound[1000:2000])
    voice = play(client, "queue", loop=loop, **LEFT)
    client.advance(1280)
    remove(client)
    append(client, sound[2000:])
    for frame in 7001, 0:
        client.call("voice.seek", voice=voice, frame=frame)
        client.advance(640)
    with refused("bad_argument", "9000 frames"):
        client.call("voice.seek", voice=voice, frame=9001)
    client.call("voice.seek", voice=voice, frame=8700)
    heard = render(daemon, client, 640)["FL"][1280:].reshape(3, 640)
    ending = np.concatenate([sound[8700:], sound[1000:1340] * loop])
    assert np.array_equal(heard[:, SETTLED:], np.array([sound[7001:7641], sound[1000:1640],
                                                        ending])[:, SETTLED:])


@pytest.mark.parametrize("delay", [0, 64])
@pytest.mark.parametrize("buffers", [1, 2])
def test_removing_what_a_seek_has_left_makes_no_click(daemon, client, buffers, delay):
    append(client, *(np.full(2000, level) for level in (0.5, -0.5, 0.25)))
    voice = play(client, "queue", **LEFT)
    client.advance(640)
    client.call("voice.seek", voice=voice, frame=4500)
    client.advance(delay)
    remove(client, buffers)
    heard = render(daemon, client, 640)["FL"]
    assert largest_step(heard) < 0.02 and np.all(heard[640 + delay + SETTLED:] == 0.25)


def test_a_paused_voice_says_where_it_will_go_on(client):
    append(client, np.zeros(1000), np.zeros(1000))
    voice = play(client, "queue", paused=True)
    client.advance(640)
    remove(client)
    client.advance(640)
    assert frame_of(client, voice) == approx(1000)


def test_frames_count_past_32_bits(daemon, client):
    first, sound = 2**32 - 500, counting(1000)
    open_queue(client, first_frame=first)
    append(client, sound)
    voice = play(client, "queue", **LEFT)
    client.advance(700)
    assert frame_of(client, voice) == approx(first + 700, abs=0.01)
    assert np.array_equal(render(daemon, client, 300)["FL"], sound)


def test_hundreds_of_queues_play_at_once(start_daemon):
    daemon = start_daemon(voices=300)
    client = daemon.connect()
    for number in range(300):
        open_queue(client, f"q{number}")
        append(client, np.full(100, 2**-10), np.full(number, 2**-10), sound=f"q{number}")
        client.notify("voice.play", sound=f"q{number}", **LEFT)
    expected = np.clip(399 - np.arange(640), 0, 300) * 2**-10
    assert matches(render(daemon, client, 640)["FL"], expected)


def test_only_what_is_queued_counts_against_the_budget(start_daemon, tmp_path):
    (tmp_path / "ffsnd.conf").write_text("memory_mib = 16\n")
    client = start_daemon(config=tmp_path / "ffsnd.conf").connect()
    open_queue(client)
    mib = np.zeros(1 << 18)
    append(client, *[mib] * 15)
    with refused("limit"):
        client.call("queue.append", sound="queue", data=bytes(1 << 20))
    assert extent(client) == (0, 15 << 18, 15)
    remove(client, 15)
    assert sound_bytes(client) < 32768
    append(client, *[mib] * 2)
    client.call("sound.unload", sound="queue")
    assert sound_bytes(client) == 0 and not client.take_events("error")


def test_what_is_refused_changes_nothing(client):
    create(client, 10)
    append(client, [0.5], [0.5])
    with refused("bad_argument", "buffers", "holds 2"):
        remove(client, 3)
    with refused("bad_argument", "data", "4 bytes"):
        client.call("queue.append", sound="queue", data=bytes(5))
    with refused("bad_argument", "ring", "queue.open"):
        remove(client, sound="ring")
    with refused("bad_argument", "queue", "sound.create"):
        write(client, 0, [0.5], "queue")
    with refused("bad_argument", "batch"):
        client.call("batch", calls=[["queue.remove", {"sound": "queue"}]])
    assert extent(client) == (0, 2, 2)
