"""The scene that ./dev demo plays."""

import sys

import pytest
from harness import BUILD, RATE, ROOT, peak, read_wav, rms, run

pytestmark = pytest.mark.no_tsan

DEMO = [sys.executable, ROOT / "demo/demo.py", BUILD]


@pytest.mark.parametrize("has_library", [True, False], ids=["no server", "not even installed"])
def test_without_pipewire_it_writes_a_file_and_says_so(tmp_path, monkeypatch, has_library):
    if not has_library:
        monkeypatch.setenv("PIPEWIRE_MODULE_DIR", str(tmp_path))
    assert f"is in {tmp_path}/demo.wav" in run(*DEMO, tmp_path).stdout
    scene = read_wav(tmp_path / "demo.wav")
    assert scene.sounding() == {"FL", "FR", "FC", "RL", "RR"} and peak(scene.samples) < 0.9

    def loudest_second(speaker):
        return max(range(15), key=lambda second: rms(scene[speaker][second * RATE:][:RATE]))

    # The music is in front, so the others tell where the effect is: clockwise, from ahead.
    assert loudest_second("FC") in (2, 11) and loudest_second("RR") == 5
    assert loudest_second("RL") == 8
    assert all(rms(scene["FL"][second * RATE:][:RATE]) > 0.01 for second in range(14))


def test_with_pipewire_it_plays_there(tmp_path, start_pipewire):
    pipewire = start_pipewire("quad")
    with pipewire.record("quad") as recording:
        assert "Playing on rig-quad (quad)" in pipewire.run(*DEMO, tmp_path).stdout
    assert recording.render.sounding(0.1) == {"FL", "FR", "RL", "RR"}
    assert not (tmp_path / "demo.wav").exists()
