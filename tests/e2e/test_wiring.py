"""Which speaker is on which of a device's channels, and the settings that belong to a device."""

import json
import subprocess

import numpy as np
import pytest
from harness import FFSNDCTL, PATIENCE, RATE, level, refused, rms, wait_until
from harness.rigs import SPARE_SINKS, PipeWire
from mixer_session import MixerSession, around
from probes import load, play

# Each speaker is known by its level.
LEVELS = {"FL": 0.1, "FR": 0.2, "FC": 0.3, "LFE": 0.4, "RL": 0.5, "RR": 0.6, "SL": 0.7, "SR": 0.8}
# As release 1.0.0 saves them with the default device.
FORMAT_1 = """\
# Written by ffsndd; `ffsndctl settings reset` forgets it. See ffsnd.conf(5).
format = 1

[trim_db]
FL = -20
RL = -20

[volume]
master = 0.5
"""


@pytest.fixture(scope="module")
def rig():
    pipewire = PipeWire("quad")
    for sink in SPARE_SINKS:
        pipewire.control("add", sink)
    yield pipewire
    pipewire.close()


def output(client):
    return client.call("status")["output"]


def sound(client, speakers):
    client.call("voice.stop", all=True)
    load(client, "one", np.ones(1000), loop=(0, 1000))
    play(client, "one", speakers={speaker: LEVELS[speaker] for speaker in speakers.split()})


