"""A frame's sets pass through shared memory, and do just what they would as calls."""

import mmap
import os
import signal
import struct
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from harness import RATE, read_wav, run_ctl, tone, wait_until, wav_bytes, write_wav
from harness.process import status_number
from harness.relay import Relay

RING_SIZE, FIRST_MOVE = 2048, 256  # see protocol/moves.h
SYNC = "OK(ffsnd_sync(audio));"
START = """
    OK(ffsnd_sound_load(audio, "tone", "tone.wav", NULL, NULL));
    for (int voice = 1; voice <= 4; voice++) {
        OK(ffsnd_voice_play(audio, "tone", VOICE(LOOPING, .voice = voice * 512,
                                                 .position = ffsnd_vector(voice, 0, 1))));
    }"""
DEFINITIONS = """
#define LISTENER(...) OK(ffsnd_listener_set(audio, WITH(listener_options, __VA_ARGS__)))
#define SET(voice, ...) OK(ffsnd_voice_set(audio, voice, VOICE(__VA_ARGS__)))
static struct ffsnd_optional_vector anywhere(void) {
    struct ffsnd_optional_vector vector = {.given = true};
    vector.x = drand48() * 8 - 4, vector.y = drand48() - 0.5, vector.z = drand48() * 8 - 4;
    return vector;
}
// A voice may have ended, and several share a place in the library's table.
static void any_call(void) {
    int voice = 512 * (1 + lrand48() % 5);
    struct ffsnd_optional_float number = ffsnd_float(0.5 + drand48());
    struct ffsnd_optional_vector a = anywhere(), b = anywhere();
    switch (lrand48() % 12 ? lrand48() % 7 : 7 + lrand48() % 7) {
    case 0: case 1: SET(voice, .position = a); break;
    case 2: SET(voice, .position = a, .velocity = b); break;
    case 3: SET(voice, .direction = a, .gain = number); break;
    case 4: SET(voice, .pitch = number); break;
    case 5: LISTENER(.position = a, .velocity = b); break;
    case 6: LISTENER(.forward = a, .up = b); break;
    case 7: SET(voice, .pan = ffsnd_float(number.value - 1)); break;
    case 8: SET(voice, .position = a, .cone_inner = ffsnd_float(40), .cone_gain = number); break;
    case 9: SET(voice, .position = a, .ramp_ms = RAMP_MS); break;
    case 10: LISTENER(.forward = a); break;
    case 11: OK(ffsnd_voice_set_many(audio, WITH(target, .all = true), VOICE(.gain = number)));
        break;
    case 12: OK(ffsnd_voice_stop(audio, voice, NULL)); break;
    case 13: OK(ffsnd_voice_play(audio, "tone", VOICE(LOOPING, .voice = voice, .position = a)));
    }
}
static void play_frames(int frames) {
    for (int frame = 0; frame < frames; frame++) {
        for (int calls = lrand48() % 6; calls > 0; calls--) {
            any_call();
        }
        if (lrand48() % 2) {
            OK(ffsnd_update(audio));
        }
        OK(ffsnd_clock_advance(audio, 200));
    }
}
"""


