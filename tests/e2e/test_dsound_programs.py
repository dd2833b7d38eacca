"""Whole Windows programs on the drop-in dsound.dll, in real time."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from acoustics import band
from harness import RATE, db, level, rms, sinad, wait_until
from harness.wine import (CONFORMANCE_TESTS, build_program, conformance_program,
                          conformance_result, launched)
from pytest import approx

pytestmark = pytest.mark.slow

QUAD = {"FL": -45, "FR": 45, "RL": -135, "RR": 135}
# How many checks Wine 8.0's tests make of Wine's own DLL, with one device.
CHECKS = {"dsound": 3382, "dsound8": 5525, "ds3d": 869, "ds3d8": 763, "propset": 69}


def test_wines_own_tests_pass_in_64_bits(wine, start_daemon):
    program, daemon = conformance_program(64), start_daemon(output="none", manual_clock=False)
    with ThreadPoolExecutor(len(CONFORMANCE_TESTS)) as pool:
        outputs = pool.map(lambda name: wine.run(*launched(daemon, program, name)),
                           CONFORMANCE_TESTS)
    for name, output in zip(CONFORMANCE_TESTS, outputs):
        checks, failures = conformance_result(output)
        assert "Testing ffsnd" in output and not failures, output
        assert checks >= 0.95 * CHECKS[name]


def check_circle(render, turned):
    for source in range(32):
        heard = {speaker: level(render[speaker], 1000 + 100 * source) for speaker in QUAD}
        away = {speaker: abs((turned + 11.25 * source - angle + 180) % 360 - 180)
                for speaker, angle in QUAD.items()}
        power = np.hypot.reduce(list(heard.values()))
        assert power == approx(0.01 / 4, rel=0.03), source
        assert away[max(heard, key=heard.get)] <= 45, source
        leakage = max(heard[speaker] for speaker in QUAD if away[speaker] >= 90)
        assert db(leakage / power) < -60, source


def test_a_pod_has_each_sound_in_its_speakers_and_a_hangar_around_it(wine, start_daemon, tmp_path):
    daemon = start_daemon(layout="quad", manual_clock=False)
    operator = daemon.operator()

    def listen(seconds):
        def now():
            return operator.call("clock.get")["frame"]
        start = now() + RATE // 4
        wait_until(lambda: now() > start + seconds * RATE)
        return slice(start, start + int(seconds * RATE))
    with wine.talk_to(*launched(daemon, build_program("pod", tmp_path))) as pod:
        assert pod.hear() == "3 128"  # DSSPEAKER_QUAD, and hardware 3D
        pod.ask("turn", 135)
        first = listen(0.25)
        status = operator.call("status")
        pod.ask("turn", 66)
        second = listen(0.25)
        pod.ask("room", 0)
        listen(0.5)
        pod.ask("stop")
        tail = listen(1.5)
        assert "ffsnd" not in pod.errors()
    assert sum("position" in voice for voice in status["voices"]) == 32
    assert [each["private"] for each in status["clients"] if each["name"] == "pod"] == [True]
    assert "eax.hangar" in [reverb["preset"] for reverb in status["reverb"]]
    render = daemon.finish()
    check_circle(render[first], 135)
    check_circle(render[second], 201)

    # The track has gone round its ring, so this is what was written at its notifications.
    streamed = render[first.start:tail.start - RATE]
    for speaker, hertz in ("FL", 300), ("FR", 440):
        heard = {each: level(streamed[each], hertz) for each in QUAD}
        assert heard.pop(speaker) == approx(0.01, rel=0.01)
        assert db(max(heard.values()) / 0.01) < -60
    assert sinad(band(streamed["FR"], 400, 480)[RATE // 4:-RATE // 4], 440) > 40

    # The hangar loses 60 dB in 10 s in the bass, and in 2.3 s at 5 kHz.
    for speaker in QUAD:
        ringing = band(render[tail][speaker], 950, 1450)
        loss = db(rms(ringing[:RATE // 2]) / rms(ringing[RATE:]))
        assert 2 < loss < 14 and db(rms(ringing)) > -80, speaker
