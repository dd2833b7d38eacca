"""`ffsndctl doctor` against broken set-ups. test_silence.py has the manual's table of them."""

import os
import re
import shlex
import signal
import socket

import pytest

from harness import FFSNDCTL, FFSNDD, RATE, ROOT, run_ctl, tone, wait_until, wav_bytes
from harness.doctor import Report, advised_command

pytestmark = pytest.mark.no_tsan

MODULES = ["synth", "opl", "tracker", "chip"]


def write_settings(folder, text):
    path = folder / "test.conf"
    path.write_text(text)
    return path


@pytest.fixture
def cabinet(start_pipewire):
    return start_pipewire("5.1")


@pytest.fixture
def live(start_daemon, cabinet):
    daemon = start_daemon(pipewire=cabinet)
    wait_for_output(daemon, device="rig-5.1")
    return daemon


def wait_for_output(daemon, **wanted):
    operator = daemon.operator()
    wait_until(lambda: wanted.items() <= operator.call("status")["output"].items())


def test_a_healthy_cabinet(live):
    report = Report(live.ctl, "--expect-layout", "5.1")
    assert not report.faults
    for check in "socket daemon pipewire sink output layout volume path soundfont hrtf".split():
        report.find(check, "ok")
    assert {"units", "priority", "xruns", "settings"} < {each["check"] for each in report.findings}
    assert re.search(r"^ok +sink +rig-5\.1$", live.ctl("doctor").stdout, re.M)


def test_without_a_daemon_it_still_examines_pipewire(cabinet):
    report = Report(run_ctl)
    assert report.faults == {"socket", "pipewire"}
    for check in report.faults:
        assert ("root" in report.find(check, "fault")["advice"]) == (os.getuid() == 0)
    report = Report(lambda *words, **options: run_ctl(
        *words, env={**os.environ, **cabinet.client_env}, **options))
    assert report.faults == {"socket"}
    report.find("socket", "fault", "does not exist")
    report.find("sink", "ok", "rig-5.1")


def test_each_kind_of_bad_socket(private_environment, monkeypatch):
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind(str(private_environment / "stale"))
    (private_environment / "file").touch()
    for name, cause in ("stale", "stale"), ("file", "not a socket"), ("x" * 120, "too long"):
        Report(run_ctl, "--socket", private_environment / name).find("socket", "fault", cause)
    monkeypatch.delenv("XDG_RUNTIME_DIR")
    Report(run_ctl).find("socket", "fault", "XDG_RUNTIME_DIR")


@pytest.mark.parametrize("mistake, check, verdict, cause", [
    ("output set --layout stereo", "layout", "warning", "some speakers are silent"),
    ("output set --disabled FC", "layout", "warning", "disabled: FC"),
])
def test_the_operator_silenced_it_and_the_advice_mends_that(live, mistake, check, verdict, cause):
    live.ctl(*mistake.split())
    report = Report(live.ctl)
    report.find("settings", "note", "from " + str(live.folder / "state"))
    live.ctl(*shlex.split(advised_command(report.find(check, verdict, cause)))[1:])
    assert not any(cause in each["message"] for each in Report(live.ctl).findings)


def test_headphones_and_profiles_may_come_and_go(live, cabinet):
    def add(profile):
        cabinet.run("pw-cli", "create-node", "adapter", f"""{{
            factory.name = support.null-audio-sink, media.class = Audio/Sink, object.linger = true
            node.name = alsa_output.pci-0000_00_1f.3.{profile}, priority.session = 3000
            audio.channels = 2, audio.position = "FL,FR" }}""")
        wait_for_output(live, device=f"alsa_output.pci-0000_00_1f.3.{profile}")

    cabinet.control("default", "headphones")
    wait_for_output(live, device="rig-headphones")
    cabinet.control("remove", "headphones")
    cabinet.run("pw-metadata", "--delete", 0, "default.configured.audio.sink")
    wait_for_output(live, device="rig-5.1", unplugged=None)
    add("analog-stereo")
    first = "alsa_output.pci-0000_00_1f.3.analog-stereo"
    cabinet.run("wpctl", "set-default", cabinet.node(first)["id"])
    cabinet.run("pw-cli", "destroy", first)
    wait_for_output(live, unplugged=first)
    add("hdmi-stereo")
    wait_for_output(live, unplugged=None)
    assert not Report(live.ctl).faults


def test_channels_taken_in_wave_order(live, cabinet):
    cabinet.control("add", "pro")
    live.ctl("output", "set", "--device", "rig-pro")
    wait_for_output(live, device="rig-pro")
    report = Report(live.ctl)
    assert not report.faults
    finding = report.find("layout", "warning", "WAVE order: FL,FR,FC,LFE,RL,RR,SL,SR,-,-")
    live.ctl(*shlex.split(advised_command(finding))[1:])
    assert not any("WAVE" in each["message"] for each in Report(live.ctl).findings)


