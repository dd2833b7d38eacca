"""ffsnd_stream_write() says when a stream has no room, and loses nothing that it accepted."""

import os
import signal

import numpy as np
import pytest
from harness import RATE, SANITIZED, wait_until

# A write waits 100 ms for the daemon. Under ThreadSanitizer a backlog of writes can take it longer.
PACE = "ffsnd_sync(audio);" if SANITIZED == "thread" else ""
FILL = """
    static char silence[1 << 20];
    int status = 0, chunks = 0;
    while (chunks < 100 && !(status = ffsnd_stream_write(audio, "s", silence, @))) {
        chunks++;
    }
    SAY(chunks), SAY(ffsnd_error_name(status)), ffsnd_sync(audio);"""


@pytest.mark.parametrize("opening, tenth", [
    ("FFSND_FORMAT_U8, 8000, 1", 800), ("FFSND_FORMAT_S16, 44100, 2", 17640),
    ("FFSND_FORMAT_F32, 22050, 3", 26460)])
def test_a_write_past_two_seconds_is_refused(daemon, start_game, opening, tenth):
    fill = FILL.replace("@", str(tenth)).replace("chunks++;", "chunks++;" + PACE)
    game = start_game(daemon.socket, open=f'OK(ffsnd_stream_open(audio, "s", {opening}));',
                      fill=fill, flush='ffsnd_stream_flush(audio, "s");'
                      "OK(ffsnd_clock_advance(audio, 256));")
    game.run("open")
    assert game.run("fill") == [20, "limit"]
    game.run("flush")
    assert game.run("fill") == [20, "limit"]
    daemon.kill()
    daemon.start()
    game.wait_event("reconnected")
    game.run("flush")
    assert game.run("fill") == [20, "limit"]
    assert game.take_events("error") == []


def test_a_game_that_retries_is_heard_whole(daemon, start_game):
    game = start_game(daemon.socket, go="""
        OK(ffsnd_stream_open(audio, "s", FFSND_FORMAT_F32, 48000, 1));
        ffsnd_voice_play(audio, "s", VOICE(.pan = ffsnd_float(-1)));
        for (int chunk = 1; chunk <= 50; chunk++) {
            float samples[4800];
            for (int i = 0; i < 4800; i++) {
                samples[i] = chunk / 100.0f;
            }
            while (ffsnd_stream_write(audio, "s", samples, sizeof(samples)) == FFSND_ERROR_LIMIT) {
                OK(ffsnd_clock_advance(audio, 12000));
            }""" + PACE + """
        }
        OK(ffsnd_clock_advance(audio, 96000));""")
    game.run("go")
    assert game.take_events("error") == []
    assert daemon.finish()["FL"][2400:5 * RATE:4800] == pytest.approx(np.arange(1, 51) / 100,
                                                                      abs=1e-4)


def test_a_daemon_that_does_not_answer_does_not_hold_the_writer(daemon, start_game):
    game = start_game(daemon.socket, sync="OK(ffsnd_sync(audio));",
                      open='OK(ffsnd_stream_open(audio, "s", FFSND_FORMAT_U8, 8000, 1));',
                      fill=FILL.replace("@", "800").replace(", ffsnd_sync(audio)", ""))
    game.run("open")
    os.kill(daemon.pid, signal.SIGSTOP)
    chunks, _ = game.run("fill")
    os.kill(daemon.pid, signal.SIGCONT)
    game.run("sync")
    assert chunks == 100 and len(game.take_events("error")) == 80


def test_a_write_does_not_wait_for_the_next_update(daemon, start_game, tmp_path):
    game = start_game(daemon.socket, go="""
        OK(ffsnd_stream_open(audio, "s", FFSND_FORMAT_U8, 8000, 1));
        OK(ffsnd_stream_write(audio, "s", "abc", 3));
        while (access("seen", F_OK) != 0) {
            usleep(1000);
        }""")
    joined = daemon.connect(join="game")
    request = game.request("go")
    wait_until(lambda: joined.call("sound.list")["sounds"]
               and joined.call("stream.status", sound="s")["queued"] == 3, "the write")
    (tmp_path / "seen").touch()
    game.result(request)
