"""Tracker modules as music."""

import os
import random

import numpy as np
import pytest
from builders.modules import BREAK, JUMP, ROW_SECONDS, SPEED, cell, hertz, mod, silent_it
from harness import RATE, RpcError, frequency, refused
from music_session import MusicSession, during

LOW, MIDDLE, HIGH = 428, 285, 214  # periods
PART = 4 * ROW_SECONDS


def part(period, ending=cell(effect=BREAK)):
    return {0: [cell(period)], 3: [cell(), ending]}


# An intro, two parts that repeat, and a second song that the first never reaches.
SONGS = mod(part(LOW), part(MIDDLE), part(HIGH, cell(effect=JUMP, value=1)),
            part(HIGH, cell(effect=JUMP, value=3)))


@pytest.fixture
def music(start_daemon):
    return MusicSession(start_daemon())


def assert_parts(render, periods, start=0):
    for index, period in enumerate(periods):
        begins = start + index * PART
        heard = frequency(during(render["FL"], begins + 0.02, begins + PART - 0.02))
        assert heard == pytest.approx(hertz(period), rel=0.005), index


def test_info_has_the_songs_and_the_loop(music):
    info = music.call("music.info", path=music.save("named.ogg", SONGS))
    assert info["format"] == "mod"
    assert [(song["duration_ms"], song["loop_start_ms"], song["loop_end_ms"])
            for song in info["sequences"]] == [(1440, 480, 1440), (480, None, None)]


def test_the_intro_plays_once_and_the_loop_for_ever(music):
    render = music.render(SONGS, 7 * PART, loop=True)
    assert_parts(render, [LOW, MIDDLE, HIGH, MIDDLE, HIGH, MIDDLE, HIGH])
    assert music.times("music.looped")[:2] == pytest.approx([3 * PART, 5 * PART])


def test_a_song_played_once_ends_without_a_click(music):
    render = music.render(SONGS, 1, sequence=1)
    assert_parts(render, [HIGH])
    assert music.times("music.ended") == pytest.approx([PART], abs=0.011)
    assert not during(render["FL"], PART + 0.01, 1).any()
    steps = np.abs(np.diff(render["FL"]))
    assert steps[round(PART * RATE) - 1:].max() <= during(steps, 0.1, 0.2).max()


def test_an_offset_lands_between_rows(start_daemon):
    whole = MusicSession(start_daemon()).render(SONGS, 1.4)
    late = MusicSession(start_daemon()).render(SONGS, 0.7, offset_ms=700)
    assert frequency(during(late["FL"], 0.02, 0.24)) == pytest.approx(hertz(MIDDLE), rel=0.005)
    assert np.allclose(during(late["FL"], 0.3, 0.7), during(whole["FL"], 1, 1.4), atol=1e-3)


def test_a_branch_is_an_order(music):
    music.play(SONGS)
    music.call("music.seek", branch=2)
    assert_parts(music.finish(1.3), [HIGH, MIDDLE], start=0.25)


def test_beats_follow_the_speed_and_the_tempo_and_cue_a_change(music):
    music.play(mod({0: [cell(LOW)], 4: [cell(effect=SPEED, value=3)],
                    7: [cell(effect=SPEED, value=140)]}))
    music.run_to(0.1)
    music.play(SONGS, sequence=1, on="bar")
    render = music.finish(1.7)
    # ProTracker takes a tempo after the first tick of its row. A tick is a whole number of frames.
    tick = RATE * 2.5 // 140 / RATE
    third = 0.48 + 10 * 0.02 + 2 * tick
    beats = [0, 0.48, third, third + 12 * tick]
    assert music.times("music.beat")[:4] == pytest.approx(beats, abs=1.5 / RATE)
    assert_parts(render, [HIGH], start=third + 24 * tick)


def test_an_it_file_says_how_its_rows_are_counted(music):
    music.play(silent_it(6, 18))
    music.run_to(3)
    beats = music.client.take_events("music.beat")
    assert [beat["frame"] / RATE for beat in beats] == pytest.approx(np.arange(5) * 6 * ROW_SECONDS)
    assert [beat["beat"] - beats[0]["beat"] for beat in beats] == [0, 1, 2, 0, 1]


@pytest.mark.parametrize("intro_rows", [1, 12])
def test_a_song_that_is_scanned_while_it_plays_has_all_its_beats_and_its_loop(music, intro_rows):
    """The loop begins before the scan, or after all that a start looks at."""
    intro = intro_rows * ROW_SECONDS
    music.play(mod({intro_rows - 1: [cell(effect=BREAK)]}, part(LOW), part(MIDDLE), part(LOW),
                   part(HIGH, cell(effect=JUMP, value=1))))
    render = music.finish(intro + 9 * PART - 0.01)
    assert_parts(render, [LOW, MIDDLE, LOW, HIGH] * 2, start=intro)
    assert music.times("music.looped") == pytest.approx([intro + 4 * PART, intro + 8 * PART])
    assert music.times("music.beat") == pytest.approx(
        [*np.arange(0, intro_rows, 4) * ROW_SECONDS, *intro + np.arange(9) * PART])


