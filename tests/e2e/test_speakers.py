import numpy as np
import pytest
from acoustics import click_db
from harness import RATE, db, level, onset, peak, refused, tone, wait_until, wav_bytes
from mixer_session import IMPULSE, MixerSession, around

pytestmark = pytest.mark.no_tsan

HALF = np.sqrt(0.5)
TONES = {"FL": 400, "FR": 600, "FC": 800, "LFE": 1000, "RL": 1200, "RR": 1400, "SL": 1600,
         "SR": 1800}


def gains(render, hertz, amplitude=0.5):
    """Of the speakers that play this tone."""
    levels = {speaker: level(render[speaker], hertz) / amplitude for speaker in render.speakers}
    return {speaker: gain for speaker, gain in levels.items() if gain > 1e-3}


def about(**expected):
    return pytest.approx(expected, abs=2e-3)


def play_music(mixer, left, right):
    data = wav_bytes(np.column_stack([tone(left, RATE, 0.25), tone(right, RATE, 0.25)]))
    mixer.game.call("music.play", data=data)


@pytest.mark.parametrize("device, expected", [
    ("5.1", {"FC": {"FC": 1}, "LFE": {"LFE": 1}, "RL": {"RL": 1}, "SR": {"RR": 1}}),
    ("quad", {"FC": {"FL": HALF, "FR": HALF}, "LFE": {}, "RL": {"RL": 1}, "SR": {"RR": 1}}),
    ("stereo", {"FL": {"FL": 1}, "FC": {"FL": HALF, "FR": HALF}, "LFE": {}, "RL": {"FL": HALF},
                "SR": {"FR": HALF}}),
    ("mono", {"FL": {"FC": HALF}, "FC": {"FC": 1}, "RL": {"FC": 0.5}}),
])
def test_a_forced_layout_is_folded_onto_the_device_by_bs_775(start_daemon, device, expected):
    mixer = MixerSession(start_daemon(layout=device))
    mixer.set_output(layout="7.1")
    output = mixer.output()
    assert (output["layout"], output["device_layout"]) == ("7.1", device)
    assert "folded down" in output["reason"]
    for speaker, hertz in TONES.items():
        mixer.play_tone(hertz, 0.1, speakers={speaker: 1})
    steady = mixer.listen()
    render = mixer.finish()[steady]
    for speaker, heard in expected.items():
        assert gains(render, TONES[speaker], 0.1) == about(**heard)


def test_a_smaller_layout_leaves_the_other_speakers_silent(start_daemon):
    mixer = MixerSession(start_daemon(layout="5.1"))
    mixer.play_tone(1000, position=around(110))
    before = mixer.listen()
    mixer.set_output(layout="stereo")
    after = mixer.listen()
    render = mixer.finish()
    assert render[before].sounding() == {"RR"}
    assert "FR" in render[after].sounding() <= {"FL", "FR"}


def test_each_speaker_has_its_own_trim_and_delay(start_daemon):
    mixer = MixerSession(start_daemon(layout="quad"))
    mixer.set_output(trim_db={"FR": -6, "RL": 3}, delay_ms={"RL": 2.5})
    mixer.set_output(delay_ms={"RR": 50})
    assert mixer.output()["delay_ms"] == {"RL": 2.5, "RR": 50}
    mixer.play(IMPULSE, speakers=dict.fromkeys(["FL", "FR", "RL", "RR"], 1), at=1000)
    mixer.run(4800)
    render = mixer.finish()
    assert [onset(render[name]) for name in render.speakers] == [1000, 1000, 1120, 3400]
    assert [db(peak(render[name]) / 0.5) for name in render.speakers] == pytest.approx(
        [0, -6, 3, 0], abs=0.01)


