"""Every row of the table of silences in docs/operating.md: doctor names it, and its cure works."""

import contextlib
import re
import shlex
from collections import namedtuple

import pytest

from harness import ROOT, rigs, wait_until
from harness.cabinet import SPEAKERS, Cabinet
from harness.doctor import Report, advised_command

pytestmark = pytest.mark.no_tsan

# `cause` is a line for the shell or a function of the cabinet. A function may return the cure,
# where that is not a command. `left` is what still sounds; None if there is nothing to record.
Way = namedtuple("Way", "row cause check message left cured", defaults=[set(), SPEAKERS])
FRONT = SPEAKERS - {"RL", "RR"}
EQUALISER = "An equaliser or another virtual sink passes nothing on"
HIDDEN = "Its `softMute`, `softVolumes` or `volume` is off, which mixers do not show"
GAME = "A game has its own bus at 0, paused or blocked"
OPERATOR = "The operator has muted a bus or a game, or set it to 0"
ZEROS = "[1.0, 1.0, 1.0, 1.0, 0.0, 0.0]"


@pytest.fixture(scope="module")
def cabinets():
    """Holds the cabinet that the last test left in order, if there is one."""
    spare = []
    yield spare
    for cabinet in spare:
        cabinet.close()


@pytest.fixture
def cabinet(cabinets, request):
    cabinet = cabinets.pop() if cabinets else Cabinet()
    failures = request.session.testsfailed
    yield cabinet
    if request.session.testsfailed == failures:
        cabinets.append(cabinet)
    else:
        cabinet.close()


def unrecorded(line):
    def cause(cabinet):
        cabinet.stop_listening()
        cabinet.sh(line)
    return cause


def fail_to_start(cabinet):
    drop_in = cabinet.override("ffsnd", "[Service]\nExecStart=\nExecStart=/bin/false\n")
    cabinet.sh("systemctl --user daemon-reload; systemctl --user kill --signal KILL ffsnd")

    def mend():
        drop_in.unlink()
        cabinet.systemd.systemctl("daemon-reload")
        wait_until(lambda: not cabinet.examine().faults)
        report = cabinet.examine()
        assert [each["verdict"] for each in report.findings
                if each["check"] == "units"] == ["ok", "note"]
    return mend


def unplug(*sinks, before="", after=""):
    def cause(cabinet):
        cabinet.stop_listening()
        cabinet.sh(before)
        for sink in sinks:
            cabinet.pipewire.control("remove", sink)
        cabinet.sh(after)

        def plug_in():
            if len(sinks) == 1:
                # The other cure that it offers.
                cabinet.sh(advised_command(cabinet.examine().find("output", "fault")))
                wait_until(lambda: not cabinet.examine().faults)
            for sink in sinks:
                cabinet.pipewire.control("add", sink)
            cabinet.sh("ffsndctl settings reset; pw-metadata -d 0 default.configured.audio.sink")
        return plug_in
    return cause


def unplug_the_routes_device(cabinet):
    cabinet.ctl("output", "route", "sfx", "--device", "rig-stereo")
    cabinet.wait_to_hear(set())
    cabinet.pipewire.control("remove", "stereo")

    def mend():
        cabinet.sh(advised_command(cabinet.examine().find("routes", "fault")))
        wait_for_health(cabinet)
        cabinet.pipewire.control("add", "stereo")
    return mend


def silence_a_route(line):
    """Routes the game back to the speakers, which are then not the main device."""
    def cause(cabinet):
        cabinet.sh("ffsndctl output set --device rig-quad")
        cabinet.wait_to_hear(set())
        cabinet.sh("ffsndctl output route sfx --device rig-5.1")
        cabinet.wait_to_hear(SPEAKERS)
        cabinet.sh(line)
    return cause


def divert(cabinet):
    cabinet.ctl("output", "set", "--device", "rig-5.1")
    wait_until(lambda: "target.object" in (cabinet.pipewire.node("ffsnd") or {"info": {
        "props": {}}})["info"]["props"])
    wait_for_health(cabinet)
    cabinet.sh("pw-link ffsnd:output_FL rig-stereo:playback_FL; " + unlink(SPEAKERS))


