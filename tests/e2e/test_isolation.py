"""A misbehaving client does not disturb others. `./dev bench isolation` times the answers."""

import os
import signal
import socket

import ff8_game
import bad_clients
import numpy as np
import pytest
from builders import ff8, scores
from harness import (RATE, SANITIZED, Client, RpcError, process, refused, wait_until, wav_bytes,
                     write_wav)
from decoding import noise

NOBODY = 65534


@pytest.mark.parametrize("offenders", [[one] for one in bad_clients.ALL] + [bad_clients.ALL],
                         ids=[one.__name__ for one in bad_clients.ALL] + ["all"])
def test_music_is_untouched_by_bad_clients(start_daemon, tmp_path, offenders):
    music = noise(RATE, channels=2).astype(np.float32)
    daemon = start_daemon(manual_clock=False)
    player = daemon.connect(name="player")
    with bad_clients.misbehaving(daemon, offenders):
        player.call("music.play", path=write_wav(tmp_path / "music.wav", music), loop=False)
        wait_until(lambda: player.call("music.status")["state"] == "done")
    ended = player.wait_event("music.ended")
    assert ended["reason"] == "finished"
    wait_until(lambda: len(player.call("status")["clients"]) == 2, "the bad clients to be gone")
    stats = player.call("status")["stats"]
    assert stats["underruns"] == 0
    wait_until(lambda: player.call("status")["stats"]["sound_bytes"] == 0)
    heard = daemon.finish().samples
    start = np.nonzero(heard)[0][0]
    assert np.array_equal(heard[start:start + RATE], music) and not heard[start + RATE:].any()


def test_a_crowd_that_has_already_left_takes_nobodys_place(daemon):
    daemon.process.send_signal(signal.SIGSTOP)
    for _ in range(120):
        with Client(daemon.socket) as passer_by:
            passer_by.notify("hello", name="gone")
    newcomer = daemon.connect()
    daemon.process.send_signal(signal.SIGCONT)
    assert newcomer.call("hello", name="game")["protocol"] == 1


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_another_user_is_refused_even_if_the_socket_is_opened_up(daemon, client):
    def connect_as_nobody():
        os.seteuid(NOBODY)
        try:
            return Client(daemon.socket)
        finally:
            os.seteuid(0)

    for folder in daemon.folder, daemon.folder.parent:
        folder.chmod(0o755)
    with pytest.raises(PermissionError):
        connect_as_nobody()
    daemon.socket.chmod(0o666)
    with connect_as_nobody() as stranger:
        stranger.wait_closed()
    error, = stranger.take_events("error")
    assert error["code"] == "denied" and "user" in error["message"]
    assert len(client.call("status")["clients"]) == 2


def calls_with_a_path(path, folder):
    score = scores.smf(scores.notes(0, scores.DIVISION))
    return [("sound.load", {"sound": "s", "path": path}),
            ("sound.load", {"sound": "s", "path": path,
                            "raw": {"format": "u8", "rate": RATE, "channels": 1}}),
            ("bank.load", {"bank": "b", "path": path}),
            *((method, params) for method in ("music.play", "music.crossfade", "music.info")
              for params in ({"path": path}, {"data": score, "instruments": path})),
            ("music.play", {"stems": [path, path]}),
            ("ff8.open", {"path": path}),
            ("ff8.open", {"path": folder, "exe": path}),
            ("ff8.open", {"path": folder, "mods": [path]}),
            ("trace.start", {"path": path})]


@pytest.mark.parametrize("kind", ["pipe", "socket", "terminal", "/dev/zero"])
def test_what_is_not_a_file_is_refused_by_name(daemon, cleanup, tmp_path, kind):
    ff8_folder = ff8.write_tree(tmp_path, ff8_game.game_files())
    path = daemon.folder / "odd.wav"
    if kind == "pipe":
        os.mkfifo(path)
    elif kind == "socket":
        cleanup.enter_context(socket.socket(socket.AF_UNIX)).bind(str(path))
    elif kind == "terminal":
        ends = os.openpty()
        for end in ends:
            cleanup.callback(os.close, end)
        path.symlink_to(os.ttyname(ends[1]))
    else:
        path.symlink_to(kind)
    operator = daemon.operator()
    for method, params in calls_with_a_path(path, ff8_folder):
        with pytest.raises(RpcError, match=f"{method}: .*odd.wav"):
            operator.call(method, params)


def test_memory_and_descriptors_level_off(start_daemon, tmp_path):
    daemon = start_daemon(output="none")
    operator = daemon.operator()
    path = write_wav(tmp_path / "sound.wav", noise(500), loop=(0, 500))

    def after(rounds):
        for _ in range(rounds):
            with Client(daemon.socket) as game:
                game.notify("sound.load", sound="sound", path=path)
                game.notify("voice.play", sound="sound")
                game.advance(64)
                game.call("sound.unload", sound="sound")
                assert not game.take_events("error")
        wait_until(lambda: operator.advance(RATE) and
                   operator.call("status")["stats"]["sound_bytes"] == 0)
        wait_until(lambda: len(operator.call("status")["clients"]) == 1)
        return process.resident_mib(daemon.pid), process.descriptors(daemon.pid)

    # A sanitizer holds freed memory back, and itself reports at the end what was never freed.
    rounds = 1000 if SANITIZED else 10000
    early_mib, early_descriptors = after(rounds // 5)
    late_mib, late_descriptors = after(rounds - rounds // 5)
    assert late_descriptors == early_descriptors
    assert SANITIZED or late_mib - early_mib < 0.5


def test_the_memory_of_unloaded_sounds_goes_back_to_the_system(daemon, client):
    before = process.resident_mib(daemon.pid)
    data = wav_bytes(noise(4 * RATE))
    for _ in range(2):
        for number in range(40):
            client.call("sound.load", sound=str(number), data=data)
            client.call("voice.play", sound=str(number), voice=1, loop=True, pitch=0.9)
            client.advance(640)
        # Half of it is the copies that the plays have made room for.
        assert process.resident_mib(daemon.pid) > before + 40
        client.call("voice.stop", all=True)
        client.advance(RATE // 10)
        client.call("sound.load", sound="kept", data=wav_bytes(noise(100)))
        for number in range(40):
            client.call("sound.unload", sound=str(number))
        with refused("not_found"):
            client.call("sound.info", sound="0")
        wait_until(lambda: SANITIZED or process.resident_mib(daemon.pid) < before + 8)
