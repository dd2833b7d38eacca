"""Whether time and memory grow faster than the job.

Each job runs at both sizes in turn, five times, each on a new daemon. Its cost is the daemon's CPU
time and the growth of its memory, where under 1 MiB counts as 1. For a script and a trace it is the
whole of ffsndctl and its daemon, start-up included.
"""

import numpy as np
from bench import noise, row
from builders.dls import sine_bank
from builders.scores import notes, smf
from harness import FFSNDCTL, RATE, run, wav_bytes, write_wav
from harness.process import cpu_ns, resident_mib
from harness.rpc import NOTIFICATION

BLIP = wav_bytes(noise(100))
ROUNDS = 5
SLACK_MIB = 1  # what the heap already holds can hide growth below this


def send(client, calls):
    client.send_all([NOTIFICATION, method, [params]] for method, params in calls)
    client.call("clock.get")


def sound_length(folder, client, seconds, channels):
    path = write_wav(folder / "sound.wav", noise(seconds * 44100, channels), 44100, bits=16)
    yield
    client.call("sound.load", sound="long", path=path)
    client.call("voice.play", sound="long")
    client.call("sync")
    client.advance(seconds * RATE + 64)
    assert client.wait_event("voice.ended")["reason"] == "finished"


def names(folder, client, count):
    yield
    send(client, (("sound.load", {"sound": f"s{index}", "data": BLIP}) for index in range(count)))
    client.call("sync")
    send(client, (("sound.unload", {"sound": f"s{index}"}) for index in range(count)))


def scheduled(folder, client, count):
    client.call("sound.load", sound="blip", data=BLIP)
    turns = np.random.default_rng(1).permutation(count // 5).tolist()
    yield
    for lap in range(10):
        frames = [lap * count * 32 + 64 + turn * 128 for turn in turns]
        send(client, (call for voice, at in enumerate(frames, 1) for call in [
            ("voice.play", {"sound": "blip", "voice": voice, "at": at}),
            ("voice.set", {"voice": voice, "gain": 0.5, "at": at + 10}),
            ("voice.set", {"slots": [0], "pan": 0.5, "at": at + 20}),
            ("music.set", {"gain": 0.5, "at": at + 20}),
            ("voice.stop", {"voice": voice, "at": at + 30})]))
        client.advance(count * 32)
    client.advance(640)
    assert len(client.take_events("voice.ended")) == 10 * len(turns)


def bank_sounds(folder, client, count):
    (folder / "bank").mkdir(exist_ok=True)
    for index in range(count):
        if not (path := folder / f"bank/{index}.wav").exists():
            path.write_bytes(BLIP)
    yield
    assert client.call("bank.load", bank="fx", path=folder / "bank")["sounds"] == count
    for first in range(0, count, 20):
        send(client, (("voice.play", {"sound": f"fx/{first + index}"}) for index in range(20)))
        client.advance(128)
    assert [end["reason"] for end in client.take_events("voice.ended")] == ["finished"] * count
    client.call("bank.unload", bank="fx")


def score_notes(folder, client, count):
    score, sines = folder / "score.mid", folder / "sines.dls"
    score.write_bytes(smf([event for index in range(count)
                           for event in notes(index, 1, 40 + index % 40)]))
    sines.write_bytes(sine_bank())
    yield
    client.call("music.play", path=score, instruments=sines, loop=False)
    client.advance(count * RATE // 960 + 5 * RATE)
    assert client.wait_event("music.ended")["reason"] == "finished"


def cost_in_daemon(job, **options):
    """A job prepares until it yields, and the rest is measured."""
    def cost(bench, folder, size):
        with bench.part():
            daemon = bench.daemon()
            client = daemon.connect()
            steps = job(folder, client, size, **options)
            next(steps)
            time, memory = cpu_ns(daemon.pid), resident_mib(daemon.pid)
            next(steps, None)
            assert not client.take_events("error"), "ffsndd refused a command"
            growth = resident_mib(daemon.pid, "VmHWM") - memory
            return cpu_ns(daemon.pid) - time, max(growth, SLACK_MIB)
    return cost


def cost_of_ctl(folder, *arguments):
    """With the daemon that it starts. GNU time is a small parent, so the peak is not ours."""
    run("time", "--format=%U %S %M", "--output", folder / "cost", FFSNDCTL, *arguments,
        "--output", folder / "out.wav", timeout=600)
    user, system, peak_kib = map(float, (folder / "cost").read_text().split())
    return user + system, peak_kib / 1024


def script_lines(bench, folder, count):
    (folder / "blip.wav").write_bytes(BLIP)
    lines = "voice play blip\nvoice set --slots 0 --pan 0.5\nbus set sfx --gain 0.5\nwait 1ms\n"
    (folder / "script").write_text("sound load blip blip.wav\n" + lines * (count // 4))
    return cost_of_ctl(folder, "render", folder / "script")


def trace_commands(bench, folder, count):
    trace = folder / "trace"
    if not trace.exists():
        with bench.part():
            daemon = bench.daemon()
            client, operator = daemon.connect(), daemon.operator()
            client.call("sound.load", sound="blip", data=BLIP)
            operator.call("trace.start", path=trace)
            for _ in range(count // 20):
                send(client, [("voice.play", {"sound": "blip"}),
                              ("listener.set", {"position": [1, 0, 0]})] * 10)
                client.advance(128)
            assert operator.call("trace.stop")["commands"] >= count
    return cost_of_ctl(folder, "trace", "replay", trace)


JOBS = [
    ("a 7.1 sound", "s", 1, cost_in_daemon(sound_length, channels=8)),
    ("a long stereo sound", "s", 25, cost_in_daemon(sound_length, channels=2)),
    ("names held", "", 300, cost_in_daemon(names)),
    ("scheduled commands", "", 800, cost_in_daemon(scheduled)),
    ("a bank's sounds", "", 300, cost_in_daemon(bank_sounds)),
    ("a score's notes", "", 2000, cost_in_daemon(score_notes)),
    ("a script's lines", "", 2000, script_lines),
    ("a trace's commands", "", 4000, trace_commands),
]


@row
def scaling(bench):
    """The cost of a job ten times the size, over that of the first; 10 is in proportion"""
    for number, (what, unit, size, cost) in enumerate(JOBS):
        folders = {size * scale: bench.folder / f"{number}-{scale}" for scale in (1, 10)}
        for folder in folders.values():
            folder.mkdir()
        rounds = [[cost(bench, folder, size) for size, folder in folders.items()]
                  for _ in range(ROUNDS)]
        ratios = np.median([np.divide(tenfold, usual) for usual, tenfold in rounds], axis=0)
        for measure, ratio in zip(("CPU time", "peak memory"), ratios):
            bench.report(f"{what}, from {size} {unit}".rstrip() + f": {measure}", ratio, "x",
                         "<= 13")