def spoil_settings(cabinet):
    path = cabinet.systemd.home / ".config/ffsnd/ffsnd.conf"
    path.parent.mkdir(exist_ok=True)
    path.write_text("upmix = true\nlayuot = quad\n")
    cabinet.sh("systemctl --user restart ffsnd")

    def mend():
        finding, = (each for each in cabinet.examine().findings if "layuot" in each["message"])
        path.write_text("upmix = true\n")
        cabinet.sh(advised_command(finding))
    return mend


def unlink(speakers, stream="ffsnd"):
    return "; ".join(f"pw-link -d {stream}:output_{each} rig-5.1:playback_{each}"
                     for each in speakers)


def unlink_while_idle(cabinet):
    cabinet.game.call("reset")
    wait_until(lambda: cabinet.game.call("status")["output"]["state"] == "idle")
    cabinet.sh(unlink(SPEAKERS))


def set_props(node, props):
    return lambda cabinet: cabinet.sh(f"pw-cli set-param {cabinet.node_id(node)} Props '{props}'")


def game_bus(name, **change):
    def cause(cabinet):
        if name not in ("master", "sfx"):
            cabinet.game.call("reset")
            cabinet.game.call("bus.create", bus=name)
            cabinet.play(bus=name)
        cabinet.game.call("bus.set", bus=name, **change)
    return cause


def block(cabinet):
    cabinet.game.call("reset")
    cabinet.game.call("bus.set", bus="sfx", blocked=True)
    cabinet.play()


