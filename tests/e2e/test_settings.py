import os
import re
import resource
import signal
from pathlib import Path

import numpy as np
import pytest
from harness import FFSNDD, ROOT, db, level, refused, run, wait_until, wav_bytes
from mixer_session import MixerSession

# Machines in the field hold files like these. Never change one; add another beside them.
SAVED_SAMPLES = sorted(Path(__file__).parent.glob("snapshots/saved-format-*.conf"))
SAVED_SAMPLE = SAVED_SAMPLES[-1]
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
           "HOME": tmp_path, "FFSND_SYSTEM_CONFIG": tmp_path / "etc/ffsnd.conf"}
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


def errors(daemon):
    with daemon.operator() as operator:
        return operator.call("status")["settings_errors"]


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
    CLEAN.replace("RL, RR", "BL, br").replace("FL", "L"),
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
    ("layout = surround", 1, 'output.layout: expected auto, mono, stereo, headphones, 2.1, quad'),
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
    ("channels = FL, FR, L", 1, "each speaker on one channel only"),
    ("channels = -, SUB", 1, "besides the LFE"),
    ("[device pod]\nrate = 44100", 2, "put it under [output]"),
    ("route = pod", 1, "[client NAME] or [bus NAME]"),
    ('device = "open', 1, "quote"),
    ("device = a\x1b[2Jb", 1, "control character"),
    ("upmix = on\nlayout quad\nvoices = 0", 2, "expected KEY = VALUE"),
    ("[output\nlayout = quad", 1, "[SECTION]"),
    ("\nhrtf = " + "x" * 5000, 2, "a shorter path"),
    ("\nhrtf = " + "x" * 50000, 2, "too long"),
], ids=lambda value: ascii(str(value)[:24]))
def test_a_bad_line_is_named_with_what_was_expected(config, text, line, words):
    config.write_bytes(text.encode())
    message = start_failing("--check", "--config", config)
    assert f"{config}:{line}: " in message and words in message and "\x1b" not in message


def test_it_starts_without_its_bad_lines_and_lists_them_until_they_are_mended(start, config):
    config.write_text("layout = surround\n[volume]\nmaster = 0.5\nmusik = 1\n[trim_db]\nFR = -20\n")
    mixer = MixerSession(start())
    found = errors(mixer.daemon)
    assert [error.split(": ")[0] for error in found] == [f"{config}:1", f"{config}:4"]
    checked = start_failing("--check", "--config", config)
    assert all(error in mixer.daemon.log() and error in checked for error in found)
    mixer.play(np.full((1000, 2), 0.8))
    mixer.run(1000)
    config.write_text("[volume]\nmaster = 0.5\n[trim_db]\nFR = -20\n")
    reload(mixer.daemon)
    assert errors(mixer.daemon) == []
    assert mixer.finish().samples == pytest.approx(np.full((1000, 2), [0.4, 0.04]))


def test_words_mean_the_same_in_the_file_as_on_the_command_line(start, config):
    config.write_text("disabled = None\ndevice = Default\n[trim_db]\nLs = -1\nSUB = -2\n")
    daemon = start()
    assert values(daemon, "config") == {"output.disabled": "", "output.device": "default",
                                        "trim_db.SL": "-1", "trim_db.LFE": "-2"}
    daemon.ctl("output", "set", "--disabled", "C,Rs", "--delay-ms", "bl=1", "--device", "DEFAULT")
    daemon.operator().call("output.set", trim_db={"BR": -3})
    assert values(daemon, "saved") == {"output.disabled": "FC, SR", "output.device": "default",
                                       "delay_ms.RL": "1", "trim_db.RR": "-3"}


def test_the_systems_files_come_before_the_users_and_each_before_its_drop_ins(start, config,
                                                                              tmp_path):
    system = tmp_path / "etc/ffsnd.conf"
    paths = [system, Path(f"{system}.d/10-a.conf"), Path(f"{system}.d/20-b.conf"), config,
             Path(f"{config}.d/00-c.conf")]
    buses = ["master", "sfx", "music", "speech", "ui"]
    for turn, path in enumerate(paths):
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(f"volume.{bus} = {turn}\n" for bus in buses[turn:]))
    for stray in ("z.conf~", "z.conf.dpkg-old", ".z.conf"):
        Path(f"{config}.d", stray).write_text("volume.movie = 0\n")
    daemon = start()
    assert values(daemon, "config") == {f"volume.{bus}": str(i) for i, bus in enumerate(buses)}
    assert daemon.operator().call("status")["files"]["configs"] == [str(path) for path in paths]
    paths[-1].unlink()
    reload(daemon)
    assert values(daemon, "config")["volume.ui"] == "3"
    assert values(start(config=system), "config") == {f"volume.{bus}": "0" for bus in buses}


def test_a_log_file_that_cannot_be_written_fails_the_check_and_holds_nothing_else_up(start, config):
    daemon = start()
    config.write_text("log_file = missing/ffsnd.log\nupmix = on\n")
    assert "daemon.log_file" in start_failing("--check", "--config", config)
    assert "daemon.log_file" in reload(daemon) and "daemon.log_file" in errors(daemon)[0]
    assert values(daemon, "config")["output.upmix"] == "true"
    (config.parent / "missing").mkdir()
    start_failing("--check", "--config", config, status=0)
    reload(daemon)
    assert errors(daemon) == [] and (config.parent / "missing/ffsnd.log").exists()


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


