"""Long runs, in which memory and descriptors must stay flat. `./dev soak` runs them."""

import os
import random
import subprocess
import time

import numpy as np
import pytest
from builders import dls, scores
from harness import RATE, Client, level, process, rigs, run, tone, wait_until, write_wav
from harness.programs import BUILD

LIVE_SECONDS = float(os.environ.get("FFSND_SOAK_SECONDS", 600))
VISITS_A_DAY = 288
GROWTH_ALLOWED_MIB = 2
HEADSET_PPM = 200  # uncorrected, 0.72 s in an hour
HUM_HERTZ = 6000  # far from whatever a departing game still plays


class VisitingGames:
    """Games that come, use a little of everything, and go without tidying up."""

    def __init__(self, daemon, folder):
        self.daemon, self.operator = daemon, daemon.operator()
        self.random = random.Random(1)
        self.readings = []
        (folder / "bank").mkdir()
        for name, frames in ("short", 2000), ("long", RATE):
            write_wav(folder / f"bank/{name}.wav", tone(900, frames, 0.05), 22050, bits=16)
        run("oggenc", "--quiet", write_wav(folder / "track.wav", tone(600, 3 * RATE, 0.05)))
        (folder / "track.mid").write_bytes(scores.smf(scores.notes(0, scores.DIVISION)))
        (folder / "bank.dls").write_bytes(dls.sine_bank())
        self.bank = folder / "bank"
        self.tracks = [{"path": folder / "track.ogg"}, {"path": folder / "track.wav"},
                       {"path": folder / "track.mid", "instruments": folder / "bank.dls"}]

    def admit(self):
        choose, game = self.random.choice, Client(self.daemon.socket)
        game.call("bank.load", bank="bank", path=self.bank)
        game.call("reverb.set", preset=choose(["spu.room", "eax.room"]))
        game.call("music.play", choose(self.tracks), fade_ms=50)
        game.call("stream.open", sound="movie", format="u8", rate=8000, channels=1)
        game.call("stream.write", sound="movie", data=bytes([128]) * 4000)
        for sound in ["movie", *self.random.choices(["bank/short", "bank/long"], k=8)]:
            game.call("voice.play", sound=sound, reverb=0.2, pitch=self.random.uniform(0.5, 2),
                      position=[self.random.uniform(-5, 5) for _ in range(3)])
        game.call("voice.play", sound="bank/short", at=2**50)
        return game

    def take_reading(self, label, clients=1):
        wait_until(lambda: len(self.operator.call("status")["clients"]) == clients)
        self.operator.events.clear()
        time.sleep(0.5)  # workers close the last game's files and end its threads
        pid = self.daemon.pid
        self.readings.append((process.resident_mib(pid), process.descriptors(pid),
                              len(process.threads(pid))))
        print("{}: {:.1f} MiB, {} descriptors, {} threads".format(label, *self.readings[-1]))

    def assert_flat(self):
        """The first quarter warms up. Single readings may be high, while a client is freed."""
        _, early, _, late = (np.median(part, axis=0) for part in np.array_split(self.readings, 4))
        assert np.all(late - early <= [GROWTH_ALLOWED_MIB, 0, 0]), (early, late)