WAYS = [
    Way("The socket unit is stopped", "systemctl --user stop ffsnd.socket ffsnd",
        "units", "ffsnd.socket is inactive"),
    Way("The units are masked", "systemctl --user mask --now ffsnd.socket ffsnd",
        "units", "masked"),
    Way("The daemon fails as it starts", fail_to_start, "units", "has failed"),
    Way("The daemon has skipped a bad line of `ffsnd.conf`", spoil_settings,
        "settings", "ffsnd.conf:2: ", None),
    Way("The daemon is frozen", unrecorded("systemctl --user kill --signal STOP ffsnd"),
        "daemon", "does not answer", None),
    Way("PipeWire is stopped", unrecorded("systemctl --user stop pipewire.socket pipewire"),
        "pipewire", "not running", None),
    Way("PipeWire is frozen", unrecorded("systemctl --user kill --signal STOP pipewire"),
        "pipewire", "PipeWire is frozen", None),
    Way("WirePlumber is stopped", unrecorded("systemctl --user stop wireplumber"),
        "pipewire", "no session manager", None),
    Way("WirePlumber is frozen", unrecorded("systemctl --user kill --signal STOP wireplumber"),
        "pipewire", "session manager is frozen", None),
    Way("There is no sink", unplug(*rigs.SINKS), "sink", "no sink", None),
    Way("The card in use is unplugged, and another plays", unplug("5.1"),
        "output", "rig-5.1 is unplugged", None),
    Way("The desktop's chosen default is absent",
        unplug("5.1", after="systemctl --user restart ffsnd", before=(
            "pw-metadata 0 default.configured.audio.sink '{\"name\": \"rig-5.1\"}' "
            "Spa:String:JSON")),
        "output", "rig-5.1 is unplugged", None),
    Way("The device chosen in ffsnd is absent",
        unplug("5.1", before="ffsndctl output set --device rig-5.1"),
        "output", "rig-5.1 is absent", None),
    Way("A route's device is absent", unplug_the_routes_device,
        "routes", "rig-stereo is absent, so sfx plays on the main device", SPEAKERS),
    Way("A patchbay has linked the stream to another sink than the chosen one", divert,
        "links", "linked to rig-stereo instead of rig-5.1"),
    Way("Some of the stream's links are removed", unlink(["RL", "RR"]),
        "links", "not linked to rig-5.1 on RL RR", FRONT),
    Way("All of its links are removed, even while idle", unlink_while_idle,
        "links", "on FL FR FC LFE RL RR"),
    Way("The stream or a sink is muted", set_props("ffsnd", "{mute: true}"),
        "sink", "stream is muted"),
    Way("The stream or a sink has a channel at volume 0",
        set_props("ffsnd", f"{{channelVolumes: {ZEROS}}}"),
        "sink", "volume 0 in PipeWire on RL RR", FRONT),
    Way("The stream or a sink is muted", silence_a_route(
        "pw-cli set-param ffsnd-route-1 Props '{mute: true}'"),
        "sink", "ffsnd-route-1's stream is muted"),
    Way(HIDDEN, set_props("ffsnd", "{softMute: true}"), "sink", "stream has softMute"),
    Way("Every speaker is disabled", "ffsndctl output set --disabled FL,FR,FC,LFE,RL,RR",
        "layout", "every speaker"),
    Way("Every speaker is disabled", "ffsndctl output set --layout quad --disabled FL,FR,RL,RR",
        "layout", "every speaker", cured=SPEAKERS - {"FC", "LFE"}),
    Way("Every speaker is disabled", silence_a_route(
        "ffsndctl output set --for-device rig-5.1 --disabled FL,FR,FC,LFE,RL,RR"),
        "layout", "on rig-5.1, every speaker"),
    Way("`channels` leaves out speakers of the layout",
        "ffsndctl output set --layout 5.1 --channels=FL,FR,FC,LFE,-,-",
        "layout", "the setting channels", FRONT),
    Way("A speaker is trimmed by 40 dB or more", "ffsndctl output set --trim-db RL=-60",
        "layout", "RL is trimmed to -60 dB", SPEAKERS - {"RL"}),
    Way("A speaker is trimmed by 40 dB or more", "ffsndctl output set --trim-db Ls=-60",
        "layout", "SL is trimmed to -60 dB", SPEAKERS - {"RL"}),
    Way(OPERATOR, "ffsndctl volume set master --mute", "volume", "master is muted"),
    Way(OPERATOR, "ffsndctl volume set sfx --gain 0", "volume", "sfx has volume 0"),
    Way(OPERATOR, "ffsndctl volume set sfx --gain 0.00001", "volume", "volume -100 dB"),
    Way(OPERATOR, "ffsndctl volume set --client racer --mute", "volume", "of racer is muted"),
    Way(GAME, game_bus("master", gain=0), "games", "racer has its own bus master at gain 0"),
    Way(GAME, game_bus("sfx", paused=True), "games", "bus sfx paused"),
    Way(GAME, game_bus('-"$x" `y`!\\', gain=0), "games", 'bus -"$x" `y`!\\ at gain 0'),
    Way(GAME, block, "games", "bus sfx blocked"),
    # A null sink is recorded before its volumes apply.
    Way("The stream or a sink is muted", set_props("rig-5.1", "{mute: true}"),
        "sink", "rig-5.1 is muted", None),
]
# What a sink's volumes do can be heard behind a virtual one.
WAYS_THROUGH_AN_EQUALISER = [
    Way("The stream or a sink has a channel at volume 0",
        set_props("equaliser", f"{{channelVolumes: {ZEROS}}}"),
        "sink", "equaliser has volume 0 in PipeWire on RL RR", FRONT),
    Way(HIDDEN, set_props("equaliser", "{softMute: true}"), "sink", "equaliser has softMute"),
    Way(HIDDEN, set_props("equaliser", f"{{softVolumes: {ZEROS}}}"),
        "sink", "softVolumes 0 in PipeWire on RL RR", FRONT),
    Way(HIDDEN, set_props("equaliser", "{volume: 0.0}"), "sink", "overall volume 0"),
    Way(EQUALISER, set_props("equalised", "{mute: true}"), "sink", "equalised's stream is muted"),
    Way(EQUALISER, unlink(["RL", "RR"], "equalised"), "links", "rig-5.1 on RL RR", FRONT),
    Way(EQUALISER, set_props("rig-5.1", "{mute: true}"), "sink", "rig-5.1 is muted", None),
    Way(EQUALISER, unrecorded(unlink(SPEAKERS, "equalised")),
        "links", "has not linked equalised's stream", None),
]


def wait_for_health(cabinet):
    wait_until(lambda: not cabinet.examine().faults, "doctor to find no fault")


def silence_and_cure(cabinet, way):
    cabinet.start_game()
    cabinet.wait_to_hear(SPEAKERS)
    mend = cabinet.sh(way.cause) if isinstance(way.cause, str) else way.cause(cabinet)
    if way.left is not None:
        cabinet.wait_to_hear(way.left)
    finding = wait_until(lambda: next(
        (each for each in cabinet.examine().findings if way.message in each["message"]
         and (each["check"], each["verdict"]) == (way.check, "fault")), None), way.message)
    mend() if callable(mend) else cabinet.sh(advised_command(finding))
    wait_for_health(cabinet)
    if way.row != GAME:
        cabinet.start_game()
    elif way.cause is block:
        cabinet.play()
    cabinet.wait_to_hear(way.cured)


