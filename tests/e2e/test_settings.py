import os
import re
import resource
import signal
from pathlib import Path

import numpy as np
import pytest
from harness import FFSNDD, ROOT, db, level, refused, run, wait_until, wav_bytes
from mixer_session import MixerSession

# Machines in the field hold files like this one. Never change it; add another beside it.
SAVED_SAMPLE = Path(__file__).parent / "snapshots/saved-format-1.conf"
SAVED_VALUES = {
    "output.device": 'a "pod" ; #2 \\ é', "output.layout": "quad", "output.upmix": "true",
    "output.crossover_hz": "80.5", "output.disabled": "FC, SL", "trim_db.RL": "-3.5",
    "delay_ms.FR": "1.25", "volume.master": "0.8", "volume.music": "0.33333334", "mute.ui": "true",
}

CLEAN = """\
[output]
layout = quad
upmix = true
disabled = RL, RR
[trim_db]
FL = -1.5
[daemon]
memory_mib = 64
"""
CLEAN_VALUES = {"output.layout": "quad", "output.upmix": "true", "output.disabled": "RL, RR",
                "trim_db.FL": "-1.5", "daemon.memory_mib": "64"}


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "config/ffsnd/ffsnd.conf"
    path.parent.mkdir(parents=True)
    return path


@pytest.fixture
def saved(tmp_path):
    return tmp_path / "state/ffsnd/saved.conf"


@pytest.fixture
def start(start_daemon, tmp_path):
    """With output="pipewire" it finds no server, and waits; it saves all the same."""
    env = {"XDG_CONFIG_HOME": tmp_path / "config", "XDG_STATE_HOME": tmp_path / "state",
           "HOME": tmp_path}
    return lambda **options: start_daemon(env=env, **options)


def values(daemon, source):
    with daemon.operator() as operator:
        settings = operator.call("status")["settings"]
    return {key: item["value"] for key, item in settings.items() if item["source"] == source}


def reload(daemon):
    """Gives what it logged."""
    known = len(daemon.log())
    daemon.process.send_signal(signal.SIGHUP)
    wait_until(lambda: re.search("reloaded the settings|old settings stay", daemon.log()[known:]))
    return daemon.log()[known:]


def restart(daemon):
    daemon.kill()
    daemon.start()


def start_failing(*flags, status=1):
    return run(FFSNDD, "--output", "none", *flags, status=status).stderr


@pytest.mark.parametrize("text", [
    CLEAN,
    CLEAN.replace("\n", "\r\n"),
    CLEAN.replace("\n", "\r"),
    "\ufeff" + CLEAN,
    "\ufeff; Café\r\n" + CLEAN.rstrip(),
    CLEAN.upper(),
    CLEAN.lower().replace("_", "-"),
    CLEAN.replace("\n", " \t\n\n\t  "),
    CLEAN.replace(" = ", "="),
    CLEAN.replace(" = ", ": "),
    CLEAN.replace("[", "[ ").replace("]", " ]"),
    CLEAN.replace("\n", "  # why; and how\n"),
    CLEAN.replace("\n", "\t; it's \"so\"\n"),
    re.sub("= (.*)", r'= "\1" # quoted', CLEAN),
    re.sub("= (.*)", r"= '\1'", CLEAN),
    CLEAN.replace("true", "Yes").replace("RL, RR", "rr rl").replace("-1.5", "-1.50"),
    "# " + "long " * 200 + "\n[output]\nlayout = mono\n" + CLEAN,
    "".join(f"{key} = {value}\n" for key, value in CLEAN_VALUES.items()),
    "layout = quad\nupmix = on\ndisabled = RL,RR\ntrim_db.FL = -1.5\nmemory_mib = 64\n",
], ids=lambda text: ascii(text[:24]))
def test_a_file_is_read_as_people_save_it(start, config, text):
    config.write_bytes(text.encode())
    assert values(start(), "config") == CLEAN_VALUES


@pytest.mark.parametrize("text, line, words", [
    ("[output]\nlayuot = quad", 2, "the nearest is layout, under [output]"),
    ("[output]\r\n\r\nvoices = 64", 3, "the nearest is voices, under [daemon]"),
    ("[volumes]\nmaster = 1", 2, "the nearest is master, under [volume]"),
    ("delay.RL = 1", 1, "the nearest is RL, under [delay_ms]"),
    ("master = 0.5", 1, "[volume] or [mute]"),
    ("layout = surround", 1, 'output.layout: expected auto, mono, stereo, headphones, quad'),
    ("layout =\u00a0quad", 1, "no-break space"),
    ("layout\u00a0= quad", 1, "no-break space"),
    ("layout =", 1, "output.layout: expected"),
    ("[volume]\nmusic = 0,5", 2, 'volume.music: expected a number from 0 to 16, got "0,5"'),
    ("[volume]\nmusic = nan", 2, "expected a number"),
    ("[trim_db]\nFL = -3 dB", 2, "expected a number from -60 to 24"),
    ("voices = 1025", 1, "expected an integer from 1 to 1024"),
    ("rate = 44.1", 1, "expected an integer from 8000"),
    ("upmix = maybe", 1, "expected true or false"),
    ("disabled = RL, rear", 1, "a list of FL"),
    ('device = "open', 1, "quote"),
    ("device = a\x1b[2Jb", 1, "control character"),
    ("upmix = on\nlayout quad\nvoices = 0", 2, "expected KEY = VALUE"),
    ("[output\nlayout = quad", 1, "[SECTION]"),
    ("\nhrtf = " + "x" * 5000, 2, "a shorter path"),
    ("\nhrtf = " + "x" * 50000, 2, "too long"),
], ids=lambda value: ascii(str(value)[:24]))
def test_a_bad_line_is_named_with_what_was_expected(config, text, line, words):
    config.write_bytes(text.encode())
    message = start_failing("--config", config)
    assert f"{config}:{line}: " in message and words in message and "\x1b" not in message


