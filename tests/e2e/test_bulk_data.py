"""Bulk data: it passes through shared memory or in pieces, and never holds a command up."""

import fcntl
import mmap
import os
import signal
import socket

import msgpack
import numpy as np
import pytest
from harness import RATE, Client, refused, tone, wait_until, wav_bytes
from harness.process import descriptors

CALL, ANNOUNCEMENT, RING_PIECE, PIECE = 3, 4, 5, 6
RING_START, RING_BYTES = 64, 8 << 20
HOLE = b"\xa4data\xc6\0\0\0\0"

DEFINITIONS = """
#include <signal.h>
#define RAW(...) WITH(sound_options, .raw_format = FFSND_FORMAT_F32, .raw_rate = 48000, \\
                      .raw_channels = 2, __VA_ARGS__)
static char bytes[12 << 20];
static size_t slurp(const char *path) {
    FILE *file = fopen(path, "rb");
    size_t size = fread(bytes, 1, sizeof(bytes), file);
    fclose(file);
    return size;
}
"""


@pytest.fixture
def live(start_daemon):
    return start_daemon(manual_clock=False)


@pytest.fixture
def start(start_game):
    return lambda socket, **steps: start_game(socket, definitions=DEFINITIONS, **steps)


@pytest.mark.parametrize("manual_clock", [False, True])
def test_a_level_of_loads_is_taken_while_the_daemon_stands_still(
        start_daemon, reach, start, manual_clock):
    daemon = start_daemon(output="none", manual_clock=manual_clock)
    game = start(reach(daemon), load="""
        for (int i = 0; i < 500; i++) {
            char name[16];
            sprintf(name, "s%d", i);
            OK(ffsnd_sound_load_data(audio, name, bytes, 24000 + 8 * i,
                                     RAW(.background = true), NULL));
        }
        OK(ffsnd_voice_play(audio, "s499", NULL));""", ask="""
        ffsnd_set_timeout(audio, FFSND_FOREVER);
        OK(ffsnd_sync(audio));
        struct ffsnd_sound_info_result info = {0};
        OK(ffsnd_sound_info(audio, "s499", &info));
        SAY(info.frames), SAY(ffsnd_sound_list(audio, NULL, NULL));""")
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        game.run("load")
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    assert game.run("ask") == [3499, 500]
    assert not game.take_events("error")


def test_an_effect_passes_music_that_is_larger_than_the_ring(live, reach, start, tmp_path):
    noise = np.random.default_rng(1).uniform(-0.25, 0.25, 11 << 18).astype(np.float32)
    (tmp_path / "noise.wav").write_bytes(wav_bytes(noise))
    game = start(reach(live), load="""
        OK(ffsnd_sound_load_data(audio, "effect", bytes, 480, RAW(), NULL));""", play="""
        size_t size = slurp("noise.wav");
        ffsnd_music_play(audio, NULL, MUSIC(.data = bytes, .data_size = size, .loop_count = 1));
        OK(ffsnd_voice_play(audio, "effect", VOICE(.voice = 7, LOOPING, .gain = ffsnd_float(0))));
        ffsnd_flush(audio);
        raise(SIGSTOP);
        ffsnd_music_seek(audio, 0, 59800, 0);
        OK(ffsnd_sync(audio));""")
    game.run("load")
    operator = live.operator()
    # A daemon that emptied the ring meanwhile would let the one flush send all the music.
    live.process.send_signal(signal.SIGSTOP)
    try:
        os.waitpid(live.pid, os.WUNTRACED)
        played = game.request("play")
        os.waitpid(game.process.pid, os.WUNTRACED)
    finally:
        live.process.send_signal(signal.SIGCONT)
    try:
        # The game sends nothing more, so the music's data cannot be complete.
        wait_until(lambda: operator.call("status")["voices"])
        assert operator.call("status")["music"][0]["state"] == "stopped"
    finally:
        game.process.send_signal(signal.SIGCONT)
    game.result(played)
    game.wait_event("music.ended")
    heard = live.finish()["FL"]
    last = np.flatnonzero(np.abs(heard) > 1e-3)[-1]
    window = heard[last - 6000:last - 5000]
    found = np.argmax(np.correlate(noise[-8000:], window))
    assert np.corrcoef(noise[-8000:][found:found + 1000], window)[0, 1] > 0.9999