@pytest.mark.parametrize("way", WAYS, ids=lambda way: f"{way.check}: {way.message}")
def test_it_is_named_and_cured(cabinet, way):
    silence_and_cure(cabinet, way)
    cabinet.ctl("settings", "reset")
    wait_for_health(cabinet)


def test_through_an_equaliser(cabinet):
    cabinet.systemd.run(
        "systemd-run", "--user", "--unit", "equaliser", "--property", "Restart=always",
        "pw-loopback", "-c", 6, "-m", "[FL,FR,FC,LFE,RL,RR]",
        "--capture-props", "node.name=equaliser media.class=Audio/Sink",
        "--playback-props", "node.name=equalised")
    wait_until(lambda: "equaliser" in cabinet.ctl("output", "list").stdout)
    cabinet.ctl("output", "set", "--device", "equaliser")
    wait_until(lambda: any(each["message"] == "ffsnd's stream is linked to equaliser"
                           for each in cabinet.examine().findings))
    for way in WAYS_THROUGH_AN_EQUALISER:
        silence_and_cure(cabinet, way)
    cabinet.ctl("settings", "reset")
    wait_until(lambda: cabinet.game.call("status")["output"]["device"] == "rig-5.1")
    cabinet.systemd.systemctl("stop", "equaliser")


def test_the_manual_has_the_same_table():
    table = (ROOT / "docs/operating.md").read_text().split("| Cause | Check | Cure |\n")[1]
    rows = [line.split(" | ") for line in table.split("\n\n")[0].splitlines()[1:]]
    assert {(row[0].removeprefix("| "), check) for row in rows
            for check in re.findall(r"`(\w+)`", row[1])} == {
        (way.row, way.check) for way in WAYS + WAYS_THROUGH_AN_EQUALISER}


@pytest.mark.parametrize("environment", [
    "env -u XDG_RUNTIME_DIR", "env XDG_RUNTIME_DIR=/run/user/0", "env"])
def test_root_is_sent_to_the_daemons_user(cabinet, environment):
    def as_root(*words, **options):
        return cabinet.systemd.run_as_root(*shlex.split(environment), "ffsndctl", *words, **options)

    wait_for_health(cabinet)
    finding, = Report(as_root).findings
    assert "belongs to the user nobody" in finding["message"]
    cured = cabinet.systemd.run_as_root("env", "-u", "XDG_RUNTIME_DIR", "sh", "-c",
                                        advised_command(finding))
    assert re.search(r"^ok +sink +rig-5\.1$", cured.stdout, re.M)


def test_a_lingering_user_needs_groups(cabinets):
    with contextlib.closing(cabinets.pop() if cabinets else Cabinet()) as cabinet:
        def as_root(line):
            cabinet.systemd.run_as_root("sh", "-ec", line)

        cabinet.examine().find("user", "note", "does not linger")
        cabinet.systemd.overlay(cabinet.folder / "changes", "etc", "var")
        as_root("groupadd -f audio; groupadd -f pipewire; "
                "install -D /dev/null /var/lib/systemd/linger/nobody")
        wait_for_health(cabinet)
        cabinet.examine().find("user", "warning", "not in the group audio")
        # What PipeWire shows when it may not open the cards.
        cabinet.stop_listening()
        for sink in rigs.SINKS:
            cabinet.pipewire.control("remove", sink)
        report = cabinet.examine()
        as_root(advised_command(report.find("user", "fault", "not in the group audio")))
        as_root(advised_command(report.find("user", "warning", "not in the group pipewire")))
        cabinet.examine().find("user", "fault", "joined the group audio after")

        # A new login stands in for the reboot.
        cabinet.systemd.systemctl("stop", "ffsnd.socket", "ffsnd")
        cabinet.sh(f"setsid -f {cabinet.folder}/daemon/ffsndd >/dev/null 2>&1")
        wait_until(lambda: cabinet.ctl("status", status=None).returncode == 0)
        try:
            cabinet.examine().find("user", "ok", "has the groups")
        finally:
            cabinet.ctl("quit")  # it is outside the rig's cgroup
