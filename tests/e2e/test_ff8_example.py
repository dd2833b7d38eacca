"""The example that goes field, battle, field."""

import numpy as np
import pytest

from builders.ff8 import pcm_effect, write_tree
from ff8_game import game_files, keys_heard, segment
from harness import BUILD, RATE, level, run, tone, wav_bytes
from builders.segments import QUARTER, note

EXAMPLE = BUILD / "client-lib/examples/ff8_battle"
KEYS = {"field, first": 69, "field, later": 74, "battle": 64, "victory": 60}
WIND, HUM, BLOW = 2000, 3000, 4000


def test_the_field_resumes_after_the_battle(daemon, tmp_path):
    field = segment(note(0, 3 * QUARTER, KEYS["field, first"]),
                    note(4 * QUARTER + 100, 3 * QUARTER, KEYS["field, later"]))
    write_tree(tmp_path, game_files(
        effects={69: pcm_effect(tone(HUM, 4800, 0.1), loop=(0, 0)),
                 217: pcm_effect(tone(BLOW, RATE // 2, 0.1))},
        segments={"041s-field.sgt": field},
        streams={"011-wind.wav": wav_bytes(tone(WIND, 4800, 0.1))}))
    assert run(EXAMPLE, tmp_path, 2, env=daemon.env).stderr == ""
    render = daemon.finish()

    def at(seconds):
        return render[round(seconds * RATE):][:RATE // 5]

    def sides(seconds, hertz):
        return np.array([level(at(seconds)[side], hertz) for side in ("FL", "FR")]) / 0.1

    assert [keys_heard(at(seconds), KEYS) for seconds in (0.4, 2.4, 3.2, 4.4)] == [
        {"field, first"}, {"battle"}, {"victory"}, {"field, later"}]
    for start in 0, 4:
        assert sides(start + 0.4, WIND) == pytest.approx([64 / 127] * 2, abs=0.01)
        assert sides(start + 0.4, HUM) == pytest.approx([1, 0.5], abs=0.03)
        assert sides(start + 1.4, HUM) == pytest.approx([0.5, 1], abs=0.03)
    assert max(*sides(2.2, WIND), *sides(2.2, HUM)) < 0.001
    assert [*sides(2.2, BLOW), *sides(2.7, BLOW)] == pytest.approx([1, 0.5, 0.5, 1], abs=0.01)


def test_a_wrong_folder_is_explained(daemon, tmp_path):
    assert "Data/Sound/audio.fmt" in run(EXAMPLE, tmp_path, env=daemon.env, status=1).stderr