def test_a_trace_has_the_data_that_followed_its_call(live, reach, start, tmp_path):
    (tmp_path / "tone.wav").write_bytes(wav_bytes(tone(1000, RATE // 5)))
    live.operator().call("trace.start", path=tmp_path / "trace")
    game = start(reach(live), play="""
        size_t size = slurp("tone.wav");
        OK(ffsnd_sound_load_data(audio, "long", bytes, 9 << 20, RAW(.background = true), NULL));
        OK(ffsnd_sound_load_data(audio, "tone", bytes, size,
                                 WITH(sound_options, .background = true), NULL));
        OK(ffsnd_voice_play(audio, "tone", VOICE(.pan = ffsnd_float(-1))));
        OK(ffsnd_drain(audio, FFSND_FOREVER));""")
    game.run("play")
    live.operator().call("trace.stop")
    assert (tmp_path / "trace").read_bytes().count((tmp_path / "tone.wav").read_bytes()) == 2


def test_quit_does_not_wait_for_data_that_is_behind_it(start_daemon, start):
    daemon = start_daemon(output="none", manual_clock=False)
    game = start(daemon.socket, quit="""
        struct ffsnd *tool = ffsnd_connect(NULL, WITH(connect_options, .join = "operator"));
        OK(ffsnd_music_play(tool, NULL, MUSIC(.data = bytes, .data_size = sizeof(bytes))));
        OK(ffsnd_quit(tool));
        ffsnd_disconnect(tool);""")
    game.run("quit")
    daemon.wait()


class Sharer(Client):
    """Speaks the library's private side of the protocol: see protocol/upload.h."""

    def __init__(self, daemon):
        super().__init__(daemon.socket)
        self.request("hello", name="sharer", share=1)
        answer, (self.status, self.ring), _, _ = socket.recv_fds(self.socket, 4096, 2)
        self.shared = msgpack.unpackb(answer)[3]["shared"]
        self.memory = mmap.mmap(self.ring, 0)

    def announce(self, sound, size):
        self.send([ANNOUNCEMENT, size])
        call = msgpack.packb([0, 99, "sound.load", [{"sound": sound, "data": b""}]])
        self.socket.sendall(call[:-len(b"\xa4data\xc4\0")] + HOLE)

    def close(self):
        self.memory.close()
        os.close(self.status)
        os.close(self.ring)
        super().close()


def test_shared_memory_can_be_neither_resized_nor_its_table_written(live):
    before = descriptors(live.pid)
    with Sharer(live) as sharer:
        for key, received in ("status", sharer.status), ("ring", sharer.ring):
            with open(sharer.shared[key], "r+b") as by_path:
                assert os.path.sameopenfile(by_path.fileno(), received)
                for size in 0, 1 << 30:
                    with pytest.raises(PermissionError):
                        by_path.truncate(size)
            with pytest.raises(PermissionError):
                fcntl.fcntl(received, fcntl.F_ADD_SEALS, fcntl.F_SEAL_WRITE)
        with pytest.raises(PermissionError):
            os.write(sharer.status, b"x")
        with pytest.raises(PermissionError):
            mmap.mmap(sharer.status, 0)
    wait_until(lambda: descriptors(live.pid) <= before)


def test_a_client_that_scribbles_on_the_ring_harms_only_its_own_sound(live):
    bystander = live.connect(name="bystander")
    bystander.call("sound.load", sound="tone", data=wav_bytes(tone(1000, 4800)))
    bystander.call("voice.play", sound="tone", loop=True, pan=-1)
    wav, random = wav_bytes(tone(500, 4800)), np.random.default_rng(2)
    with Sharer(live) as sharer:
        sharer.memory[RING_START:RING_START + len(wav)] = wav
        sharer.announce("whole", len(wav))
        sharer.send([RING_PIECE, 0, len(wav)])
        assert sharer.result(99)["frames"] == 4800
        sharer.announce("spoiled", RING_BYTES)
        sharer.memory[:] = random.bytes(len(sharer.memory))
        sharer.send([RING_PIECE, RING_BYTES, RING_BYTES])
        sharer.memory.madvise(mmap.MADV_REMOVE)
        with refused("unsupported"):
            sharer.result(99)
        sharer.send([CALL, 0, 100])
        assert "shared memory" in sharer.wait_event("error")["message"]
        sharer.wait_closed()
    start = bystander.call("clock.get")["frame"]
    wait_until(lambda: bystander.call("clock.get")["frame"] > start + 9600)
    heard = live.finish()["FL"]
    heard = heard[np.flatnonzero(heard)[0] - 1:start + 4800]
    assert heard == pytest.approx(tone(1000, len(heard)), abs=1e-4)


@pytest.mark.parametrize("messages", [
    [[CALL, RING_BYTES - 1, 2]], [[CALL, -1, 1]], [[RING_PIECE, 0, 1]], [[PIECE, b"x"]],
    [[ANNOUNCEMENT, 1 << 40]], [[ANNOUNCEMENT, 9], [2, "voice.play", [{"sound": "a"}]]]])
def test_a_bad_notice_of_data_closes_only_that_connection(live, messages):
    with Sharer(live) as sharer:
        sharer.send_all(messages)
        assert "bulk data: expected" in sharer.wait_event("error")["message"]
        sharer.wait_closed()
    assert live.operator().call("status")


def test_a_load_whose_data_never_comes_fails(live):
    with Sharer(live) as sharer:
        sharer.announce("cut", 1000)
        sharer.send([PIECE, bytes(10)])
        sharer.socket.shutdown(socket.SHUT_WR)
        with refused("busy"):
            sharer.result(99)
