"""record.start and record.stop."""

import resource

import numpy as np
import pytest
from harness import RATE, onset, read_wav, refused, run, tone, wait_until
from probes import STEADY, load, load_steady, matches, play


def decode(path):
    """By the reference decoder, which also checks the file's own checksum."""
    raw = path.with_suffix(".raw")
    run("flac", "--silent", "--decode", "--force-raw-format", "--endian=little", "--sign=signed",
        "--output-name", raw, path)
    samples = np.pad(np.fromfile(raw, np.uint8).reshape(-1, 3), ((0, 0), (1, 0)))
    return samples.view("<i4")[:, 0] / 2**31


@pytest.mark.parametrize("name", ["take.wav", "take.FLAC"])
def test_the_file_holds_what_the_speakers_got(start_daemon, tmp_path, name):
    daemon = start_daemon(layout="quad")
    operator, path = daemon.operator(), tmp_path / name
    load(operator, "tone", tone(440, 5000, 0.9))
    operator.call("output.set", trim_db={"RL": -6}, delay_ms={"RL": 1})
    play(operator, "tone", speakers={"FR": 1})
    operator.advance(640)
    daemon.ctl("record", "start", name, cwd=tmp_path)
    play(operator, "tone", speakers={"RL": 1}, gain=4, at=RATE)
    operator.advance(3 * RATE + 7)
    assert operator.call("status")["recording"]["path"] == str(path)
    assert operator.call("record.stop") == {"path": str(path), "frames": 3 * RATE + 7,
                                            "lost_frames": 0}
    assert operator.call("status")["recording"] is None
    speakers = daemon.finish()[640:]
    assert speakers.sounding() == {"FR", "RL"}
    if name.endswith("wav"):
        assert read_wav(path).speakers == speakers.speakers
        assert matches(read_wav(path).samples, speakers.samples, 0)
    else:
        assert matches(decode(path).reshape(-1, 4), speakers.samples, 2**-23)


def test_a_live_recording_is_whole_and_ends_with_the_daemon(start_daemon, tmp_path):
    daemon = start_daemon(output="none", manual_clock=False)
    operator, samples = daemon.operator(), np.linspace(0.1, 0.9, RATE // 4)
    load(operator, "slope", samples)
    operator.call("record.start", path=tmp_path / "take.wav")
    play(operator, "slope", pan=-1)
    wait_until(lambda: operator.call("status")["recording"]["frames"] > RATE // 2)
    operator.call("sync", drain=True)
    assert f"to {tmp_path}/take.wav" in daemon.ctl("status").stdout
    daemon.stop()
    heard = read_wav(tmp_path / "take.wav")["FL"]
    assert matches(heard[onset(heard):][:len(samples)], samples, 1e-4)


def test_a_wav_outlives_a_daemon_that_is_killed(daemon, tmp_path):
    operator = daemon.operator()
    load_steady(operator)
    operator.call("record.start", path=tmp_path / "take.wav")
    play(operator, pan=-1)
    operator.advance(RATE)
    daemon.kill()
    with (tmp_path / "take.wav").open("rb") as file:
        size = int.from_bytes(file.read(200).partition(b"data")[2][:4], "little")
    assert 0.9 * RATE < size / 8 <= RATE
    assert matches(read_wav(tmp_path / "take.wav")["FL"], np.full(size // 8, STEADY), 1e-4)


def test_a_later_device_is_folded_onto_the_speakers_of_the_file(start_daemon, pipewire, tmp_path):
    operator = start_daemon(pipewire=pipewire).operator()
    operator.call("record.start", path=tmp_path / "take.wav")
    operator.call("output.set", device="rig-quad")
    operator.wait_event("output.changed", state="running", device="rig-quad")
    load_steady(operator)
    play(operator, speakers={"RR": 1})
    began = operator.call("status")["recording"]["frames"]
    wait_until(lambda: operator.call("status")["recording"]["frames"] > began + RATE // 4)
    operator.call("record.stop")
    assert matches(read_wav(tmp_path / "take.wav").samples[-1], [0, STEADY / np.sqrt(2)], 1e-4)


@pytest.mark.parametrize("name", ["take.wav", "take.flac"])
def test_a_full_disk_is_reported_and_the_sound_goes_on(start_daemon, tmp_path, name):
    daemon = start_daemon(output="none", manual_clock=False)
    operator, path = daemon.operator(), tmp_path / name
    (tmp_path / f"full-{name}").symlink_to("/dev/full")
    with refused("io", f"full-{name}", "No space left"):
        operator.call("record.start", path=tmp_path / f"full-{name}")

    load(operator, "noise", np.random.default_rng(1).uniform(-0.5, 0.5, RATE), loop=(0, RATE))
    voice = play(operator, "noise")
    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (20000, resource.RLIM_INFINITY))
    operator.call("record.start", path=path)
    assert "too large" in wait_until(lambda: operator.call("status")["recording"]["error"])
    wait_until(lambda: "the rest of the recording is lost" in daemon.log())
    with refused("io", path, "cut short", "too large"):
        operator.call("record.stop")
    assert operator.call("voice.status", voice=voice)["state"] == "playing"
    assert operator.call("status")["recording"] is None


def test_a_bad_call_changes_nothing(daemon, tmp_path):
    operator = daemon.operator()
    with refused("not_found", "nothing is being recorded"):
        operator.call("record.stop")
    with refused("bad_argument", ".wav or .flac"):
        operator.call("record.start", path=tmp_path / "take.mp3")
    with refused("not_found", "absent/take.wav"):
        operator.call("record.start", path=tmp_path / "absent/take.wav")
    operator.call("record.start", path=tmp_path / "take.wav")
    with refused("busy", "take.wav"):
        operator.call("record.start", path=tmp_path / "other.wav")
    with refused("not_found", "take.wav"):
        operator.call("record.stop", path=tmp_path / "other.wav")
    operator.advance(100)
    assert operator.call("record.stop", path=tmp_path / "take.wav")["frames"] == 100
    assert [path.name for path in tmp_path.iterdir()] == ["take.wav"]