def test_a_branch_is_known_before_the_scan_reaches_it(music):
    music.play(mod(*[part(LOW)] * 5, part(HIGH), part(MIDDLE)))
    with refused("not_found", "no branch 7"):
        music.call("music.seek", branch=7)
    music.call("music.seek", branch=5)
    assert_parts(music.finish(1.3), [HIGH, MIDDLE], start=0.25)


def test_many_long_songs_are_refused(music):
    slow = [cell(effect=SPEED, value=31), cell(effect=SPEED, value=32)]
    held = {row: [*slow, cell(effect=0xE, value=0xEF)] for row in range(64)}  # 41 minutes
    songs = mod(*({**held, 63: [*held[0], cell(effect=JUMP, value=i)]} for i in range(12)))
    with refused("limit", "6 hours together"):
        music.call("music.info", data=songs)


def test_modules_with_random_damage_play_or_are_refused(music):
    chance = random.Random(1)
    for data in [SONGS, silent_it(4, 16)] * 15:
        spoilt = bytearray(data[:chance.randrange(len(data) // 2, 2 * len(data))])
        for _ in range(len(data) // 30):
            spoilt[chance.randrange(4, len(spoilt))] = chance.randrange(256)
        try:
            music.play(bytes(spoilt), offset_ms=chance.choice([0, 1000]))
        except RpcError as error:
            assert error.code in ("corrupt", "unsupported", "limit")
    music.play(SONGS)
    assert_parts(music.finish(PART), [LOW])


@pytest.mark.parametrize("name", ["area3-game.mod", "loser.s3m", "finalman-quickie.xm",
                                  "biniax_common02.it"])
def test_one_that_is_cut_short_says_so(music, corpus, name):
    whole = (corpus / "classic/tracker" / name).read_bytes()
    for method in "music.info", "music.play":
        assert "warning" not in music.call(method, data=whole)
        for size in len(whole) // 4, len(whole) * 3 // 4:
            assert "cut short" in music.call(method, data=whole[:size])["warning"]


def test_a_format_without_a_signature_is_known(music):
    old = mod({0: [cell(MIDDLE)]}, title=b"old", old=True)
    assert music.call("music.info", data=old)["format"] == "module"
    assert_parts(music.render(old, PART), [MIDDLE])


@pytest.mark.parametrize("params, code, words", [
    ({"data": b"Extended Module: " + bytes(30)}, "corrupt", "damaged or cut short"),
    ({"data": b"IMPM" + b"\xff" * 400}, "corrupt", "damaged or cut short"),
    ({"data": SONGS, "sequence": 2}, "bad_argument", "expected 0 to 1"),
    ({"data": SONGS, "loop_start": 10}, "bad_argument", "loops as its file says"),
], ids=["xm", "it", "song", "loop"])
def test_what_is_wrong_is_named(music, params, code, words):
    with refused(code, words):
        music.call("music.play", **params)


@pytest.mark.parametrize("path", ["/nowhere/tracker.so", os.devnull])
def test_a_missing_module_names_its_package(start_daemon, path):
    game = start_daemon(env={"FFSND_TRACKER": path}).connect()
    with refused("unsupported", "ffsnd-tracker"):
        game.call("music.play", data=SONGS)


@pytest.mark.parametrize("name, seconds, levels", [
    ("area3-game.mod", [111.36, 108.8, 70.399], [-17.90, -12.94]),
    ("loser.s3m", [25.6], [-26.07, -24.84]),
    ("finalman-quickie.xm", [96.5], [-23.15, -23.96]),
    ("biniax_common02.it", [115.2], [-22.69, -22.69]),
])
def test_real_modules_are_as_long_and_loud_as_in_openmpt123(music, corpus, name, seconds, levels):
    path = corpus / "classic/tracker" / name
    info = music.call("music.info", path=path)
    assert info["format"] == path.suffix[1:]
    assert [song["duration_ms"] / 1000 for song in info["sequences"]] == pytest.approx(
        seconds, abs=0.002)
    music.call("music.play", path=path)
    render = music.finish(5)
    assert [10 * np.log10(np.mean(render[side] ** 2)) for side in ("FL", "FR")] == pytest.approx(
        levels, abs=0.1)
