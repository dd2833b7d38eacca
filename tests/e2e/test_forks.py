"""A client ends with its process, even if a forked child holds its connection open."""

import subprocess
import sys
import time

import pytest
from harness import PATIENCE, tone, wait_until, write_wav

# Runs the calls of `before` and forks. The parent waits to be killed, and the child runs
# each line of its input.
GAME = """
import msgpack, os, signal, socket, sys
daemon = socket.socket(socket.AF_UNIX)
daemon.connect(sys.argv[1])
messages = msgpack.Unpacker(daemon.makefile("rb", buffering=0))
def call(method, **params):
    daemon.sendall(msgpack.packb([0, 1, method, [params]]))
    assert next(message for message in messages if message[0] == 1)[2] is None
def play():
    call("voice.play", sound="tone", loop=True)
call("hello", name="game")
call("sound.load", sound="tone", path=sys.argv[2])
exec(sys.argv[3])
if os.fork():
    signal.pause()
print("forked", flush=True)
for line in sys.stdin:
    exec(line)
    print("done", flush=True)
"""
LONGER_THAN_THE_TAKEOVER = 0.5


class Forked:
    def __init__(self, parent, operator):
        self.parent, self.operator = parent, operator
        assert parent.stdout.readline() == "forked\n"

    def in_child(self, code):
        print(code, file=self.parent.stdin, flush=True)
        return self.parent.stdout.readline()

    def kill_parent(self):
        self.parent.kill()
        self.parent.wait(PATIENCE)

    def has_client(self):
        return "game" in [client["name"] for client in self.operator.call("status")["clients"]]

    def voices(self):
        self.operator.advance(9600)
        return len(self.operator.call("status")["voices"])


@pytest.fixture
def fork(daemon, tmp_path, cleanup):
    write_wav(tmp_path / "tone.wav", tone(1000, 4800, 0.25))

    def start(before):
        parent = cleanup.enter_context(subprocess.Popen(
            [sys.executable, "-c", GAME, daemon.socket, tmp_path / "tone.wav", before], text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        cleanup.callback(parent.kill)
        return Forked(parent, daemon.operator())
    return start


@pytest.mark.parametrize("before", [
    "play()", "call('music.play', path=sys.argv[2])",
    "call('voice.play', sound='tone', loop=True, at=48000)"], ids=["voice", "music", "scheduled"])
def test_a_dead_game_falls_silent_though_its_child_lives(daemon, fork, before):
    game = fork(before)
    game.voices()
    game.kill_parent()
    wait_until(lambda: not game.has_client())
    assert game.in_child("pass") == "done\n"
    game.operator.advance(96000)
    assert not daemon.finish()["FL"][24000:].any()


@pytest.mark.parametrize("child_plays_first", [True, False])
def test_a_program_may_daemonise_and_then_ends_with_the_child(fork, child_plays_first):
    game = fork("pass")
    if child_plays_first:
        assert game.in_child("play()") == "done\n"
    game.kill_parent()
    time.sleep(LONGER_THAN_THE_TAKEOVER)
    assert game.in_child("play()") == "done\n"
    assert game.voices() == 1 + child_plays_first
    game.in_child("os.fork() and os._exit(0)")
    wait_until(lambda: not game.has_client())
    assert game.voices() == 0


def test_a_child_that_writes_and_exits_leaves_the_game_playing(fork):
    game = fork("play()")
    assert game.in_child("play(); os.write(1, b'gone\\n'); os._exit(0)") == "gone\n"
    time.sleep(LONGER_THAN_THE_TAKEOVER)
    assert game.voices() == 2
