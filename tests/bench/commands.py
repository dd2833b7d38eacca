"""The cost of a command, in the daemon and in the library."""

import numpy as np
from bench import PROGRAMS, milliseconds, require_sound, row
from harness import RATE, run, wait_until, write_wav
from harness.process import cpu_ns
from mixers import SOUND, moves, orbit, start_voices


@row
def commands(bench):
    """voice.set of a position, to 32 voices that are playing on the timer"""
    daemon = bench.daemon(layout="quad", manual_clock=False)
    client = daemon.connect()
    start_voices(client, 32)
    ticks, repeats = 500, 16
    flood = b"".join(moves(tick, 32) for tick in range(ticks)) * repeats

    def send():
        client.socket.sendall(flood)
        client.call("sync")

    rounds, count, start = 7, 32 * ticks * repeats, cpu_ns(daemon.pid)
    seconds = np.median([milliseconds(send) for _ in range(rounds)]) / 1000
    cost = (cpu_ns(daemon.pid) - start) / rounds / count
    require_sound(client, manual_clock=False)
    last = client.call("status")["voices"][-1]
    assert np.allclose(last["position"], orbit(ticks - 1, last["voice"] - 1), atol=1e-3)
    bench.report("through the socket", count / seconds / 1e6, "million/s", ">= 1")
    bench.report("the daemon's CPU time for each", cost, "ns")


@row
def backlog(bench):
    """4,000 waiting plays, and 4,000 voice.set of all that fall due on one frame"""
    for what, ramps in ("alike", [0]), ("with ramps that differ", [0, 1]):
        with bench.part():
            client = bench.daemon(manual_clock=False).connect()
            start_voices(client, 32)
            sound = client.call("sound.list")["sounds"][0]
            due = client.call("clock.get")["frame"] + RATE // 2
            client.send_all([2, "voice.play", [{"sound": sound, "at": 2**40}]] for _ in range(4000))
            client.send_all([2, "voice.set", [{"all": True, "gain": 0.01, "at": due,
                                               "ramp_ms": ramps[number % len(ramps)]}]]
                            for number in range(4000))
            wait_until(lambda: client.call("clock.get")["frame"] > due + RATE // 2)
            assert not client.take_events("error"), "ffsndd refused a command"
            bench.report(f"the worst period's load, sets {what}",
                         100 * client.call("status")["stats"]["peak_load"], "%", "< 100")


@row
def library(bench):
    """A buffered ffsnd_voice_set()"""
    daemon = bench.daemon(manual_clock=False)
    sound = write_wav(bench.folder / "sound.wav", SOUND)
    move, call, allocations = run(PROGRAMS / "library_calls", sound, env=daemon.env).stdout.split()
    bench.report("a move, through shared memory", float(move), "ns", "< 200")
    bench.report("a set with a ramp, which is a message", float(call), "ns", "< 200")
    bench.report("allocations", int(allocations), "", "<= 0")
