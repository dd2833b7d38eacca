"""`ffsndctl doctor` against each broken set-up."""

import json
import os
import re
import shlex
import signal
import socket

import pytest

from harness import FFSNDCTL, FFSNDD, RATE, ROOT, run_ctl, tone, wait_until, wav_bytes


class Report:
    """What doctor found. Whatever is wrong must come with advice, and a fault with status 1."""

    def __init__(self, run, *options):
        result = run("doctor", "--json", *options, status=None)
        print(result.stdout, result.stderr)
        self.findings = json.loads(result.stdout)["findings"]
        self.faults = {each["check"] for each in self.findings if each["verdict"] == "fault"}
        assert result.returncode == bool(self.faults)
        assert all(each["advice"] for each in self.findings
                   if each["verdict"] in ("warning", "fault"))

    def find(self, check, verdict, text=""):
        found = [each for each in self.findings if text in each["message"]
                 and (each["check"], each["verdict"]) == (check, verdict)]
        assert found, f"no {verdict} of {check} says {text!r}"
        return found[0]


def advised_command(finding):
    return shlex.split(re.findall(r"'(.+?)'", finding["advice"])[-1])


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


def node_id(pipewire, name):
    return next(node["id"] for node in json.loads(pipewire.run("pw-dump").stdout)
                if (node.get("info") or {}).get("props", {}).get("node.name") == name)


def test_a_healthy_cabinet(live):
    report = Report(live.ctl, "--expect-layout", "5.1")
    assert not report.faults
    for check in "socket daemon pipewire sink output layout volume path soundfont hrtf".split():
        report.find(check, "ok")
    assert {"units", "priority", "xruns", "settings"} < {each["check"] for each in report.findings}
    assert re.search(r"^ok +sink +rig-5\.1$", live.ctl("doctor").stdout, re.M)


def test_without_a_daemon_it_still_examines_pipewire(cabinet):
    assert Report(run_ctl).faults == {"socket", "pipewire"}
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


def test_a_hung_daemon(daemon):
    os.kill(daemon.pid, signal.SIGSTOP)
    try:
        Report(daemon.ctl).find("daemon", "fault", "does not answer")
    finally:
        os.kill(daemon.pid, signal.SIGCONT)


def test_pipewire_is_down(live, cabinet):
    cabinet.control("kill")
    wait_for_output(live, state="waiting")
    assert Report(live.ctl).faults == {"pipewire", "output"}


def test_there_is_no_sink(live, cabinet):
    for sink in "stereo quad 5.1 5.1-side 7.1 headphones".split():
        cabinet.control("remove", sink)
    wait_for_output(live, state="waiting")
    assert Report(live.ctl).faults == {"sink", "output"}


def test_there_is_no_session_manager(live, cabinet):
    manager = next(each["info"]["props"] for each in json.loads(cabinet.run("pw-dump").stdout)
                   if (each.get("info") or {}).get("props", {}).get("wireplumber.daemon"))
    os.kill(manager["application.process.id"], signal.SIGKILL)
    wait_until(lambda: "pipewire" in Report(live.ctl).faults)
    Report(live.ctl).find("pipewire", "fault", "session manager")


@pytest.mark.parametrize("node, change, cause", [
    ("rig-5.1", "{mute: true}", "rig-5.1 is muted"),
    ("rig-5.1", "{channelVolumes: [1.0, 1.0, 1.0, 1.0, 0.0, 0.0]}", "0 in PipeWire on RL RR"),
    ("ffsnd", "{mute: true}", "stream is muted"),
])
def test_pipewire_silences_it_and_the_advice_mends_that(live, cabinet, node, change, cause):
    cabinet.run("pw-cli", "set-param", node_id(cabinet, node), "Props", change)
    wait_until(lambda: Report(live.ctl).faults == {"sink"})
    cabinet.run(*advised_command(Report(live.ctl).find("sink", "fault", cause)))
    wait_until(lambda: not Report(live.ctl).faults)


@pytest.mark.parametrize("mistake, check, verdict, cause", [
    ("volume set master --mute", "volume", "fault", "master is muted"),
    ("volume set music --gain 0", "volume", "fault", "music has volume 0"),
    ("output set --layout stereo", "layout", "warning", "some speakers are silent"),
    ("output set --disabled FC", "layout", "warning", "disabled: FC"),
])
def test_the_operator_silenced_it_and_the_advice_mends_that(live, mistake, check, verdict, cause):
    live.ctl(*mistake.split())
    report = Report(live.ctl)
    report.find("settings", "note", "from " + str(live.folder / "state"))
    live.ctl(*advised_command(report.find(check, verdict, cause))[1:])
    assert not any(cause in each["message"] for each in Report(live.ctl).findings)


def test_the_chosen_device_is_unplugged(live, cabinet):
    live.ctl("output", "set", "--device", "rig-quad")
    cabinet.control("remove", "quad")
    wait_until(lambda: Report(live.ctl).faults == {"output"})
    Report(live.ctl).find("output", "fault", "rig-quad is absent")


def test_the_wrong_layout(live, cabinet):
    live.ctl("output", "set", "--layout", "quad")
    Report(live.ctl, "--expect-layout", "5.1").find("layout", "fault", "but quad is mixed")
    assert not Report(live.ctl, "--expect-layout", "quad").faults
    live.ctl("output", "set", "--layout", "auto")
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
    systemd.run(*advised_command(examine().find("units", "fault", "inactive")))
    report = examine()
    assert not report.faults
    report.find("units", "ok")

    systemd.systemctl("stop", "ffsnd.service")
    install("/bin/false")
    report = examine()
    report.find("daemon", "fault")
    report.find("units", "fault", "has failed")
