"""An untidy file gets a `warning` in the answer, and one line in the log."""

import json

from builders.recordings import chunk, s16, wave, wave_format
from harness import wav_bytes
from decoding import noise

SAMPLES = noise(2000)
UNFINISHED = wave(chunk(b"fmt ", wave_format()), chunk(b"data", s16(SAMPLES), 0), claim=0)


def answers(client, path):
    client.call("bank.load", bank="b", path=path.parent)
    return [client.call("sound.load", sound="s", path=path),
            client.call("sound.info", sound="s"),
            client.call("sound.info", sound=f"b/{path.stem}"),
            client.call("music.info", path=path),
            client.call("music.play", path=path),
            client.call("music.crossfade", path=path)]


def test_every_answer_has_the_warning_and_the_log_has_it_once(daemon, client, tmp_path):
    path = tmp_path / "take.wav"
    path.write_bytes(UNFINISHED)
    warning, = {answer["warning"] for answer in answers(client, path)}
    assert warning.startswith("take.wav: ") and "never filled in" in warning
    batch = client.call("batch", calls=[["music.play", {"path": str(path)}]])
    assert batch.keys() == {"results"}
    client.advance(64)
    client.call("music.seek", position_ms=10)
    assert daemon.log().count("never filled in") == 1 and str(path) in daemon.log()


def test_a_tidy_file_has_none(daemon, client, tmp_path):
    path = tmp_path / "take.wav"
    path.write_bytes(wav_bytes(SAMPLES))
    assert not any("warning" in answer for answer in answers(client, path))
    assert "take.wav" not in daemon.log()


def test_the_warning_names_each_untidy_stem(client, tmp_path):
    stems = {"bass.wav": UNFINISHED, "drums.wav": wav_bytes(SAMPLES), "lead.wav": UNFINISHED}
    for name, content in stems.items():
        (tmp_path / name).write_bytes(content)
    warning = client.call("music.play", stems=[str(tmp_path / name) for name in stems])["warning"]
    assert [name in warning for name in stems] == [True, False, True]


def test_ffsndctl_shows_it(start_daemon, start_ctl, tmp_path):
    daemon, path = start_daemon(output="none", manual_clock=False), tmp_path / "take.wav"
    path.write_bytes(UNFINISHED)
    assert "warning: take.wav: " in daemon.ctl("music", "info", path).stdout
    for as_music in [], ["--channel", 0]:
        out, errors = start_ctl(daemon, "play", path, "--json", *as_music).communicate()
        assert errors == f"ffsndctl: warning: {json.loads(out)['warning']}\n"


def test_the_library_gives_it(daemon, start_game, tmp_path):
    (tmp_path / "take.wav").write_bytes(UNFINISHED)
    (tmp_path / "tidy.wav").write_bytes(wav_bytes(SAMPLES))
    game = start_game(daemon.socket, ask="""
        struct ffsnd_sound_info_result sound = {.size = sizeof(sound)};
        struct ffsnd_music_info_result music = {.size = sizeof(music)};
        OK(ffsnd_sound_load(audio, "s", "take.wav", NULL, &sound));
        SAY(sound.warning);
        OK(ffsnd_music_info(audio, "take.wav", NULL, &music));
        SAY(music.format), SAY(music.warning);
        OK(ffsnd_sound_load(audio, "s", "tidy.wav", NULL, &sound));
        SAY(strlen(sound.warning) == 0);""")
    warning = "take.wav: its sizes were never filled in"
    assert game.run("ask") == [warning, "wav", warning, 1]
