"""A file named in the wrong case is found, without its folder being read for each load."""

import contextlib
import ctypes
import os
import struct

import pytest

from decoding import noise
from harness import refused, wav_bytes

IN_CLOSE_NOWRITE, IN_OPEN = 0x10, 0x20


@pytest.fixture
def count_listings(cleanup):
    """count_listings(folder) gives a function that says how often the folder has been opened."""
    libc = ctypes.CDLL(None)

    def watch(folder):
        queue, openings = libc.inotify_init1(os.O_NONBLOCK), []
        cleanup.callback(os.close, queue)
        # With the closes in between, the kernel does not merge one opening with the next.
        assert libc.inotify_add_watch(queue, bytes(folder), IN_OPEN | IN_CLOSE_NOWRITE) >= 0

        def count():
            with contextlib.suppress(BlockingIOError):
                events = os.read(queue, 1 << 20)
                while events:
                    mask, name_size = struct.unpack_from("4xI4xI", events)
                    openings.append(name_size == 0 and bool(mask & IN_OPEN))
                    events = events[16 + name_size:]
            return sum(openings)
        return count
    return watch


def write(path, frames):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(wav_bytes(noise(frames)))


def frames_of(client, path):
    return client.call("sound.load", sound="s", path=path)["frames"]


def test_each_folder_is_read_once(client, tmp_path, count_listings):
    for number in range(1, 41):
        write(tmp_path / f"Game/Sounds/Hit{number}.wav", number)
    counts = [count_listings(tmp_path / name) for name in ("", "Game", "Game/Sounds")]
    for number in range(1, 41):
        assert frames_of(client, tmp_path / f"Game/SOUNDS/HIT{number}.WAV") == number
        client.call("music.info", path=tmp_path / f"Game/sounds/hit{number}.wav")
    assert [count() for count in counts] == [0, 1, 1]


def test_a_folder_that_changes_is_seen_at_once(client, tmp_path):
    write(tmp_path / "Sounds/Other.wav", 1)
    for round_ in range(1, 30):
        wanted = tmp_path / f"sounds/hit{round_}.wav"
        with refused("not_found"):
            frames_of(client, wanted)
        write(tmp_path / f"Sounds/Hit{round_}.wav", round_)
        assert frames_of(client, wanted) == round_
        (tmp_path / f"Sounds/Hit{round_}.wav").rename(tmp_path / f"Sounds/HIT{round_}.wav")
        assert frames_of(client, wanted) == round_
        (tmp_path / f"Sounds/HIT{round_}.wav").unlink()
        with refused("not_found"):
            frames_of(client, wanted)


def test_a_tree_may_be_split_over_folders_that_differ_in_case(client, tmp_path):
    for frames, name in enumerate(["data/A.wav", "Data/B.wav", "DATA/C.wav"], 1):
        write(tmp_path / name, frames)
    assert [frames_of(client, tmp_path / f"data/{name}.wav") for name in "abc"] == [1, 2, 3]


def test_only_so_many_folders_are_remembered(daemon, tmp_path, count_listings):
    clients = [daemon.connect(name=f"game{number}") for number in range(3)]
    for number in range(300):
        write(tmp_path / f"{number}/Hit.wav", 1)
    first, last = count_listings(tmp_path / "0"), count_listings(tmp_path / "299")
    for number in range(300):
        clients[number % 3].call("music.info", path=tmp_path / f"{number}/hit.wav")
    for number in 299, 0:
        assert frames_of(clients[0], tmp_path / f"{number}/hit.wav") == 1
    assert (first(), last()) == (2, 1)
