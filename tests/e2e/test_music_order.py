"""Music calls that meet: changes of mind, layers, and sets for tracks that have yet to start."""

import numpy as np
import pytest
from builders.scores import control, notes, smf
from harness import RATE, level, onset, peak, refused, tone, wait_until, wav_bytes
from music_session import MusicSession, during, level_at

FIELD, BATTLE, BOSS = 400, 1000, 2500
CLICK = wav_bytes(np.full(100, 0.5))


def track(hertz, seconds=1):
    return wav_bytes(tone(hertz, round(seconds * RATE), 0.2))


def mix_at(left, seconds):
    return pytest.approx([level_at(left, seconds, hertz) / 0.2 for hertz in (FIELD, BATTLE, BOSS)],
                         abs=0.02)


@pytest.mark.parametrize("on, seconds", [("bar", 2), ("beat", 0.5), (None, 0.2)])
@pytest.mark.parametrize("changes", [1, 2])
def test_a_crossfade_replaces_one_that_waits_for_its_cue(music, on, seconds, changes):
    music.play(track(FIELD, 4), bpm=120)
    music.run_to(0.1)
    for _ in range(changes):
        music.play(track(BATTLE), "music.crossfade", on="bar", fade_ms=400)
    music.run_to(0.2)
    assert music.play(track(BOSS), "music.crossfade", on=on, fade_ms=400)["channel"] == 1
    left = music.finish(3)["FL"]
    assert mix_at(left, seconds - 0.02) == [1, 0, 0]
    assert mix_at(left, seconds + 0.2) == [0.707, 0, 0.707]
    assert mix_at(left, 2.9) == [0, 0, 1]


def test_once_its_cue_has_come_a_crossfade_is_crossed_from(music):
    music.play(track(FIELD), bpm=120)
    music.run_to(0.1)
    music.play(track(BATTLE), "music.crossfade", on="beat")
    music.run_to(0.6)
    assert music.play(track(BOSS), "music.crossfade", fade_ms=400)["channel"] == 0
    assert mix_at(music.finish(1)["FL"], 0.8) == [0, 0.707, 0.707]


@pytest.mark.parametrize("channel", [0, 1])
@pytest.mark.parametrize("stopped", [False, True], ids=["finished", "stopped"])
def test_after_a_jingle_a_crossfade_is_with_what_still_plays(music, channel, stopped):
    music.play(track(FIELD), channel=channel)
    music.play(track(BATTLE, 0.1), channel=1 - channel, loop=stopped)
    music.run_to(0.2)
    if stopped:
        music.call("music.stop", channel=1 - channel)
    music.play(track(BOSS), "music.crossfade", fade_ms=400)
    assert mix_at(music.finish(0.7)["FL"], 0.4) == [0.707, 0, 0.707]


@pytest.mark.parametrize("after", [0.05, 0.25, 0.5, 0.9])
def test_a_crossfade_during_another_leaves_no_hole(music, after):
    music.play(track(FIELD))
    music.run_to(0.1)
    music.play(track(BATTLE), "music.crossfade", fade_ms=1000)
    music.run_to(0.1 + after)
    music.play(track(BOSS), "music.crossfade", fade_ms=1000)
    left = music.finish(2.2)["FL"]
    for part in 0.02, 0.3, 0.6, 1:
        turns = [max(1 - after - part, 0), after * (1 - part), part]
        assert mix_at(left, 0.1 + after + part) == list(np.sin(np.multiply(turns, np.pi / 2)))
    assert len(music.client.take_events("music.ended")) == 2


@pytest.mark.parametrize("on", ["bar", "end"])
def test_a_crossfade_cancels_what_was_to_follow_the_old_track(music, on):
    music.play(track(FIELD, 4), bpm=120)
    music.run_to(0.1)
    music.play(track(BATTLE), on=on)
    music.play(track(BOSS), "music.crossfade", fade_ms=200)
    assert mix_at(music.finish(0.6)["FL"], 0.5) == [0, 0, 1]


def play(name, method="music.play"):
    return [method, {"path": name, "fade_ms": 50}]


def restart(name):
    return ["batch", {"calls": [["music.stop", {}], play(name)]}]


def cross(name):
    return play(name, "music.crossfade")


@pytest.mark.parametrize("first", [play, cross, restart])
@pytest.mark.parametrize("second", [play, cross, restart])
def test_the_last_track_asked_for_is_heard_even_if_it_opens_first(start_daemon, first, second):
    music = MusicSession(start_daemon(output="none", manual_clock=False))
    music.play(track(FIELD))
    # A score of many events takes far longer to open than a WAV.
    crowd = [control(tick, 7, 100) for tick in range(0, 400_000, 4)]
    slow = music.save("slow.mid", smf(notes(0, 48, 60) + crowd))
    quick = music.save("quick.wav", track(BOSS))
    music.client.send_all([[2, method, [params]]
                           for method, params in (first(slow), second(quick))])
    music.call("sync")
    music.call("music.set", gain=0.5)
    settled = music.call("clock.get")["frame"] + RATE // 5
    wait_until(lambda: music.call("status")["frame"] > settled)
    assert [(track["state"], track["path"], track["gain"])
            for track in music.call("status")["music"]
            if track["state"] != "stopped"] == [("playing", str(quick), 0.5)]
    assert not music.client.take_events("error")


