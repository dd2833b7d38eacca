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


def kinks(samples, hertz):
    """Each sample of a steady tone follows from the two before it. Counts those that do not."""
    factor = 2 * np.cos(2 * np.pi * hertz / RATE)
    return np.count_nonzero(np.abs(samples[2:] - factor * samples[1:-1] + samples[:-2]) > 1e-3)


def test_a_headset_on_a_clock_of_its_own_beside_the_speakers(start_daemon, pipewire, tmp_path,
                                                             cleanup):
    """The headset is the benchmark's sink, which reports each break in a tone of 440 Hz."""
    print()
    report = tmp_path / "headset.txt"
    headset = cleanup.enter_context(subprocess.Popen(
        [BUILD / "tests/bench/timing_sink", str(HEADSET_PPM)], env=pipewire.env,
        stdout=cleanup.enter_context(report.open("w"))))
    cleanup.callback(headset.kill)
    daemon = start_daemon(pipewire=pipewire, quantum=1024)
    operator = daemon.operator()
    operator.call("output.set", device="rig-quad")
    wait_until(lambda: "timing_sink" in daemon.ctl("output", "list").stdout)
    operator.call("output.route", bus="speech", device="timing_sink")
    wait_until(lambda: operator.call("status")["routes"][0]["state"] == "playing")
    for bus, speaker, hertz in ("sfx", "RL", 300), ("speech", "FR", 440):
        operator.call("sound.load", sound=bus,
                      path=write_wav(tmp_path / f"{bus}.wav", tone(hertz, RATE, 0.5)))
        operator.call("voice.play", sound=bus, bus=bus, loop=True, speakers={speaker: 1})
    wait_until(lambda: "tone" in report.read_text())
    time.sleep(1)

    began, onset_report = time.monotonic(), report.read_text()
    resident = process.resident_mib(daemon.pid)
    while time.monotonic() - began < LIVE_SECONDS:
        with pipewire.record("quad") as speakers:
            time.sleep(60)
        status = operator.call("status")
        route = status["routes"][0]
        print(f"{time.monotonic() - began:.0f} s: {route['drift_ppm']:.1f} ppm,",
              f"{route['dropouts']} dropouts, {status['stats']['xruns']} xruns")
        heard = speakers.render[RATE // 2:]  # the recorder's own start is not in time
        assert heard.sounding() == {"RL"} and kinks(heard["RL"], 300) == 0
        assert report.read_text() == onset_report
        # A route drops out before its device is three periods ahead or behind.
        assert (route["state"], route["dropouts"]) == ("playing", 0)
        assert route["drift_ppm"] == pytest.approx(HEADSET_PPM, abs=10)
    assert process.resident_mib(daemon.pid) - resident <= GROWTH_ALLOWED_MIB