def hear(rig, client, sink, expected):
    """Waits until the sink's channels have these levels."""
    wait_until(lambda: output(client)["device"] == f"rig-{sink}", f"a move to {sink}")

    def matches():
        with rig.record(sink) as recording:
            recording.wait_frames(RATE // 20)
        heard = list(recording.render.samples[-1])
        print(sink, heard)
        return heard == pytest.approx(expected, abs=1e-4)
    wait_until(matches, f"{expected} on {sink}")


def levels(speakers):
    return [LEVELS.get(speaker, 0) for speaker in speakers.split()]


def test_every_kind_of_sink_gets_each_speaker_on_its_own_channel(start_daemon, rig):
    daemon = start_daemon(pipewire=rig)
    operator = daemon.operator()
    for sink, layout, source, channels in [
            ("2.1", "2.1", "device", "FL FR LFE"), ("4.1", "4.1", "device", "FL FR RL RR LFE"),
            ("5.1-alsa", "5.1", "device", "FL FR RL RR FC LFE"),
            ("pro", "7.1", "wave_order", "FL FR FC LFE RL RR SL SR - -")]:
        operator.call("output.set", device=f"rig-{sink}")
        sound(operator, channels.replace("-", ""))
        hear(rig, operator, sink, levels(channels))
        status = output(operator)
        assert (status["layout"], status["channels_source"]) == (layout, source)
        assert status["channels"] == channels.split()
        assert ("WAVE order" in status["reason"]) == (sink == "pro")
    assert "WAVE order" in daemon.log()


def test_a_stream_that_follows_the_default_reaches_every_aux_channel(start_daemon, rig, cleanup):
    operator = start_daemon(pipewire=rig).operator()
    sound(operator, "FL FR RL RR")
    cleanup.callback(rig.control, "default", "quad")
    for sink, channels in ("pro", "FL FR - - RL RR - - - -"), ("quad", "FL FR RL RR"):
        rig.control("default", sink)
        hear(rig, operator, sink, levels(channels))


def test_channels_are_those_of_one_device_and_outlast_a_restart(start_daemon, rig):
    daemon = start_daemon(pipewire=rig)
    daemon.ctl("output", "set", "--device", "rig-pro", "--channels", "-,R,L,-,-,-,-,-,BL,BR")
    daemon.ctl("output", "set", "--for-device", "rig-5.1-alsa", "--channels", "FL,FR,C,SUB,RL,RR")
    daemon.kill()
    daemon.start()
    operator = daemon.operator()
    sound(operator, "FL FR RL RR")
    hear(rig, operator, "pro", levels("- FR FL - - - - - RL RR"))
    assert (output(operator)["layout"], output(operator)["channels_source"]) == ("quad", "setting")
    listed = {device["name"]: device for device in operator.call("output.list")["devices"]}
    assert listed["rig-pro"]["layout"] == "quad"
    assert listed["rig-quad"]["channels_source"] == "device"
    operator.call("output.set", device="rig-5.1-alsa")
    hear(rig, operator, "5.1-alsa", levels("FL FR - - RL RR"))
    operator.call("output.set", channels=["auto"])
    hear(rig, operator, "5.1-alsa", levels("FL FR RL RR - -"))

    operator.call("output.route", client="operator", device="rig-pro")
    operator.call("output.set", for_device="rig-pro", trim_db={"RR": -20})
    wait_until(lambda: operator.call("status")["routes"][0]["state"] == "playing")
    with rig.record("pro") as recording:
        wait_until(recording.has_sound)
        recording.wait_frames(RATE // 4)
    assert np.median(recording.render.samples[-RATE // 8:], axis=0) == pytest.approx(
        [0, 0.2, 0.1, 0, 0, 0, 0, 0, 0.5, 0.06], abs=1e-3)


def test_trims_stay_with_their_device_and_so_do_those_of_format_1(start_daemon, rig, tmp_path):
    saved = tmp_path / "ffsnd/saved.conf"
    saved.parent.mkdir()
    saved.write_text(FORMAT_1)
    daemon = start_daemon(pipewire=rig, env={"XDG_STATE_HOME": tmp_path})
    wait_until(lambda: '[device "rig-quad"]' in saved.read_text())
    daemon.ctl("output", "set", "--device", "rig-headphones")
    daemon.ctl("output", "set", "--trim-db", "FR=-20")
    for _ in range(2):
        operator = daemon.operator()
        sound(operator, "FL FR")
        operator.call("output.set", device="rig-headphones")
        hear(rig, operator, "headphones", [0.05, 0.01])
        assert output(operator)["trim_db"] == {"FR": -20}
        operator.call("output.set", device="default")
        sound(operator, "FL FR RL RR")
        hear(rig, operator, "quad", [0.005, 0.1, 0.025, 0.3])
        daemon.kill()
        daemon.start()


def test_a_headset_that_comes_first_does_not_take_the_rears_old_trims(start_daemon, start_pipewire,
                                                                      tmp_path):
    saved = tmp_path / "ffsnd/saved.conf"
    saved.parent.mkdir()
    saved.write_text(FORMAT_1)
    pipewire = start_pipewire("headphones")
    operator = start_daemon(pipewire=pipewire, env={"XDG_STATE_HOME": tmp_path}).operator()
    wait_until(lambda: output(operator)["path"] == "hrtf")
    pipewire.control("default", "5.1")
    wait_until(lambda: "format = 2" in saved.read_text())
    assert '[device "rig-5.1"]\ntrim_db.FL = -20\ntrim_db.RL = -20\n' in saved.read_text()


@pytest.mark.parametrize("layout, plain", [("2.1", "stereo"), ("4.1", "quad")])
def test_a_subwoofer_takes_the_bass_and_moves_no_point(start_daemon, layout, plain):
    renders = []
    for name in layout, plain:
        mixer = MixerSession(start_daemon(layout=name))
        mixer.play_tone(1000, position=around(100))
        before = mixer.listen()
        mixer.play_tone(20, 0.25, speakers={"FL": 1})
        mixer.set_output(crossover_hz=200)
        mixer.run(9600)
        after = mixer.run(4800)
        renders.append(mixer.finish())
    with_bass, without = renders
    for speaker in without.speakers:
        assert np.array_equal(with_bass[speaker][before], without[speaker][before])
    assert level(with_bass["LFE"][after], 20) == pytest.approx(0.25, rel=0.01)
    assert level(with_bass["FL"][after], 20) < 1e-3


def test_channels_that_cannot_be_right_are_refused(start_daemon):
    operator = start_daemon(layout="quad").operator()
    for channels, words in [("FL FR RL RR FC", "the device has 4, not 5"), ("FL L", "one channel"),
                            ("FL rear", "rear"), ("- -", "at least one")]:
        with refused("bad_argument", "channels", words):
            operator.call("output.set", channels=channels.split(), upmix=True)
    assert output(operator)["channels_source"] == "device" and not output(operator)["upmix"]


def test_assign_sounds_each_channel_alone_and_saves_the_answers(start_daemon):
    daemon = start_daemon(layout="5.1")
    daemon.ctl("output", "set", "--disabled", "FC", "--channels", "FL,FR")
    result = daemon.ctl("speaker-test", "--assign", "--duration-ms", 100, "--json",
                        input="fr\r\nFR\nhuh\n Front Left \n\nsub\ndone\n")
    assert json.loads(result.stdout)["channels"] == ["FR", "FL", "-", "LFE", "-", "-"]
    assert "FR is on an earlier channel" in result.stderr and '"huh" is not' in result.stderr
    operator = daemon.operator()
    assert output(operator)["device_layout"] == "2.1"
    sound(operator, "FL FR LFE")
    operator.advance(4800)
    heard = daemon.finish()
    for channel in range(5):
        part = heard[channel * 14400:(channel + 1) * 14400]
        assert part.sounding() == {heard.speakers[channel]}
        assert rms(part.samples[5400:9600, channel]) > 0.05
    assert heard.samples[-1] == pytest.approx(levels("FR FL - LFE - -"))


def test_an_assignment_that_is_cut_short_changes_nothing(start_daemon, cleanup):
    daemon = start_daemon(layout="quad")
    operator = daemon.operator()
    before = output(operator)
    assert "nothing is saved" in daemon.ctl("speaker-test", "--assign", "--duration-ms", 50,
                                            input="RR\n", status=None).stderr
    wait_until(lambda: output(operator) == before)
    asking = cleanup.enter_context(subprocess.Popen([FFSNDCTL, "speaker-test", "--assign"],
                                                    env=daemon.env, stdin=subprocess.PIPE))
    wait_until(lambda: output(operator)["channels_source"] == "test")
    asking.kill()
    asking.wait(PATIENCE)
    wait_until(lambda: output(operator) == before)


def test_speaker_test_names_only_what_it_sounds(start_daemon):
    daemon = start_daemon(layout="quad")
    daemon.ctl("output", "set", "--layout", "stereo")
    daemon.ctl("volume", "set", "sfx", "--mute")
    assert "the layout is stereo" in daemon.ctl("speaker-test", "BL", status=1).stderr
    result = daemon.ctl("speaker-test", "--duration-ms", 100)
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["FL", "FR"]
    assert "RL is left out" in result.stderr and "RR is left out" in result.stderr
    heard = daemon.finish()
    assert (heard[:4800].sounding(), heard[4800:].sounding()) == ({"FL"}, {"FR"})


@pytest.mark.parametrize("silencer", ["--mute", "--gain 0", "--client speaker-test --mute"])
def test_speaker_test_says_why_it_would_be_silent_and_its_cure_works(daemon, silencer):
    daemon.ctl("volume", "set", *silencer.split())
    message = daemon.ctl("speaker-test", status=1).stderr
    daemon.ctl(*message.split("'")[1].split()[1:])
    daemon.ctl("speaker-test", "--duration-ms", 50)
    assert daemon.finish().sounding() == {"FL", "FR"}
