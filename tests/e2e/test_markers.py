"""The cue points of a WAV file, as events of voices and of music."""

import numpy as np
import pytest
from harness import RATE, wav_bytes

CUES = [(3000, b"late"), (0, b"top"), (1000, "d\u00e9but".encode()), (2000, None),
        (4000, b"after"), (5000, b"end"), (5001, b"beyond")]


def told(client, name):
    return [(event["frame"], event["text"]) for event in client.take_events(name)]


def play(client, noun, data, **params):
    if noun == "music":
        client.call("music.play", data=data, **{"loop": "loop_count" in params, **params})
    else:
        client.call("sound.load", sound="s", data=data)
        client.call("voice.play", sound="s", voice=7, **params)


@pytest.mark.parametrize("noun", ["voice", "music"])
@pytest.mark.parametrize("rate, params, expected", [
    (RATE, {}, [(0, "top"), (1000, "début"), (2000, ""), (3000, "late"), (4000, "after"),
                (4999, "end")]),
    (RATE, {"loop_count": 2, "gain": 0},
     [(0, "top"), (1000, "début"), (2000, ""), (3000, "late"), (4000, "début"), (5000, ""),
      (6000, "late"), (7000, "after"), (7999, "end")]),
    (12000, {"pitch": 2, "offset_ms": 200},
     [(1200, "late"), (3200, "after"), (5198, "end")]),
])
def test_markers_come_on_their_frames(client, noun, rate, params, expected):
    data = wav_bytes(np.full(5000, 0.1), rate, cues=CUES, loop=(1000, 4000))
    play(client, noun, data, at=37, **{"loop": "loop_count" in params, **params})
    client.advance(10000)
    assert told(client, f"{noun}.marker") == [(37 + frame, text) for frame, text in expected]


def test_a_marker_is_not_told_early_and_a_seek_skips_it(client):
    play(client, "voice", wav_bytes(np.full(5000, 0.1), cues=CUES), offset_ms=1)
    client.advance(951)
    assert told(client, "voice.marker") == []
    client.advance(9)
    assert client.wait_event("voice.marker", voice=7)["position_ms"] == pytest.approx(1000 / 48)
    client.call("voice.seek", voice=7, frame=3500)
    client.advance(1000)
    assert told(client, "voice.marker") == [(1460, "after")]


def test_a_loop_shorter_than_a_block_tells_each_pass_up_to_the_limit(client):
    play(client, "voice", wav_bytes(np.full(10, 0.1), cues=[(0, b"x")]), loop=True, pitch=1.25)
    client.advance(4000)
    assert told(client, "voice.marker") == [(8 * n, "x") for n in range(256)]


def test_damaged_cues_leave_the_sound_and_the_rest(client):
    data = wav_bytes(np.full(5000, 0.1), cues=[(10, b"\xff" + b"a" * 400), (20, b"cut short")])
    play(client, "voice", data.replace(b"cue 4\0\0\0\2\0", b"cue 4\0\0\0\xff\xff")[:-7])
    client.advance(100)
    (_, first), second = told(client, "voice.marker")
    assert first[1:] == "a" * 254 and second == (20, "cut")


def test_the_library_gives_the_voice_and_the_text(daemon, start_game, tmp_path):
    (tmp_path / "line.wav").write_bytes(wav_bytes(np.full(5000, 0.1), cues=[(300, b"blink")]))
    game = start_game(daemon.socket, go="""
        OK(ffsnd_sound_load(audio, "line", "line.wav", NULL, NULL));
        ffsnd_voice_play(audio, "line", VOICE(.voice = 5));
        OK(ffsnd_clock_advance(audio, 1000));
        SAY(FFSND_EVENT_VOICE_MARKER);""")
    kind, = game.run("go")
    event = game.wait_event("voice.marker")
    assert [event[key] for key in ("type", "voice", "frame", "text")] == [kind, 5, 300, "blink"]


def test_a_virtual_voice_has_its_markers_and_counts_for_its_sound(daemon):
    game = daemon.connect(name="game", private=True, voices=1)
    game.call("sound.load", sound="s", data=wav_bytes(np.full(9000, 0.1), cues=[(7000, b"x")]))
    game.call("sound.set", sound="s", max_voices=2)
    for voice, priority in (1, 0), (2, 9), (3, 0):
        game.call("voice.play", sound="s", voice=voice, priority=priority, virtual=True)
        game.advance(1000)
    assert game.call("voice.status", voice=3)["state"] == "virtual"
    game.advance(6500)
    assert told(game, "voice.marker") == [(8000, "x"), (9000, "x")]
    assert game.wait_event("voice.ended", voice=1)["reason"] == "replaced"