@pytest.fixture
def start(start_game, tmp_path):
    write_wav(tmp_path / "tone.wav", tone(1000, RATE // 10, 0.1))

    def start(socket, ramp_ms=20, **steps):
        game = start_game(socket, definitions=f"#define RAMP_MS {ramp_ms}\n{DEFINITIONS}",
                          start=START + SYNC, sync=SYNC, **steps)
        game.run("start")
        return game
    return start


def ring_of(daemon):
    """That of its only game."""
    [path] = [path for path in Path(f"/proc/{daemon.pid}/fd").iterdir()
              if "ffsnd-moves" in os.path.realpath(path)]
    with path.open("r+b") as file:
        return mmap.mmap(file.fileno(), 0)


def published(daemon):
    with ring_of(daemon) as ring:
        return struct.unpack_from("I", ring)[0] // 2


def voices_of(daemon):
    return {voice.pop("voice"): {key: voice.get(key) for key in ("position", "gain", "pitch")}
            for voice in daemon.operator().call("status")["voices"]}


@pytest.mark.parametrize("seed", range(3))
def test_moves_among_other_calls_give_the_bytes_that_the_socket_gives(
        start_daemon, start, cleanup, seed):
    renders, counts = [], []
    for is_local in True, False:
        daemon = start_daemon(layout="quad")
        socket = daemon.socket if is_local else cleanup.enter_context(
            closing(Relay(daemon.socket))).socket
        game = start(socket, play=f"srand48({seed}); play_frames(400);")
        game.run("play")
        assert not game.take_events("error")
        counts.append(published(daemon))
        renders.append(daemon.finish())
        game.close()
    assert counts[0] > 500 and counts[1] == 0
    assert renders[0].sounding() == {"FL", "FR", "RL", "RR"}
    for speaker in renders[0].speakers:
        assert np.array_equal(renders[0][speaker], renders[1][speaker])


@pytest.mark.parametrize("seed", range(3))
def test_a_new_daemon_is_given_the_last_moves(start_daemon, start, seed):
    daemon = start_daemon(layout="quad")
    game = start(daemon.socket, ramp_ms=0, play=f"""srand48({seed}); play_frames(200);
        for (int frame = 0; frame < 3; frame++) {{
            for (int voice = 1; voice <= 5; voice++) {{
                SET(512 * voice, .position = anywhere(), .pitch = ffsnd_float(0.5 * voice));
                SET(512 * voice, .velocity = ffsnd_vector(0, 0, 0), .gain = ffsnd_float(0.5));
            }}
            LISTENER(.position = anywhere(), .velocity = ffsnd_vector(0, 0, 0));
            OK(ffsnd_clock_advance(audio, 200));
        }}""", listen="OK(ffsnd_clock_advance(audio, 48000));")
    game.run("play")
    game.run("listen")
    voices = voices_of(daemon)
    before = daemon.finish()
    game.wait_event("disconnected")
    daemon.start()
    game.wait_event("reconnected")
    game.run("sync")
    game.run("listen")
    assert voices_of(daemon) == voices != {}
    after = daemon.finish()
    for speaker in before.speakers:
        assert np.std(after[speaker][-RATE // 2:]) == pytest.approx(
            np.std(before[speaker][-RATE // 2:]), rel=1e-3, abs=1e-6)


def test_moves_are_heard_and_do_not_wake_the_control_thread(start_daemon, start):
    daemon = start_daemon(layout="quad", manual_clock=False)
    game = start(daemon.socket, nudge="SET(512, .position = ffsnd_vector(1, 0, 1));", move="""
        for (int frame = 1; frame <= 300; frame++) {
            SET(512, .position = ffsnd_vector(-frame / 300.0, 0, -1));
            LISTENER(.position = ffsnd_vector(0, 0, 0));
            OK(ffsnd_update(audio));
            usleep(1000);
        }""")
    wait_until(lambda: not game.run("nudge") and published(daemon) > 0)
    control = Path(f"/proc/{daemon.pid}/task/{daemon.pid}/status")
    moves, wakeups = published(daemon), status_number(control, "voluntary_ctxt_switches")
    game.run("move")
    assert status_number(control, "voluntary_ctxt_switches") - wakeups < 100
    assert published(daemon) == moves + 600
    assert voices_of(daemon)[512]["position"] == [-1, 0, -1]
    assert daemon.finish().sounding() == {"FR", "RL", "RR"}  # all the others are in front


def test_more_moves_than_the_ring_holds_keep_their_order(start_daemon, start):
    daemon = start_daemon()
    game = start(daemon.socket, move=f"""
        for (int i = 1; i <= {3 * RING_SIZE}; i++) {{
            SET(512 + 512 * (i % 2), .position = ffsnd_vector(i, 0, 0));
            if (i % 100 == 0) {{
                OK(ffsnd_update(audio));
            }}
        }}""")
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        game.run("move")
        assert published(daemon) == RING_SIZE // 100 * 100
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    game.run("sync")
    voices = voices_of(daemon)
    assert [voices[voice]["position"][0] for voice in (512, 1024)] \
        == [3 * RING_SIZE, 3 * RING_SIZE - 1]


@pytest.mark.parametrize("last, gain", [("", 0.25), (", .ramp_ms = 1", 0.5)])
@pytest.mark.parametrize("scheduled", [300, 380, 381, 382, 1000])
def test_moves_keep_their_place_while_their_client_is_over_its_budget(
        start_daemon, start, scheduled, last, gain):
    """Sets fall due together, and then comes a move, and perhaps a call after that."""
    daemon = start_daemon()
    game = start(daemon.socket, move=f"""
        for (int i = 0; i < {scheduled}; i++) {{
            OK(ffsnd_voice_set_many(audio, WITH(target, .all = true),
                                    VOICE(.at = 640, .gain = ffsnd_float(2), .ramp_ms = i % 2)));
        }}
        OK(ffsnd_sync(audio));""", then=f"""
        SET(512, .gain = ffsnd_float(0.25));
        OK(ffsnd_flush(audio));
        SET(512, .gain = ffsnd_float({gain}){last});
        OK(ffsnd_flush(audio));
        OK(ffsnd_clock_advance(audio, 6400));""")
    game.run("move")
    daemon.operator().advance(640)
    game.run("then")
    assert published(daemon) > 0
    assert [voice["gain"] for voice in voices_of(daemon).values()] == [gain, 2, 2, 2]


def test_a_move_follows_a_play_whose_sound_is_still_loading(
        start_daemon, start, slow_disk, tmp_path):
    daemon = start_daemon(manual_clock=False, env=slow_disk.env)
    path = write_wav(tmp_path / "late.wav", tone(500, RATE // 10, 0.1))
    game = start(daemon.socket, play="""
        OK(ffsnd_sound_load(audio, "late", "late.wav", WITH(sound_options, .background = true),
                            NULL));
        OK(ffsnd_voice_play(audio, "late", VOICE(LOOPING, .voice = 1)));
        for (int frame = 1; frame <= 15; frame++) {
            SET(1, .position = ffsnd_vector(frame, 0, 0));
            OK(ffsnd_update(audio));
            usleep(5000);
        }""")
    with slow_disk.holding(path):
        game.run("play")
    game.run("sync")
    assert voices_of(daemon)[1]["position"] == [15, 0, 0]


@pytest.mark.parametrize("call, word", [
    ("SET(512, .position = ffsnd_vector(NAN, 0, 0))", "position"),
    ("SET(512, .velocity = ffsnd_vector(0, 2e12, 0))", "velocity"),
    ("SET(512, .direction = ffsnd_vector(0, 0, 0))", "direction"),
    ("SET(512, .gain = ffsnd_float(17))", "gain"),
    ("SET(512, .pitch = ffsnd_float(0))", "pitch"),
    ("SET(0, .pitch = ffsnd_float(1))", "voice"),
    ("LISTENER(.position = ffsnd_vector(0, 0, INFINITY))", "position"),
    ("LISTENER(.forward = ffsnd_vector(0, 2, 0), .up = ffsnd_vector(0, 1, 0))", "parallel"),
    ("LISTENER(.forward = ffsnd_vector(0, 0, 1), .up = ffsnd_vector(1, 0, 0));" + SYNC
     + "LISTENER(.forward = ffsnd_vector(0, 1, 0)); LISTENER(.forward = ffsnd_vector(1, 0, 0))",
     "parallel")])
def test_a_bad_move_is_refused_as_its_call_is(start_daemon, start, call, word):
    game = start(start_daemon().socket, move=call + ";" + SYNC)
    game.run("move")
    [error] = game.take_events("error")
    assert word in error["text"]


def test_a_monitor_sees_every_set_while_it_listens(start_daemon, start):
    daemon = start_daemon()
    game = start(daemon.socket, move="SET(512, .position = anywhere());" + SYNC)
    game.run("move")
    monitor = daemon.operator()
    monitor.call("subscribe", topics=["commands"])
    game.run("move")
    assert monitor.wait_event("command", method="voice.set")["params"]["voice"] == 512
    assert published(daemon) == 1
    monitor.call("subscribe", topics=[])
    game.run("move")
    assert published(daemon) == 2


def test_a_trace_has_the_moves_before_it_and_during_it(start_daemon, start, tmp_path):
    daemon = start_daemon(layout="quad")
    game = start(daemon.socket, turn="""
        OK(ffsnd_reset(audio));
        OK(ffsnd_clock_advance(audio, 6400));
        LISTENER(.position = anywhere(), .forward = anywhere(), .up = anywhere());""",
                 play=START + "OK(ffsnd_clock_advance(audio, 6400)); play_frames(100);")
    game.run("turn")
    assert published(daemon) == 1
    operator = daemon.operator()
    operator.call("trace.start", path=tmp_path / "trace")
    game.run("play")
    operator.call("trace.stop")
    run_ctl("trace", "replay", tmp_path / "trace", "--output", tmp_path / "replay.wav")
    live, replay = daemon.finish(), read_wav(tmp_path / "replay.wav")
    assert len(replay.sounding()) == 4
    for speaker in live.speakers:
        assert np.array_equal(replay[speaker][-26400:], live[speaker][-26400:])


def test_a_client_that_scribbles_on_its_moves_harms_only_its_own_sound(start_daemon, start):
    daemon = start_daemon()
    game = start(daemon.socket, mute="""
        OK(ffsnd_bus_set(audio, FFSND_BUS_MASTER, WITH(bus_options, .gain = ffsnd_float(1e-9))));
        OK(ffsnd_clock_advance(audio, 640));""")
    game.run("mute")
    bystander, random = daemon.connect(name="bystander"), np.random.default_rng(3)
    bystander.call("sound.load", sound="tone", data=wav_bytes(tone(1000, 4800)))
    bystander.call("voice.play", sound="tone", voice=512, loop=True, pan=-1)
    with ring_of(daemon) as ring:
        for lap in range(1, 31):
            words = random.integers(0, 1 << 32, (RING_SIZE, 16), np.uint32)
            words[:, 0] = 512 * random.integers(0, 5, RING_SIZE)
            ring[:] = random.bytes(FIRST_MOVE) + words.tobytes()
            if lap % 3:
                struct.pack_into("I", ring, 0, 2 * RING_SIZE * lap)
            bystander.advance(160)
            bystander.call("listener.set", position=[0, 0, 0])
    heard = daemon.finish()["FL"][-4800:]
    assert heard == pytest.approx(tone(1000, 4800), abs=1e-4)