def test_the_wrong_layout(live, cabinet):
    live.ctl("output", "set", "--layout", "quad")
    Report(live.ctl, "--expect-layout", "5.1").find("layout", "fault", "but quad is mixed")
    assert not Report(live.ctl, "--expect-layout", "quad").faults
    live.ctl("output", "set", "--layout", "auto")
    cabinet.control("default", "quad")
    wait_for_output(live, device="rig-quad", layout="quad")
    Report(live.ctl, "--expect-layout", "2.1").find("layout", "fault", "device is only quad")
    cabinet.control("default", "stereo")
    wait_for_output(live, device="rig-stereo", layout="stereo")
    assert not Report(live.ctl).faults
    Report(live.ctl, "--expect-layout", "5.1").find("layout", "fault", "device is only stereo")


def test_xruns_and_no_real_time_priority(start_daemon, cabinet):
    no_priority = ["prlimit", "--rtprio=0"]
    if os.getuid() == 0:
        no_priority += ["setpriv", "--bounding-set=-sys_nice"]
    # PipeWire then loads libdbus to ask rtkit. Unloaded, its globals would look like leaks.
    daemon = start_daemon(pipewire=cabinet, prefix=no_priority, env={"PIPEWIRE_DLCLOSE": "false"})
    game = daemon.connect(name="game")
    game.call("music.play", data=wav_bytes(tone(440, RATE)))

    def stall():
        os.kill(daemon.pid, signal.SIGSTOP)
        cabinet.run("sleep", 0.05)
        os.kill(daemon.pid, signal.SIGCONT)
        cabinet.run("sleep", 0.05)
        return game.call("status")["stats"]["xruns"]

    wait_until(stall)
    report = Report(daemon.ctl)
    report.find("xruns", "warning")
    report.find("priority", "warning")


def test_missing_data_files_and_where_settings_came_from(start_daemon, tmp_path):
    settings = write_settings(tmp_path, "instruments = /missing.sf2\nhrtf = /missing.sofa\n")
    report = Report(start_daemon(config=settings, layout="headphones").ctl)
    for check in "soundfont", "hrtf", "path", "output":
        report.find(check, "warning")
    report.find("settings", "note", f"hrtf = /missing.sofa, from {settings}")
    report.find("settings", "note", "layout = headphones, from a flag")


@pytest.mark.parametrize("missing", MODULES)
def test_a_missing_module_is_named_with_its_package(start_daemon, tmp_path, missing):
    path = tmp_path / "module"
    daemon = start_daemon(env={f"FFSND_{missing.upper()}": str(path)})
    report = Report(daemon.ctl)
    assert f"ffsnd-{missing} " in report.find(missing, "warning", "cannot play")["advice"]
    found = {name: report.find(name, "ok")["message"] for name in MODULES if name != missing}
    assert all(name in os.path.basename(file) for name, file in found.items())
    path.touch()
    Report(daemon.ctl).find(missing, "ok", str(path))


@pytest.mark.parametrize("line", ["layuot = quad", "voices = many", "outptu.rate = 44100"])
def test_a_bad_line_is_named_whether_or_not_the_daemon_could_start(
        start_daemon, tmp_path, monkeypatch, line):
    settings = tmp_path / "home/ffsnd/ffsnd.conf"
    settings.parent.mkdir(parents=True)
    settings.write_text("upmix = true\n")
    daemon = start_daemon(config=settings)
    assert not [each for each in Report(daemon.ctl).findings
                if each["check"] == "settings" and each["advice"]]
    settings.write_text(f"upmix = true\n{line}\n")
    Report(daemon.ctl).find("settings", "warning", f"{settings}:2: ")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "home"))
    Report(run_ctl).find("settings", "fault", f"{settings}:2: ")


def test_the_units(start_systemd, cabinet):
    systemd = start_systemd(cabinet)

    def examine():
        return Report(lambda *words, **options: systemd.run(FFSNDCTL, *words, **options))

    def install(program):
        service = (ROOT / "systemd/ffsnd.service.in").read_text()
        (systemd.units / "ffsnd.service").write_text(
            f"[Service]\nType=notify\nExecStart={program}\n" if program == FFSNDD
            else service.replace("@FFSNDD@", program))
        (systemd.units / "ffsnd.socket").write_text((ROOT / "systemd/ffsnd.socket").read_text())
        systemd.systemctl("daemon-reload")

    install(FFSNDD)
    systemd.run("sh", "-c", advised_command(examine().find("units", "fault", "inactive")))
    report = examine()
    assert not report.faults
    report.find("units", "ok")

    systemd.systemctl("stop", "ffsnd.service")
    install("/bin/false")
    report = examine()
    report.find("daemon", "fault")
    report.find("units", "fault", "has failed")
