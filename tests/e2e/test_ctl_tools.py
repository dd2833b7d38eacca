"""`ffsndctl speaker-test` and `ffsndctl monitor`, and a modder's first commands."""

import itertools
import json
import select
import signal

import numpy as np
import pytest

from builders import ff8
from harness import PATIENCE, RATE, frequency, peak, rms, tone, wait_until, wav_bytes


@pytest.mark.parametrize("layout, order", [
    ("stereo", "FL FR"), ("5.1", "FL FC FR RR RL LFE"), ("7.1", "FL FC FR SR RR RL SL LFE")])
def test_each_speaker_is_named_and_sounds_alone(start_daemon, layout, order):
    daemon = start_daemon(layout=layout)
    lines = daemon.ctl("speaker-test", "--duration-ms", 250).stdout.splitlines()
    assert [line.split()[0] for line in lines] == order.split()
    assert lines[0].split()[1:] == ["front", "left"]
    heard = daemon.finish()
    for turn, speaker in enumerate(order.split()):
        part = heard[turn * 12000:(turn + 1) * 12000]
        assert part.sounding() == {speaker}
        assert rms(part[speaker][1000:9000]) == pytest.approx(0.08, rel=0.3)


def test_one_speaker_on_a_real_sink(start_daemon, start_pipewire):
    pipewire = start_pipewire("5.1-side")
    daemon = start_daemon(pipewire=pipewire)
    operator = daemon.operator()
    wait_until(lambda: operator.call("status")["output"]["device"])
    assert "no RL, only FL,FR,FC,LFE,SL,SR" in daemon.ctl("speaker-test", "RL", status=1).stderr
    with pipewire.record("5.1-side") as recording:
        daemon.ctl("speaker-test", "sl", "--duration-ms", 300)
    assert recording.render.sounding() == {"SL"}


def test_the_circle_goes_clockwise(start_daemon):
    daemon = start_daemon(layout="7.1")
    said = daemon.ctl("speaker-test", "--circle", "--duration-ms", 300).stdout
    assert said.split() == ["front", "right", "behind", "left"]
    heard = daemon.finish()
    loudest = [heard.speakers[np.argmax(np.square(block).sum(axis=0))]
               for block in np.array_split(heard.samples[:57600], 120)]
    assert [name for name, _ in itertools.groupby(loudest)] == "FC FR SR RR RL SL FL FC".split()
    assert peak(heard["LFE"]) == 0


@pytest.fixture
def watch(daemon, client, start_ctl):
    """Gives what a monitor prints while two games each play a sound."""
    def watch(*options):
        monitor = start_ctl(daemon, "monitor", *options)

        def is_listening():
            client.call("voice.stop", voice=999)
            client.advance(64)
            return select.select([monitor.stdout], [], [], 0)[0]

        wait_until(is_listening)
        for game in client, daemon.connect(name="other\x1b"):
            game.call("sound.load", sound="beep", data=wav_bytes(tone(1000, 480)))
            game.call("voice.play", sound="beep", voice=7, position=[0.5, 0, 1], at=10 * RATE)
        client.advance(11 * RATE)
        daemon.stop()
        output, error = monitor.communicate(timeout=PATIENCE)
        assert monitor.returncode == 1 and "offline" in error
        return [line for line in output.splitlines() if "999" not in line]
    return watch


def test_monitor_prints_commands_and_events(watch):
    lines = [" ".join(line.split()) for line in watch()]
    for game in "game", r"other\x1b":
        assert any(line.startswith(f"10.000 {game} > voice.play sound=beep voice=7 "
                                   "position=0.5,0,1") for line in lines), lines
        assert any(f"{game} < voice.ended" in line and "reason=finished" in line for line in lines)


def test_monitor_filters_by_client_and_method(watch, client):
    lines = [json.loads(line) for line in watch("--json", "--client", "game", "--method", "voice")]
    assert [(line["event"], line.get("method")) for line in lines] == [
        ("command", "voice.play"), ("voice.ended", None)]
    assert {line["client"] for line in lines} == {client.hello["client"]}
    assert lines[0]["frame"] == 10 * RATE and lines[0]["params"]["position"] == [0.5, 0, 1]


def test_monitor_filters_by_pattern(watch):
    lines = [json.loads(line) for line in watch("--json", "--method", "*.stop,sound.lo*")]
    assert [line["method"] for line in lines] == ["sound.load"] * 2


def test_subscribe_prints_a_topic_until_interrupted(start_daemon, start_ctl):
    daemon = start_daemon(output="none", manual_clock=False)
    daemon.connect().call("music.play", data=wav_bytes(tone(1000, RATE)))
    meters = start_ctl(daemon, "subscribe", "meters", "--json")
    events = map(json.loads, meters.stdout)
    assert next(each for each in events if each["event"] == "meters")["peak"].keys() == {"FL", "FR"}
    meters.send_signal(signal.SIGINT)
    assert meters.wait(PATIENCE) == 0


def test_a_modder_opens_the_game_and_an_effect_just_plays(start_daemon, tmp_path):
    effects = {69: ff8.pcm_effect(tone(700, RATE // 10)), 70: ff8.pcm_effect(tone(900, 480))}
    ff8.write_tree(tmp_path / "game", ff8.game_files(effects))
    daemon = start_daemon()
    daemon.ctl("ff8", "open", "game", cwd=tmp_path)
    assert "channel: 24" in daemon.ctl("ff8", "sfx-play", 69).stdout
    daemon.ctl("clock", "advance", RATE // 10)
    assert frequency(daemon.finish()["FL"]) == pytest.approx(700, abs=1)
