"""The DOS game of client-lib/examples."""

import pytest
from builders.dls import key_hertz, sine_bank
from builders.recordings import u8
from builders.scores import end, xmi, xmi_note
from harness import BUILD, level, peak, run, tone
from music_session import PLAIN, assert_melody, during, level_at


def test_the_dos_game(start_daemon, tmp_path):
    files = {
        "sines.dls": sine_bank(),
        "ffsnd.conf": f"instruments = {tmp_path}/sines.dls\n".encode(),
        "MUSIC.XMI": xmi([xmi_note(0, 24, 57), end(48)], [xmi_note(12, 24, 64), end(60)]),
        "SHOT.RAW": u8(tone(2000, 11025, rate=11025)),
        "HIT.RAW": u8(tone(3000, 4410, rate=11025)),
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    daemon = start_daemon(config=tmp_path / "ffsnd.conf")
    result = run(BUILD / "client-lib/examples/dos_game", "music.xmi", "shot.raw", "hit.raw",
                 cwd=tmp_path, env=daemon.env)
    assert result.stdout.split()[1::2] == list("011102")
    left = daemon.finish()["FL"]

    assert_melody(during(left, 0, 0.99), [(0, 57), (0.4, 57), (0.8, 57)])
    music = [level_at(left, time, key_hertz(57)) / PLAIN for time in (0.9, 1.7 - 0.05)]
    assert music == pytest.approx([1, 0.25], rel=0.05)
    for start, levels in ((1.05, [0.5, 0]), (1.35, [0, 0.5])):
        effects = [level(during(left, start, start + 0.2), hertz) for hertz in (2000, 3000)]
        assert effects == pytest.approx(levels, abs=0.01)
    assert peak(during(left, 2.01, 2.5)) == 0
    assert_melody(during(left, 2.5, 4), [(0.1, 64, 0.2)])
    assert level_at(left, 2.7, key_hertz(64)) == pytest.approx(PLAIN, rel=0.03)