def test_what_is_no_settings_file_is_refused_with_the_cause(config):
    assert str(config) in start_failing("--config", config)
    config.write_text(CLEAN, encoding="utf-16")
    assert "save it as UTF-8" in start_failing("--config", config)
    config.unlink()
    os.mkfifo(config)
    assert "regular file" in start_failing("--config", config)


def test_a_bad_flag_is_a_usage_error():
    assert "--voices: expected an integer" in start_failing("--voices", "0", status=2)


def test_dev_null_stands_for_no_file(start, config):
    config.write_text(CLEAN)
    assert values(start(config="/dev/null"), "config") == {}


def test_the_manual_has_every_key_and_its_example_works(start, config):
    manual = (ROOT / "man/ffsnd.conf.5.scd").read_text()
    config.write_text(manual.split("```")[1])
    daemon = start()
    assert values(daemon, "config")["delay_ms.RR"] == "2.5"
    for name in daemon.operator().call("status")["settings"]:
        section, key = name.split(".")
        assert f"[{section}]" in manual and f"*{key}*" in manual


def test_paths_start_from_the_files_folder_or_from_home(start, config, tmp_path):
    config.write_text('hrtf = ears/me.sofa\ninstruments = "~/Disc #1/gm.sf2"\nlog_file = ; none\n')
    assert values(start(), "config") == {
        "output.hrtf": f"{config.parent}/ears/me.sofa", "daemon.log_file": "",
        "daemon.instruments": f"{tmp_path}/Disc #1/gm.sf2"}


def test_the_file_is_heard_from_the_first_frame(start, config):
    config.write_text("[volume]\nmaster = 0.5\nsfx = 0.5\n[mute]\nui = yes\n[trim_db]\nFR = -20\n")
    mixer = MixerSession(start())
    mixer.play(np.full((1000, 2), 0.8))
    mixer.play(np.full(1000, 0.8), bus="ui")
    mixer.run(1000)
    assert mixer.finish().samples == pytest.approx(np.full((1000, 2), [0.2, 0.02]))


def test_each_source_overrides_the_one_before(start, config):
    config.write_text("layout = mono\nupmix = on\ncrossover_hz = 60\n")
    daemon = start(output="pipewire")
    daemon.operator().call("output.set", layout="quad", crossover_hz=90)
    daemon.stop()

    daemon = start(output="pipewire", layout="5.1")
    operator = daemon.operator()
    assert values(daemon, "default")["output.rate"] == "48000"
    assert values(daemon, "config") == {"output.upmix": "true"}
    assert values(daemon, "saved") == {"output.crossover_hz": "90"}
    assert values(daemon, "flag") == {"output.layout": "5.1"}
    operator.call("output.set", layout="7.1")
    assert operator.call("status")["output"]["layout"] == "7.1"
    operator.call("settings.reset")
    output = operator.call("status")["output"]
    assert (output["layout"], output["crossover_hz"]) == ("5.1", 60)
    restart(daemon)
    assert values(daemon, "saved") == {}


def test_a_reload_changes_what_is_playing(start, config):
    config.write_text("[volume]\nmaster = 0.5\n")
    mixer = MixerSession(start())
    mixer.play_tone(1000, speakers={"FL": 1})
    spans = [mixer.listen()]
    config.write_text("[trim_db]\nFL = -20\n[daemon]\nvoices = 8\nmemory_mib = 1\n")
    assert "daemon.voices stays 32 until the daemon restarts" in reload(mixer.daemon)
    assert mixer.game.wait_event("output.changed")["trim_db"] == {"FL": -20}
    with refused("limit", "memory_mib"):
        mixer.game.call("sound.load", sound="long", data=wav_bytes(np.zeros(400000)))
    spans.append(mixer.listen())

    config.write_text("[trim_db]\nFL = 0\nFX = 0\n")
    assert f"{config}:3: " in reload(mixer.daemon)
    spans.append(mixer.listen())
    config.unlink()
    reload(mixer.daemon)
    spans.append(mixer.listen())
    left = mixer.finish()["FL"]
    assert [db(level(left[span], 1000) / 0.5) for span in spans] == pytest.approx(
        [-6.02, -20, -20, 0], abs=0.01)