@pytest.mark.parametrize("hertz", [30, 80, 160, 1000])
def test_the_crossover_is_linkwitz_riley_of_the_fourth_order(start_daemon, hertz):
    mixer = MixerSession(start_daemon(layout="5.1"))
    mixer.set_output(crossover_hz=80)
    mixer.play_tone(hertz, speakers={"RL": 1})
    mixer.run(RATE // 4)
    steady = mixer.run(RATE // 2)
    render = mixer.finish()[steady]
    low = 1 / (1 + (hertz / 80) ** 4)
    assert level(render["LFE"], hertz) / 0.5 == pytest.approx(low, abs=2e-3)
    assert level(render["RL"], hertz) / 0.5 == pytest.approx(1 - low, abs=2e-3)
    assert level(render["RL"] + render["LFE"], hertz) == pytest.approx(0.5, abs=1e-3)


@pytest.mark.parametrize("change", [{"layout": "quad"}, {"layout": "5.1", "disabled": ["LFE"]}])
def test_without_a_subwoofer_the_bass_stays_and_the_reason_says_so(start_daemon, change):
    mixer = MixerSession(start_daemon(layout=change["layout"]))
    mixer.set_output(crossover_hz=200, **change)
    assert "for want of an LFE" in mixer.output()["reason"]
    mixer.play_tone(50, speakers={"FL": 1})
    steady = mixer.listen(RATE // 4)
    assert gains(mixer.finish()[steady], 50) == about(FL=1)


def test_upmix_takes_music_to_the_rears_but_not_effects(start_daemon):
    mixer = MixerSession(start_daemon(layout="quad"))
    play_music(mixer, 400, 600)
    mixer.play_tone(1000, 0.25, pan=-1)
    plain = mixer.listen()
    mixer.set_output(upmix=True)
    spread = mixer.listen()
    render = mixer.finish()
    assert gains(render[plain], 400, 0.25) == about(FL=1)
    assert gains(render[spread], 400, 0.25).keys() == {"FL", "RL"}
    assert gains(render[spread], 600, 0.25).keys() == {"FR", "RR"}
    assert gains(render[spread], 400, 0.25)["RL"] >= 0.5
    assert gains(render[spread], 1000, 0.25) == about(FL=1)


@pytest.mark.parametrize("dead", ["FL", "FC", "RR"])
def test_points_keep_their_power_around_a_dead_speaker(start_daemon, dead):
    mixer = MixerSession(start_daemon(layout="5.1"))
    mixer.set_output(disabled=[dead])
    voice = mixer.play_tone(1000, position=around(0))
    spans = []
    for degrees in range(0, 360, 30):
        mixer.game.call("voice.set", voice=voice, position=around(degrees))
        spans.append(mixer.listen(960))
    render = mixer.finish()
    assert peak(render[dead]) == 0
    for span in spans:
        assert np.linalg.norm(list(gains(render[span], 1000).values())) == pytest.approx(0.5, 0.01)


def test_what_is_meant_for_a_dead_speaker_comes_from_another(start_daemon):
    mixer = MixerSession(start_daemon(layout="5.1"))
    mixer.play_tone(1000, speakers={"FC": 1})
    mixer.set_output(disabled=["FC"])
    dead = mixer.listen()
    mixer.set_output(disabled=[])
    mended = mixer.listen()
    render = mixer.finish()
    assert gains(render[dead], 1000) == about(FL=HALF, FR=HALF)
    assert gains(render[mended], 1000) == about(FC=1)


@pytest.mark.parametrize("there, back", [
    ({"layout": "stereo"}, {"layout": "5.1"}),
    ({"layout": "mono"}, {"layout": "7.1"}),
    ({"layout": "headphones"}, {"layout": "quad"}),
    ({"trim_db": {"FL": -60, "RR": 6}}, {"trim_db": {"FL": 0, "RR": 0}}),
    ({"delay_ms": {"FL": 12.5, "RR": 50}}, {"delay_ms": {"FL": 1, "RR": 0}}),
    ({"crossover_hz": 500}, {"crossover_hz": 0}),
    ({"upmix": True}, {"upmix": False}),
    ({"disabled": ["FL", "RR"]}, {"disabled": []}),
], ids=str)
def test_no_change_clicks(start_daemon, there, back):
    mixer = MixerSession(start_daemon(layout="5.1"))
    play_music(mixer, 110, 170)
    mixer.play_tone(130, position=around(120))
    mixer.run(2400)
    for frames in (5000, 4321, 64, 130, 3777, 5000):
        mixer.set_output(**there)
        mixer.run(frames)
        there, back = back, there
    assert click_db(mixer.finish().samples) < -50


def test_the_devices_are_listed_and_one_can_be_chosen(start_daemon, pipewire):
    daemon = start_daemon(pipewire=pipewire)
    mixer = MixerSession(daemon)
    devices = {device["name"]: device for device in mixer.operator.call("output.list")["devices"]}
    assert {name: device["layout"] for name, device in devices.items()} == {
        "rig-stereo": "stereo", "rig-headphones": "headphones", "rig-quad": "quad",
        "rig-5.1": "5.1", "rig-5.1-side": "5.1", "rig-7.1": "7.1"}
    assert [name for name, device in devices.items() if device["default"]] == ["rig-stereo"]
    with refused("not_found", "rig-qaud", "the nearest is rig-quad"):
        mixer.set_output(device="rig-qaud")

    mixer.play_tone(1000, position=around(-135))
    mixer.set_output(device="rig-quad")
    mixer.game.wait_event("output.changed", device="rig-quad", layout="quad", state="running")
    with pipewire.record("quad") as recording:
        recording.wait_frames(RATE // 4)
    assert recording.render.sounding() == {"RL"}

    assert "warning: layout" not in daemon.log()
    pipewire.control("remove", "quad")
    wait_until(lambda: mixer.output()["device"] == "rig-stereo")
    assert "the chosen device rig-quad is absent" in mixer.output()["reason"]
    assert "warning: layout stereo" in daemon.log()


def test_a_side_labelled_device_is_trimmed_by_either_name(start_daemon, start_pipewire):
    pipewire = start_pipewire("5.1-side")
    mixer = MixerSession(start_daemon(pipewire=pipewire))
    mixer.set_output(trim_db={"RL": -6, "SR": -12})
    mixer.play_tone(1000, speakers={"RL": 1, "RR": 1})
    with pipewire.record("5.1-side") as recording:
        recording.wait_frames(RATE // 2)
    render = recording.render
    assert render.sounding() == {"SL", "SR"}
    assert [db(peak(render[name]) / 0.5) for name in ("SL", "SR")] == pytest.approx(
        [-6, -12], abs=0.1)


@pytest.mark.parametrize("first, second", [("SL", "RL"), ("RL", "SL")])
def test_the_last_value_wins_under_either_name_of_a_surround(start_daemon, first, second):
    daemon = start_daemon(layout="5.1")
    with daemon.operator() as operator:
        for trim_db in -6, 0:
            operator.call("output.set", trim_db={first: -20}, delay_ms={first: 5})
            operator.call("output.set", trim_db={second: trim_db}, delay_ms={second: 0})
            output = operator.call("status")["output"]
            assert output["trim_db"] == ({second: trim_db} if trim_db else {})
            assert output["delay_ms"] == {}
