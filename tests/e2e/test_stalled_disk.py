"""A game whose disk has stalled, or that asks for too much, holds up nobody else."""

import os

import pytest
from harness import RATE, refused, tone, wait_until, write_wav


@pytest.fixture
def files(tmp_path):
    return [write_wav(tmp_path / name, tone(440, 5 * RATE)) for name in ("nas.wav", "local.wav")]


@pytest.fixture
def live(start_daemon, slow_disk):
    return start_daemon(output="none", manual_clock=False, env=slow_disk.env)


def use_everything(game, path):
    for number in range(3):
        game.notify("sound.load", sound=f"s{number}", path=path)
        game.notify("music.play", path=path, channel=1)
        game.notify("music.info", path=path)
    game.call("status")


def assert_all_works(daemon, path):
    game = daemon.connect(name="healthy")
    assert game.call("sound.load", sound="a", path=path)["frames"] == 5 * RATE
    game.call("music.play", path=path, channel=0)
    game.wait_event("music.position")
    daemon.operator().call("volume.set", gain=0.5)


def test_a_stalled_game_that_is_started_again_and_again_holds_up_no_other(live, slow_disk, files):
    with slow_disk.holding(files[0]):
        for _ in range(5):
            with live.connect(name="stalled") as game:
                use_everything(game, files[0])
        assert_all_works(live, files[1])
    assert_all_works(live, files[0])


def test_tracks_that_stall_while_they_play_hold_up_no_other(live, slow_disk, files):
    game = live.connect(name="stalled")
    for number in range(8):
        game.call("music.play", path=files[0], channel=1, at=2**40 if number else 0)
    with slow_disk.holding(files[0]):
        wait_until(lambda: game.call("status")["stats"]["underruns"])
        game.close()
        assert_all_works(live, files[1])
        live.stop()


@pytest.mark.parametrize("manual", [True, False])
def test_a_stalled_disk_does_not_hold_up_the_end(start_daemon, slow_disk, files, manual):
    daemon = start_daemon(manual_clock=manual, env=slow_disk.env)
    game = daemon.connect(name="stalled")
    with slow_disk.holding(files[0]):
        game.notify("sound.load", sound="a", path=files[0])
        game.call("status")
        assert daemon.finish().speakers == ["FL", "FR"]
    assert "does not answer" in daemon.log()


@pytest.mark.parametrize("manual", [True, False])
def test_a_game_that_dies_with_its_messages_held_up_is_gone(start_daemon, slow_disk, files, manual):
    daemon = start_daemon(output="none", manual_clock=manual, env=slow_disk.env)
    index = files[0].with_name("audio.fmt")
    index.write_bytes(bytes(4))
    with slow_disk.holding(files[0], index):
        with daemon.connect(name="stalled") as game:
            game.send_all([[2, "music.play", [{"path": files[0]}]],
                           [2, "bank.load", [{"bank": "b", "path": index}]], [2, "status", []]])
        operator = daemon.operator()
        wait_until(lambda: len(operator.call("status")["clients"]) == 1)


def test_scheduled_seeks_count_towards_their_own_clients_limit(daemon, client, files):
    client.call("music.play", path=files[0])
    for number in range(64):
        client.call("music.seek", position_ms=number, at=1000 + number)
    with refused("limit", "64 starts and seeks"):
        client.call("music.seek", position_ms=0, at=5000)
    daemon.connect(name="other").call("music.play", path=files[1], channel=1)
    client.advance(2000)
    client.call("music.seek", position_ms=0, at=5000)


def test_a_client_may_keep_only_its_share_of_the_file_descriptors(start_daemon, files):
    daemon = start_daemon(prefix=("prlimit", "--nofile=1024"))
    game, idle = daemon.connect(name="game"), len(os.listdir(f"/proc/{daemon.pid}/fd"))
    for _ in range(32):
        game.call("music.play", stems=[files[0]] * 8, at=RATE)
    with refused("limit", "256 files"):
        game.call("music.play", path=files[0], at=RATE)
    assert len(os.listdir(f"/proc/{daemon.pid}/fd")) <= idle + 256
    daemon.connect(name="other").call("music.play", stems=[files[1]] * 8)
    game.call("reset")
    game.call("music.play", path=files[0], at=RATE)


def test_the_daemon_takes_all_the_descriptors_that_it_may(start_daemon):
    daemon = start_daemon(prefix=("prlimit", "--nofile=1024:4096"))
    with open(f"/proc/{daemon.pid}/limits") as limits:
        assert ["4096", "4096"] in [line.split()[3:5] for line in limits if "open files" in line]