def test_the_log_file_has_the_report_survives_a_crash_and_can_be_rotated(start, config, tmp_path):
    config.write_text("log_file = ~/ffsnd.log\n")
    log = tmp_path / "ffsnd.log"
    daemon = start(layout="quad", rate=44100, quantum=128, voices=40)
    wait_until(lambda: "self-test" in log.read_text())
    old = log.rename(tmp_path / "old.log").read_text()
    assert re.search(r"render.wav \(quad\), rate 44100 Hz, quantum 128, 40 voices, "
                     r"(scalar|avx2|avx512|neon), normal priority", old)
    assert "layout quad, 3D path speakers: --layout asks for quad" in old
    assert float(re.search(r"self-test: 40 voices .* headroom ([\d.]+)x", old)[1]) > 0

    reload(daemon)
    operator = daemon.operator()
    operator.call("volume.set", gain=0.5)
    operator.call("output.set", layout="stereo")
    daemon.kill()
    assert re.findall(r"layout (\w+),", log.read_text()) == ["stereo"]


def test_falling_idle_and_waking_are_announced_but_not_logged(start):
    mixer = MixerSession(start(output="none", manual_clock=False))
    wait_until(lambda: mixer.output()["state"] == "idle")
    mixer.play_tone(1000)
    mixer.game.wait_event("output.changed", state="running")
    assert mixer.daemon.log().count("3D path") == 1


def test_only_the_operator_may_change_what_is_saved(client):
    for method in ("volume.set", "output.set", "settings.reset"):
        with refused("denied", method):
            client.call(method)


def test_what_the_operator_sets_is_saved_in_the_stored_format(start, saved):
    daemon = start(output="pipewire")
    operator = daemon.operator()
    operator.notify("output.set", device=SAVED_VALUES["output.device"], layout="quad", upmix=True,
                    crossover_hz=80.5, disabled=["SL", "FC"], trim_db={"RL": -3.5},
                    delay_ms={"FR": 1.25})
    operator.notify("volume.set", bus="music", gain=1 / 3)
    operator.notify("volume.set", bus="ui", mute=True)
    operator.call("volume.set", gain=0.8)
    with refused("bad_argument", "device", "control character"):
        operator.call("output.set", device="two\nlines", layout="mono")
    daemon.kill()
    assert saved.read_text() == SAVED_SAMPLE.read_text()


def test_the_stored_format_opens(start, saved):
    saved.parent.mkdir(parents=True)
    saved.write_bytes(SAVED_SAMPLE.read_bytes())
    assert values(start(output="pipewire"), "saved") == SAVED_VALUES


def test_other_outputs_neither_read_nor_write_the_saved_file(start, saved):
    saved.parent.mkdir(parents=True)
    saved.write_bytes(SAVED_SAMPLE.read_bytes())
    daemon = start(output="none")
    assert values(daemon, "saved") == {}
    daemon.operator().call("volume.set", gain=0.1)
    daemon.operator().call("settings.reset")
    assert saved.read_bytes() == SAVED_SAMPLE.read_bytes()


def test_changes_from_many_connections_all_arrive(start):
    daemon = start(output="pipewire")
    buses = ["master", "sfx", "music", "speech", "ui", "movie"]
    for bus in buses:
        with daemon.operator() as operator:
            operator.notify("volume.set", bus=bus, gain=0.25)
            operator.notify("volume.set", bus=bus, gain=0.5)
        daemon.process.send_signal(signal.SIGHUP)
    expected = {f"volume.{bus}": "0.5" for bus in buses}
    wait_until(lambda: values(daemon, "saved") == expected)
    restart(daemon)
    assert values(daemon, "saved") == expected


def test_a_save_that_finds_no_room_changes_nothing(start, saved):
    daemon = start(output="pipewire")
    operator = daemon.operator()
    operator.call("volume.set", gain=0.5)
    before = saved.read_bytes()
    limits = resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (40, limits[1]))
    with refused("io", "output.set", saved):
        operator.call("output.set", layout="quad")
    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, limits)
    assert operator.call("status")["output"]["layout"] == "stereo"
    assert list(saved.parent.iterdir()) == [saved] and saved.read_bytes() == before
    operator.call("volume.set", mute=True)
    assert values(daemon, "saved") == {"volume.master": "0.5", "mute.master": "true"}


@pytest.mark.parametrize("content", [b"format = 2\n[volume]\nmaster = 0\n", bytes(100),
                                     b"format = 1\n[volume]\nmaster = 0\nmus"],
                         ids=["newer", "zeros", "cut"])
def test_a_saved_file_that_cannot_be_read_is_reported_and_kept(start, saved, content):
    saved.parent.mkdir(parents=True)
    saved.write_bytes(content)
    daemon = start(output="pipewire")
    assert f"the saved settings are ignored: {saved}" in daemon.log()
    assert values(daemon, "saved") == {}
    daemon.operator().call("volume.set", gain=0.5)
    assert saved.with_suffix(".conf.unread").read_bytes() == content
