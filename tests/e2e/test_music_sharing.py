"""What tracks share, and what one that waits for its start costs."""

import pytest
from builders.dls import HERTZ
from builders.scores import bend, control, end, notes, smf, sysex
from harness import RATE, frequency, wait_until
from harness.process import descriptors, threads
from music_session import PLAIN, assert_melody, during, level_at


def long_score():
    """100,000 events in ten seconds, which halve the volume early and bend late; then two notes."""
    filler = [control(tick // 10, 20, tick % 128) for tick in range(96000)]
    up_two = sysex(100, b"\x7F\x7F\x08\x02\0\1\x45\x47\0\0")
    tuned = [control(200, 101, 0), control(200, 100, 3), control(200, 6, 0)]
    return smf([control(0, 7, 50), up_two, *tuned, *filler, bend(9000, 0)],
               notes(5760, 192) + notes(9600, 192) + [end(20000)])


def test_seeks_share_the_score_and_chase_all_that_came_before(music):
    def used():
        return music.call("status")["stats"]["sound_bytes"]

    path = music.save("long.mid", long_score())
    music.call("music.info", path=path, instruments=music.instruments)
    idle = used()
    music.play(path=path, loop=False)
    one_track = used() - idle
    for at, seconds in ((0.1, 10), (0.5, 6)):
        music.call("music.seek", position_ms=seconds * 1000, at=round(at * RATE))
    score_bytes = 96000 * 32
    assert used() - idle < 3 * one_track - 2 * score_bytes
    left = music.finish(0.8)["FL"]
    assert frequency(during(left, 0.12, 0.28)) == pytest.approx(HERTZ, rel=1e-3)
    assert frequency(during(left, 0.52, 0.68)) == pytest.approx(HERTZ * 2 ** (1 / 6), rel=1e-3)
    assert level_at(left, 0.2) == pytest.approx(PLAIN / 4, rel=0.05)


def test_a_score_that_is_rewritten_while_it_plays_is_read_again(music):
    for i, key in enumerate((60, 64, 67)):
        music.run_to(i / 5)
        music.play(path=music.save("song.mid", smf(notes(0, 96, key) + notes(960, 9))))
    assert_melody(music.finish(0.6)["FL"], [(0, 60), (0.2, 64), (0.4, 67)])


def test_a_scheduled_seek_holds_no_thread_and_no_file(music):
    keys = range(60, 72)
    score = smf([event for i, key in enumerate(keys) for event in notes(960 * i, 48, key)])
    music.play(path=music.save("song.mid", score), loop=False)
    music.run_to(0.05)
    files = descriptors(music.daemon.pid)
    for i in range(1, len(keys)):
        music.call("music.seek", position_ms=1000 * i, at=i * RATE // 10)
    wait_until(lambda: list(threads(music.daemon.pid).values()).count("ffsnd-music") <= 1,
               "the threads to end")
    assert descriptors(music.daemon.pid) == files
    assert_melody(music.finish(len(keys) / 10)["FL"], [(i / 10, key) for i, key in enumerate(keys)])