@pytest.mark.parametrize("sample", SAVED_SAMPLES, ids=lambda path: path.stem)
def test_each_stored_format_opens_whole_and_is_saved_as_the_newest(start, saved, sample):
    saved.parent.mkdir(parents=True)
    saved.write_bytes(sample.read_bytes())
    daemon = start(output="pipewire")
    assert values(daemon, "saved") == SAVED_VALUES and errors(daemon) == []
    daemon.operator().call("volume.set", gain=0.8)
    assert saved.read_text() == SAVED_SAMPLE.read_text()


def test_a_second_daemon_leaves_the_saved_file_to_the_first_while_that_lives(start, saved):
    first, second = start(output="pipewire"), start(output="pipewire")
    first.operator().call("volume.set", bus="music", gain=0.5)
    before = saved.read_bytes()
    second.operator().call("settings.reset")
    second.operator().call("volume.set", bus="ui", gain=0.25)
    assert saved.read_bytes() == before and errors(first) == []
    assert "another ffsndd" in errors(second)[0] and "another ffsndd" in second.log()
    first.stop()
    second.operator().call("volume.set", mute=True)
    restart(second)
    assert values(second, "saved") == {"volume.music": "0.5", "volume.ui": "0.25",
                                       "mute.master": "true"}


def test_a_reset_forgets_one_key_a_section_or_an_owner(start):
    daemon = start(output="pipewire")
    operator = daemon.operator()
    operator.call("output.set", for_device="spare", trim_db={"FL": -9})
    operator.call("output.set", device="pod", layout="quad", trim_db={"FL": -1, "RL": -2, "RR": -3})
    for name in ("game", 'game "2]"'):
        operator.call("volume.set", client=name, gain=0.5)
    restart(daemon)
    for key, gone in [("trim_db.BL", {"trim_db.RL"}), ("layout", {"output.layout"}),
                      ("upmix", set()), ("trim_db", {"trim_db.FL", "trim_db.RR"}),
                      ("client/game", {"client/game/volume.master"}),
                      ("device/spare/trim_db.FL", {"device/spare/trim_db.FL"})]:
        before = values(daemon, "saved")
        daemon.ctl("settings", "reset", key)
        assert before.keys() - values(daemon, "saved").keys() == gone
    assert "the nearest is layout" in daemon.ctl("settings", "reset", "layuot", status=None).stderr
    assert "nothing is saved" in daemon.ctl("settings", "reset", "client/x", status=1).stderr
    restart(daemon)
    assert values(daemon, "saved") == {"output.device": "pod",
                                       'client/game "2]"/volume.master': "0.5"}


def test_a_clients_volume_scales_that_name_alone_now_and_from_a_newcomers_first_frame(start):
    mixer = MixerSession(start())
    mixer.play_tone(1000, speakers={"FL": 1})
    mixer.play_tone(2000, 0.25, speakers={"FL": 1}, bus="ui")
    mixer.operator.call("volume.set", client="late", gain=0.25)
    spans = []
    for change in [dict(client="game", gain=0.5), dict(client="game", bus="ui", mute=True),
                   dict(client="game", step_db=-6), dict(gain=0.5)]:
        mixer.operator.call("volume.set", **change)
        spans.append(mixer.listen())
    late = mixer.daemon.connect(name="late", private=True)
    late.call("sound.load", sound="level", data=wav_bytes(np.full(1000, 0.8)))
    late.call("voice.play", sound="level", speakers={"FR": 1})
    first = mixer.run(1000)
    volumes = mixer.operator.call("status")["client_volumes"]
    assert volumes["game"]["ui"] == {"gain": 1, "mute": True}
    mixer.operator.call("settings.reset")
    spans.append(mixer.listen())
    heard = mixer.finish()
    stepped = 0.25 * 10 ** (-6 / 20)
    assert [level(heard["FL"][span], 1000) for span in spans] == pytest.approx(
        [0.25, 0.25, stepped, stepped / 2, 0.5], abs=1e-4)
    assert [level(heard["FL"][span], 2000) for span in spans] == pytest.approx(
        [0.125, 0, 0, 0, 0.25], abs=1e-4)
    assert heard["FR"][first] == pytest.approx(np.full(1000, 0.8 * 0.25 * 0.5))


def test_steps_stay_in_range_and_can_leave_silence(start):
    operator = start().operator()
    for gain, step, expected in [(1, 20, 10), (10, 20, 16), (0.002, -60, 0.001), (0, -3, 0),
                                 (0, 20, 0.01)]:
        operator.call("volume.set", gain=gain)
        operator.call("volume.set", step_db=step)
        assert operator.call("status")["volumes"]["master"]["gain"] == pytest.approx(expected)
    with refused("bad_argument", "not both"):
        operator.call("volume.set", gain=1, step_db=1)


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


@pytest.mark.parametrize("content", [b"format = 3\n[volume]\nmaster = 0\n", bytes(100),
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