def test_a_week_of_clock(start_daemon, tmp_path):
    print()
    games = VisitingGames(start_daemon(output="none", layout="5.1"), tmp_path)
    operator = games.operator
    for half_day in range(1, 15):
        for _ in range(VISITS_A_DAY // 2):
            with games.admit() as game:
                game.advance(RATE)
                assert not game.take_events("error")
            wait_until(lambda: len(operator.call("status")["clients"]) == 1 or
                       not operator.advance(64))
            frame = operator.call("clock.get")["frame"]
            gap = 24 * 3600 * RATE // VISITS_A_DAY
            operator.advance(gap - frame % gap)
        games.take_reading(f"day {half_day / 2}")
    assert operator.call("clock.get")["frame"] == 7 * 24 * 3600 * RATE
    wait_until(lambda: operator.call("status")["stats"]["sound_bytes"] < 1 << 20)
    games.assert_flat()


def test_live_while_sinks_and_the_server_come_and_go(start_daemon, pipewire, tmp_path):
    print()
    daemon = start_daemon(pipewire=pipewire)
    games = VisitingGames(daemon, tmp_path)
    resident = daemon.connect(name="resident")
    resident.call("sound.load", sound="hum",
                  path=write_wav(tmp_path / "hum.wav", tone(HUM_HERTZ, RATE, 0.25)))
    resident.call("voice.play", sound="hum", voice=1, loop=True, pan=-1, priority=255)

    def disruptions(sink):
        """Gives what to do to the rig. Afterwards every sink is there, and `sink` the default."""
        return games.random.choice([
            [],
            [("default", sink), ("remove", sink), ("add", sink)],
            [(verb, each) for verb in ("remove", "add") for each in rigs.SINKS],
            [("kill",), ("start",)],
        ]) + [("default", sink)]

    began, last_frame, rounds = time.monotonic(), 0, 0
    while time.monotonic() - began < LIVE_SECONDS or len(games.readings) < 4:
        rounds += 1
        # Each channel costs descriptors, so every reading is taken on the same sink.
        reads = rounds % 10 == 0
        sink = "5.1" if reads else games.random.choice(list(rigs.SINKS))
        with games.admit():
            for words in disruptions(sink):
                pipewire.control(*words)
        wait_until(lambda: {"state": "running", "device": f"rig-{sink}"}.items() <=
                   resident.call("status")["output"].items(), f"the output to reach {sink}")
        with pipewire.record(sink) as recording:
            recording.wait_frames(RATE // 2)
        # The middle one of many short stretches, since the recorder can lose a period.
        stretches = np.array_split(recording.render["FL"], 25)
        heard = np.median([level(stretch, HUM_HERTZ) for stretch in stretches])
        assert heard == pytest.approx(0.25, rel=0.05), f"on {sink}"
        frame = resident.call("clock.get")["frame"]
        assert frame > last_frame
        last_frame = frame
        if reads:
            games.take_reading(f"{time.monotonic() - began:.0f} s, round {rounds}", clients=2)
    assert not resident.take_events("voice.ended")
    games.assert_flat()


def test_a_headset_on_a_clock_of_its_own_beside_the_speakers(start_daemon, pipewire, tmp_path,
                                                             cleanup):
    """Each device is the benchmark's sink, which reports every break in a tone of 440 Hz."""
    print()
    operator = start_daemon(pipewire=pipewire, quantum=1024).operator()
    reports = {"speakers": tmp_path / "speakers.txt", "headset": tmp_path / "headset.txt"}
    for name, ppm in ("speakers", 0), ("headset", HEADSET_PPM):
        sink = cleanup.enter_context(subprocess.Popen(
            [BUILD / "tests/bench/timing_sink", str(ppm)],
            env={**pipewire.env, "PIPEWIRE_PROPS": f"{{node.name={name}}}"},
            stdout=cleanup.enter_context(reports[name].open("w"))))
        cleanup.callback(sink.kill)
    wait_until(lambda: reports.keys()
               <= {device["name"] for device in operator.call("output.list")["devices"]})
    operator.call("output.set", device="speakers")
    operator.call("output.route", bus="speech", device="headset")
    wait_until(lambda: operator.call("status")["routes"][0]["state"] == "playing")
    operator.call("sound.load", sound="tone",
                  path=write_wav(tmp_path / "tone.wav", tone(440, RATE, 0.4)))
    for bus, name in ("speech", "headset"), ("sfx", "speakers"):
        assert "tone" not in reports[name].read_text()
        operator.call("voice.play", sound="tone", bus=bus, loop=True, pan=1)
        wait_until(lambda: "tone" in reports[name].read_text())
    time.sleep(1)

    def troubles():
        """How often the machine has held PipeWire up, and how often a tone has broken."""
        status = operator.call("status")
        lines = "".join(report.read_text() for report in reports.values())
        return np.array([status["stats"]["xruns"] + lines.count("stall"),
                         status["routes"][0]["dropouts"] + lines.count("gap")])

    pid = operator.call("status")["pid"]
    began, resident = time.monotonic(), process.resident_mib(pid)
    before, stalled, drifts = troubles(), [], []
    while time.monotonic() - began < LIVE_SECONDS:
        time.sleep(30)
        now, route = troubles(), operator.call("status")["routes"][0]
        (stalls, breaks), before = now - before, now
        print(f"{time.monotonic() - began:.0f} s: {route['drift_ppm']:.1f} ppm, {breaks} breaks,",
              f"{stalls} stalls of the machine")
        # A route breaks before its device is three periods ahead or behind.
        assert route["state"] == "playing" and (stalls or not breaks)
        stalled.append(breaks > 0)
        drifts.append(route["drift_ppm"])
    assert np.mean(stalled) <= 0.25, "the machine is too busy to tell"
    assert np.median(drifts) == pytest.approx(HEADSET_PPM, abs=5)
    assert process.resident_mib(pid) - resident <= GROWTH_ALLOWED_MIB