@pytest.mark.parametrize("after_other_music", [False, True])
@pytest.mark.parametrize("method, cue, seconds", [
    ("music.play", {"on": "end"}, 1.5), ("music.crossfade", {"on": "end"}, 1.5),
    ("music.play", {"on": "beat"}, 0.5), ("music.crossfade", {"on": "bar"}, 1),
    ("music.play", {"on": "beat", "channel": 1}, 0.5)])
def test_a_cue_is_of_the_track_asked_for_even_if_that_opens_later(
        start_daemon, after_other_music, method, cue, seconds):
    music = MusicSession(start_daemon(manual_clock=False))
    if after_other_music:
        music.play(wav_bytes(np.zeros(100)), bpm=999)
    crowd = [control(0, 7, 100)] * 100_000
    intro = music.save("intro.mid", smf(crowd + notes(240, 1200, 60)))
    music.client.send_all([
      [2, "music.play", [{"path": intro, "instruments": music.instruments, "loop": False,
                          "offset_ms": 50, "bpm": 120, "beats_per_bar": 2}]],
      [2, method, [{"data": CLICK, "loop": False, **cue}]]])
    music.call("sync", drain=True)
    assert not music.client.take_events("error")
    was_held_up = music.call("status")["stats"]["underruns"]
    left = music.daemon.finish()["FL"]
    note_to_click = (np.argmax(np.abs(left) > 0.3) - onset(left)) / RATE
    lateness = note_to_click - (seconds - 0.25)
    assert lateness > -0.002 and (lateness < 0.002 or was_held_up)


def test_a_track_that_waits_for_one_that_fails_to_open_starts(start_daemon):
    music = MusicSession(start_daemon(manual_clock=False))
    crowd = smf([control(0, 7, 100)] * 100_000)
    music.client.send_all([[2, "music.play", [{"data": crowd, "instruments": "/absent.dls"}]],
                           [2, "music.play", [{"data": CLICK, "loop": False, "on": "end"}]]])
    assert music.client.wait_event("music.ended")["reason"] == "finished"
    assert peak(music.daemon.finish()["FL"]) == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("channel", [0, 1])
@pytest.mark.parametrize("on, seconds", [("beat", 0.5), ("bar", 2), ("end", 0.2)])
def test_a_stinger_on_an_idle_channel_keeps_the_others_time(music, channel, on, seconds):
    music.play(wav_bytes(np.zeros(4 * RATE)), bpm=120, channel=channel)
    music.run_to(0.2)
    music.play(CLICK, channel=1 - channel, on=on, loop=False)
    assert onset(music.finish(2.1)["FL"]) == round(seconds * RATE)


def test_a_stinger_starts_when_the_beat_it_waits_for_is_stopped(music):
    music.play(wav_bytes(np.zeros(4 * RATE)), bpm=120)
    music.run_to(0.2)
    music.play(CLICK, channel=1, on="bar", loop=False)
    music.call("music.stop", channel=0, at=RATE)
    assert RATE <= onset(music.finish(2.1)["FL"]) <= RATE + 64


def test_a_stinger_ignores_another_clients_beat(music):
    music.daemon.connect(name="other").call(
        "music.play", data=wav_bytes(np.zeros(4 * RATE)), bpm=120)
    music.run_to(0.2)
    music.play(CLICK, channel=1, on="bar", loop=False)
    assert onset(music.finish(0.3)["FL"]) == round(0.2 * RATE)


@pytest.mark.parametrize("when", [{"at": RATE // 2}, {"on": "beat"}], ids=["at", "on"])
def test_a_stem_can_be_set_while_its_track_waits(music, when):
    music.play(track(FIELD), bpm=120)
    music.run_to(0.1)
    music.play(stems=[music.save(f"{hertz}.wav", track(hertz)) for hertz in (BATTLE, BOSS)],
               **when)
    music.call("music.set", stem=1, gain=0.25)
    with refused("bad_argument", "stem", "0 to 1"):
        music.call("music.set", stem=2, gain=0)
    left = music.finish(0.7)["FL"]
    assert (mix_at(left, 0.4), mix_at(left, 0.52)) == ([1, 0, 0], [0, 1, 0.25])


def set_loop(music, how, loop):
    """Gives whether the set has taken effect by 0.2 s."""
    if how == "refused batch":
        with refused("not_found"):
            music.call("batch", calls=[["music.set", {"loop": loop}],
                                       ["voice.play", {"sound": "absent"}]])
    elif how == "batch":
        music.call("batch", calls=[["music.set", {"loop": loop}]])
    else:
        music.call("music.set", loop=loop, at={"soon": RATE // 8, "later": 9 * RATE}.get(how))
    return how not in ("refused batch", "later")


@pytest.mark.parametrize("how", ["now", "soon", "later", "batch", "refused batch"])
@pytest.mark.parametrize("start", [0, RATE // 10], ids=["playing", "waiting"])
@pytest.mark.parametrize("loop", [False, True])
def test_a_seek_loops_as_the_track_does_by_then(music, how, start, loop):
    music.play(track(FIELD), loop=not loop, at=start)
    loops = loop == set_loop(music, how, loop)
    music.run_to(0.2)
    music.call("music.seek", position_ms=900)
    rest = during(music.finish(0.5)["FL"], 0.35, 0.5)
    assert level(rest, FIELD) == pytest.approx(0.2, abs=0.002) if loops else peak(rest) == 0
