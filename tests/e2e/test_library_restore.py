"""A game on libffsnd outlives its daemon, with no code of its own for that."""

import os
import signal
import socket
import time

import ff8_game
import numpy as np
import pytest
from builders import ff8, ps2, scores
from harness import (PATIENCE, RATE, ROOT, SANITIZED, frequency, level, peak, tone, wait_until,
                     write_wav)

OFFLINE = -100
LOAD = 'ffsnd_sound_load(audio, "tone", "tone.wav", NULL, NULL);'
SYNC = "OK(ffsnd_sync(audio));"
SCENE = """
    static float samples[4800];
    for (int i = 0; i < 4800; i++) {
        samples[i] = i % 16 < 8 ? 0.05f : -0.05f;
    }
    ffsnd_sound_load(audio, "tone", "tone.wav", NULL, NULL);
    ffsnd_sound_load_data(audio, "square", samples, sizeof(samples),
        WITH(sound_options, .raw_format = FFSND_FORMAT_F32, .raw_rate = 48000), NULL);
    ffsnd_bank_load(audio, "bank", "bank");
    ffsnd_group_set(audio, "world", 4, 7, FFSND_STEAL_NONE);
    ffsnd_listener_set(audio, WITH(listener_options, .position = ffsnd_vector(1, 0, 0)));
    ffsnd_listener_set(audio, WITH(listener_options, .forward = ffsnd_vector(0, 0, -1)));
    ffsnd_bus_set(audio, FFSND_BUS_SFX, WITH(bus_options, .gain = ffsnd_float(0.5f)));
    ffsnd_bus_duck(audio, FFSND_BUS_SFX, FFSND_BUS_SPEECH, NULL);
    ffsnd_reverb_set(audio, "spu.room", WITH(reverb_options, .unit = 1));
    ffsnd_reverb_set(audio, NULL, WITH(reverb_options, .unit = 1, .gain = ffsnd_float(0.5f)));

    voices[0] = ffsnd_voice_play(audio, "tone", VOICE(LOOPING, .group = "world",
        .pan = ffsnd_float(-1), .reverb = ffsnd_float(1), .reverb_unit = ffsnd_int(1)));
    ffsnd_voice_set(audio, voices[0], VOICE(.position = ffsnd_vector(3, 0, 2)));
    ffsnd_voice_set_many(audio, WITH(target, .group = "world"), VOICE(.pitch = ffsnd_float(1.5f)));
    ffsnd_batch_begin(audio);
    voices[1] = ffsnd_voice_play(audio, "square", VOICE(LOOPING, .bus = FFSND_BUS_SPEECH,
        .slot = ffsnd_int(9), .position = ffsnd_vector(0, 0, 1)));
    ffsnd_voice_set(audio, voices[1], VOICE(.pan = ffsnd_float(1)));
    ffsnd_batch_end(audio, 0);
    voices[2] = ffsnd_voice_play(audio, "bank/hum", VOICE(.slot = ffsnd_int(10) @));
    ffsnd_voice_set_many(audio, WITH(target, .slots = (int[]){10}, .slot_count = 1),
        VOICE(.gain = ffsnd_float(0.5f)));
    ffsnd_bus_set(audio, FFSND_BUS_SPEECH, WITH(bus_options, .blocked = ffsnd_bool(true)));
    """
# Long enough for the duck and the room to settle.
SETTLE = "OK(ffsnd_clock_advance(audio, 96000));"


@pytest.fixture(autouse=True)
def files(tmp_path):
    write_wav(tmp_path / "tone.wav", tone(1000, RATE // 10, 0.25))
    (tmp_path / "bank").mkdir()
    write_wav(tmp_path / "bank/hum.wav", tone(200, RATE // 10, 0.25), loop=(0, RATE // 10))
    # Each sample of the ramp tells its own place in the file.
    write_wav(tmp_path / "ramp.wav", np.arange(30 * RATE) / (100 * RATE))


def restart(daemon, game):
    daemon.kill()
    game.wait_event("disconnected")
    daemon.start()
    game.wait_event("reconnected")
    game.run("sync")


def levels(render):
    return [level(render[speaker][-RATE // 2:], hertz)
            for speaker in render.speakers for hertz in (200, 1000, 1500, 3000)]


def endings(game, name="voice.ended", subject="voice"):
    return sorted((event[subject], event["fields"]["reason"]) for event in game.take_events(name))


def test_every_method_with_a_lasting_effect_has_a_rule(client):
    rules = (ROOT / "client-lib/restore/rules.c").read_text()
    without = {name for name, method in client.call("describe")["methods"].items()
               if f"[METHOD_{name.upper().replace('.', '_')}]" not in rules
               and not method["operator"]}
    assert without == {
        "hello", "describe", "sync", "batch", "status", "clock.get", "clock.advance", "sound.info",
        "sound.list", "stream.write", "stream.status", "stream.flush", "voice.status",
        "music.status", "music.info", "output.list", "replay.call", "replay.land",
        "decoder.open", "decoder.read", "decoder.close"}


def test_the_scene_sounds_the_same_after_each_crash(start_daemon, start_game):
    daemon = start_daemon(layout="quad")
    game = start_game(daemon.socket, scene=SCENE.replace("@", ""), settle=SETTLE, sync=SYNC)
    game.run("scene")
    game.run("settle")
    game.run("sync")  # by now the library has asked whether the hum loops
    before = levels(daemon.finish())
    # The hum in front, the square wave on the right, and the tone behind on the left.
    assert sum(value > 0.005 for value in before) >= 4
    daemon.start()
    game.wait_event("reconnected")
    game.take_events("disconnected")
    game.run("sync")
    for _ in range(3):
        restart(daemon, game)
    game.run("settle")
    assert game.events == []
    slots = {voice["sound"]: voice["slot"] for voice in daemon.operator().call("status")["voices"]}
    assert slots == {"tone": 4, "square": 9, "bank/hum": 10}
    joined = daemon.connect(join="game")
    joined.call("voice.play", sound="tone", bus="speech")
    joined.advance(64)
    assert joined.wait_event("voice.ended")["reason"] == "dropped"
    assert levels(daemon.finish()) == pytest.approx(before, abs=2e-4)


def test_a_game_that_starts_first_sounds_as_if_it_had_not(start_daemon, start_game):
    heard = []
    for early in False, True:
        daemon = start_daemon(layout="quad")
        if early:
            daemon.stop()
        game = start_game(daemon.socket, scene=SCENE.replace("@", ", LOOPING"), settle=SETTLE)
        game.run("scene")
        if early:
            daemon.start()
            game.wait_event("reconnected")
        game.run("settle")
        assert game.events == []
        game.close()
        heard.append(levels(daemon.finish()))
    assert max(heard[0]) > 0.02 and heard[1] == pytest.approx(heard[0], abs=2e-4)


def test_every_voice_ends_exactly_once_across_a_crash(daemon, start_game):
    game = start_game(daemon.socket, sync=SYNC, before=LOAD + """
        ffsnd_voice_play(audio, "tone", VOICE(.voice = 1));
        ffsnd_voice_play(audio, "tone", VOICE(.voice = 2, .loop_count = 1000));
        for (int id = 3; id <= 7; id++) {
            ffsnd_voice_play(audio, "tone", VOICE(.voice = id, LOOPING));
        }
        ffsnd_voice_set(audio, 3, VOICE(.loop = ffsnd_bool(false)));
        ffsnd_voice_stop(audio, 4, WITH(stop_options, .fade_ms = 5000));
        OK(ffsnd_clock_advance(audio, 256));""", away="""
        ffsnd_voice_stop(audio, 5, NULL);
        ffsnd_voice_play(audio, "tone", VOICE(.voice = 6, LOOPING));
        ffsnd_voice_play(audio, "tone", VOICE(.voice = 8));
        ffsnd_voice_play(audio, "never loaded", VOICE(.voice = 9, LOOPING));""", after="""
        ffsnd_reset(audio);
        OK(ffsnd_clock_advance(audio, 9600));""")
    game.run("before")
    daemon.kill()
    game.wait_event("disconnected")
    game.run("away")
    assert endings(game) == [(1, "lost"), (2, "lost"), (3, "lost"), (4, "stopped"), (5, "stopped"),
                             (6, "replaced"), (8, "lost")]
    daemon.start()
    game.wait_event("reconnected")
    game.run("after")
    assert endings(game) == [(6, "stopped"), (7, "stopped"), (9, "lost")]
    restart(daemon, game)
    assert endings(game) == [] and daemon.operator().call("status")["voices"] == []


def test_random_play_through_crashes_ends_each_voice_once(daemon, start_game):
    game = start_game(daemon.socket, load="srand(7);" + LOAD, play="""
        for (int i = 0; i < 300; i++) {
            int64_t *voice = &voices[rand() % 8];
            bool batch = rand() % 8 == 0;
            if (batch) {
                ffsnd_batch_begin(audio);
            }
            const char *sound = (const char *[]){"tone", "tone", "late", "missing"}[rand() % 4];
            *voice = ffsnd_voice_play(audio, sound, VOICE(.voice = rand() % 2 * (rand() % 5),
                .loop = ffsnd_bool(rand() % 2), .slot = {rand() % 4, rand() % 4 == 0}));
            SAY(OK(*voice));
            ffsnd_voice_set(audio, voices[rand() % 8], VOICE(.loop = ffsnd_bool(rand() % 2)));
            if (rand() % 3 == 0) {
                ffsnd_voice_stop(audio, voices[rand() % 8], NULL);
            }
            if (batch) {
                ffsnd_batch_end(audio, 0);
            } else if (rand() % 20 == 0) {
                ffsnd_sound_load(audio, "late", rand() % 2 ? "tone.wav" : "absent.wav",
                                 WITH(sound_options, .background = true), NULL);
            } else if (rand() % 20 == 0) {
                ffsnd_clock_advance(audio, rand() % 3000);
            }
        }""", end="ffsnd_reset(audio); OK(ffsnd_clock_advance(audio, 9600));")
    game.run("load")
    played = []
    for _ in range(4):
        played += game.run("play")
        daemon.kill()
        played += game.run("play")
        daemon.start()
        game.wait_event("reconnected")
    played += game.run("play")
    game.run("end")
    assert [voice for voice, _ in endings(game)] == sorted(played)


def test_a_thousand_sounds_all_come_back(daemon, start_game):
    game = start_game(daemon.socket, sync=SYNC, load="""
        ffsnd_set_timeout(audio, FFSND_FOREVER);
        for (int i = 0; i < 1000; i++) {
            char name[16];
            snprintf(name, sizeof(name), "%d", i);
            OK(ffsnd_sound_load_data(audio, name, "four", 4, WITH(sound_options,
                .background = true, .raw_format = FFSND_FORMAT_U8, .raw_rate = 48000), NULL));
        }""")
    game.run("load")
    game.run("sync")
    restart(daemon, game)
    assert game.events == []
    assert len(daemon.connect(join="game").call("sound.list")["sounds"]) == 1000


def test_what_failed_or_was_undone_is_not_restored(daemon, start_game):
    game = start_game(daemon.socket, sync=SYNC, settle=SETTLE, before=LOAD + """
        ffsnd_sound_load(audio, "tone", "absent.wav", NULL, NULL);
        ffsnd_sound_load(audio, "gone", "tone.wav", NULL, NULL);
        ffsnd_sound_unload(audio, "gone");
        ffsnd_bank_load(audio, "bank", "bank");
        ffsnd_bank_unload(audio, "bank");
        ffsnd_voice_play(audio, "tone", VOICE(.voice = 1, LOOPING, .pan = ffsnd_float(1)));
        ffsnd_voice_set(audio, 1, VOICE(.gain = ffsnd_float(2)));
        ffsnd_voice_set(audio, 1, VOICE(.gain = ffsnd_float(NAN), .pan = ffsnd_float(-1)));
        ffsnd_bus_set(audio, FFSND_BUS_SFX, WITH(bus_options, .gain = ffsnd_float(99)));
        ffsnd_music_play(audio, "ramp.wav", NULL);
        ffsnd_music_stop(audio, FFSND_CHANNEL_DEFAULT, WITH(stop_options, .fade_ms = 5000));
        ffsnd_music_play(audio, "absent.wav", MUSIC(.channel = ffsnd_int(1)));""" + SYNC)
    game.run("before")
    assert len(game.take_events("error")) == 3
    restart(daemon, game)
    game.run("settle")
    assert game.take_events("error") == []
    assert daemon.connect(join="game").call("sound.list")["sounds"] == ["tone"]
    render = daemon.finish()
    assert render.sounding() == {"FR"} and level(render["FR"], 1000) == pytest.approx(0.5, rel=0.01)


def test_a_file_that_has_gone_is_reported_once(daemon, start_game, tmp_path):
    game = start_game(daemon.socket, sync=SYNC, before=LOAD + """
        ffsnd_voice_play(audio, "tone", VOICE(.voice = 1, LOOPING));
        ffsnd_music_play(audio, "tone.wav", MUSIC(.channel = ffsnd_int(1)));""" + SYNC)
    game.run("before")
    (tmp_path / "tone.wav").unlink()
    for _ in range(2):
        restart(daemon, game)
    assert sorted(error["method"] for error in game.take_events("error")
                  if "tone.wav" in error["text"] and error["method"] != "voice.play") == [
        "music.play", "sound.load"]
    assert [voice for voice, _ in endings(game)] == [1]
    assert endings(game, "music.ended", "channel") == [(1, "lost")]


def music_lead(operator, channel):
    """Seconds from the monotonic clock to the music's position, or None if it is not playing."""
    before = time.monotonic()
    music = operator.call("music.status", channel=channel)
    if music["state"] == "playing" and time.monotonic() - before < 0.01:
        return music["position_ms"] / 1000 - before


def test_music_is_back_within_500_ms_and_within_100_ms_of_its_place(start_daemon, start_game):
    daemon = start_daemon(output="none", manual_clock=False)
    game = start_game(daemon.socket, scene=SCENE.replace("@", "") + """
        ffsnd_music_play(audio, "ramp.wav", MUSIC(.channel = ffsnd_int(1), .offset_ms = 2000));""")
    game.run("scene")
    game.wait_event("music.position")
    operator = daemon.operator()
    before = wait_until(lambda: music_lead(operator, 1))
    slack = 4 if SANITIZED else 1
    for absence in 0, 0.7:  # the second is long enough for the slowest retries
        daemon.kill()
        time.sleep(absence)
        daemon.start()
        listening = time.monotonic()
        operator = daemon.operator()
        wait_until(lambda: music_lead(operator, 1) and len(operator.call("status")["voices"]) == 3)
        assert time.monotonic() - listening < 0.5 * slack
        time.sleep(0.1 * slack)
        assert wait_until(lambda: music_lead(operator, 1)) == pytest.approx(before, abs=0.1 * slack)


@pytest.mark.parametrize("hold", [
    "ffsnd_music_set(audio, FFSND_CHANNEL_DEFAULT, WITH(music_set_options, .paused = paused));",
    "ffsnd_bus_set(audio, FFSND_BUS_MUSIC, WITH(bus_options, .paused = paused));",
    "ffsnd_bus_set(audio, FFSND_BUS_MASTER, WITH(bus_options, .paused = paused));"])
def test_paused_music_keeps_its_place_its_channel_and_its_gain(daemon, start_game, hold):
    game = start_game(daemon.socket, sync=SYNC, before="""
        struct ffsnd_optional_bool paused = ffsnd_bool(true);
        ffsnd_music_play(audio, "tone.wav", NULL);
        ffsnd_music_crossfade(audio, "ramp.wav", MUSIC(.fade_ms = 3000));""" + SYNC + hold + """
        ffsnd_music_seek(audio, FFSND_CHANNEL_DEFAULT, 20000, 0);
        ffsnd_music_set(audio, 1, WITH(music_set_options, .gain = ffsnd_float(2)));""" + SYNC,
                      after="struct ffsnd_optional_bool paused = ffsnd_bool(false);" + hold
                      + "OK(ffsnd_clock_advance(audio, 4800));")
    game.run("before")
    time.sleep(0.1)
    restart(daemon, game)
    game.run("after")
    assert endings(game, "music.ended", "channel") == [(0, "lost")]
    assert [music["state"] for music in daemon.operator().call("status")["music"]] == [
        "stopped", "playing"]
    assert daemon.finish()["FL"][-1] == pytest.approx(2 * 20.1 / 100, abs=2e-4)


@pytest.mark.parametrize("between", [
    'ffsnd_music_crossfade(audio, "tone.wav", MUSIC(.on = FFSND_ON_END));',
    'ffsnd_music_play(audio, "tone.wav", MUSIC(.channel = ffsnd_int(1)));'
    "ffsnd_music_stop(audio, 1, NULL);"], ids=["cued", "stopped"])
def test_a_crossfade_comes_back_on_the_channel_that_the_daemon_chose(daemon, start_game, between):
    game = start_game(daemon.socket, settle=SETTLE, sync=SYNC, before=f"""
        ffsnd_music_play(audio, "ramp.wav", NULL); {SYNC} {between} {SYNC}
        ffsnd_music_crossfade(audio, "ramp.wav", NULL); {SETTLE}""")

    def states():
        return [music["state"] for music in daemon.operator().call("status")["music"]]

    game.run("before")
    assert states() == ["stopped", "playing"]
    restart(daemon, game)
    game.run("settle")
    assert states() == ["stopped", "playing"]


def test_a_ps2_sequence_and_bank_come_back(daemon, start_game, tmp_path):
    hd, bd = ps2.bank([ps2.program_of(ps2.split(ps2.sample()))], [ps2.SINE, ps2.STEADY])
    for name, data in ("a.hd", hd), ("a.bd", bd), ("a.sq", ps2.sq(ps2.track(scores.notes(0, 480)))):
        (tmp_path / name).write_bytes(data)
    game = start_game(daemon.socket, sync=SYNC, settle=SETTLE, before="""
        ffsnd_bank_load(audio, "se", "a.hd");
        ffsnd_voice_play(audio, "se/1", VOICE(LOOPING, .pan_law = FFSND_PAN_BALANCE));
        ffsnd_music_play(audio, "a.sq", MUSIC(.instruments = "a.hd", .synth = FFSND_SYNTH_SPU));
        """ + SYNC)
    game.run("before")
    restart(daemon, game)
    game.run("settle")
    heard = daemon.finish()["FL"][-RATE:]
    assert heard.mean() == pytest.approx(ps2.AMPLITUDE, rel=0.02)
    assert heard.std() == pytest.approx(ps2.AMPLITUDE / np.sqrt(2), rel=0.03)


def test_stems_keep_their_gains_and_music_that_ended_stays_so(daemon, start_game, tmp_path):
    write_wav(tmp_path / "low.wav", tone(200, RATE // 10, 0.25))
    game = start_game(daemon.socket, sync=SYNC, settle=SETTLE, before="""
        ffsnd_music_play(audio, "ramp.wav", MUSIC(.channel = ffsnd_int(1)));
        ffsnd_music_play(audio, "bank/hum.wav", MUSIC(.loop = ffsnd_bool(false)));
        ffsnd_music_play(audio, NULL, MUSIC(.channel = ffsnd_int(0), .stem_count = 2,
                                            .stems = (const char *[]){"low.wav", "tone.wav"}));
        ffsnd_music_set(audio, 0,
            WITH(music_set_options, .stem = ffsnd_int(1), .gain = ffsnd_float(0.5f)));""" + SETTLE)
    game.run("before")
    game.take_events("music.ended")
    restart(daemon, game)
    game.run("settle")
    assert game.take_events("music.ended") == []
    assert levels(daemon.finish())[:2] == pytest.approx([0.25, 0.125], rel=0.01)


def test_final_fantasy_viii_comes_back_in_its_own_units(daemon, start_game, tmp_path):
    ff8.write_tree(tmp_path / "game", ff8_game.game_files(exe=ff8.program()))
    game = start_game(daemon.socket, sync=SYNC, settle=SETTLE, before=f"""
        #define SFX(...) WITH(ff8_sfx_options, __VA_ARGS__)
        #define SONG(id, ...) WITH(ff8_music_options, .song = ffsnd_int(id), __VA_ARGS__)
        OK(ffsnd_ff8_open(audio, "game", NULL, NULL));
        ffsnd_ff8_sfx_master(audio, 80);
        ffsnd_ff8_sfx_play(audio, SFX(.id = ffsnd_int({ff8_game.TONE}), .mask = ffsnd_int(12)), 0);
        ffsnd_ff8_sfx_set(audio, SFX(.mask = ffsnd_int(4), .pan = ffsnd_int(20), .steps = 9));
        ffsnd_ff8_sfx_play(audio, SFX(.id = ffsnd_int({ff8_game.TONE}), .mask = ffsnd_int(1)), 0);
        ffsnd_ff8_sfx_stop(audio, SFX(.mask = ffsnd_int(3)));
        for (int channel = 24; channel <= 29; channel++) {{
            ffsnd_ff8_sfx_play(audio, SFX(.number = ffsnd_int({ff8_game.TONE}),
                .pitch = ffsnd_float(150), .volume = ffsnd_int(90)), NULL);
        }}
        ffsnd_ff8_sfx_stop(audio, SFX(.mask = ffsnd_int(0x1f << 23)));
        ffsnd_ff8_music_play(audio, SONG(5), NULL);
        for (int again = 0; again < 2; again++) {{
            ffsnd_ff8_music_cross(audio, SONG({ff8_game.STEADY_SONG}, .steps = 9), NULL);
        }}
        ffsnd_ff8_music_volume(audio, WITH(ff8_music_options, .volume = ffsnd_int(100)));""")

    def heard():
        game.run("settle")
        render = daemon.finish()
        return [*levels(render), np.mean(render["FL"][-RATE:])]

    game.run("before")
    game.run("settle")
    game.events.clear()
    before = heard()
    assert sum(value > 0.005 for value in before) >= 4
    daemon.start()
    game.wait_event("reconnected")
    assert heard() == pytest.approx(before, abs=2e-4)
    assert {name for name, _ in game.events} <= {"disconnected", "music.position", "music.looped"}


def test_a_stream_is_opened_again_and_its_voice_is_lost(daemon, start_game):
    game = start_game(daemon.socket, sync=SYNC, before="""
        OK(ffsnd_stream_open(audio, "movie", FFSND_FORMAT_U8, 8000, 1));
        ffsnd_voice_play(audio, "movie", VOICE(.voice = 1));""" + SYNC, after="""
        uint8_t samples[8000];
        for (int i = 0; i < 8000; i++) {
            samples[i] = i % 16 < 8 ? 96 : 160;
        }
        ffsnd_stream_write(audio, "movie", samples, sizeof(samples));
        ffsnd_voice_play(audio, "movie", NULL);
        OK(ffsnd_clock_advance(audio, 24000));""")
    game.run("before")
    restart(daemon, game)
    game.run("after")
    assert endings(game) == [(1, "lost")]
    assert frequency(daemon.finish()["FL"]) == pytest.approx(500, abs=0.1)


def test_the_voice_of_a_stream_comes_back_if_it_loops(daemon, start_game):
    game = start_game(daemon.socket, sync=SYNC, before="""
        OK(ffsnd_stream_open(audio, "movie", FFSND_FORMAT_U8, 48000, 1));
        ffsnd_voice_play(audio, "movie", VOICE(LOOPING));""" + SYNC, after="""
        uint8_t samples[4800];
        for (int i = 0; i < 4800; i++) {
            samples[i] = i % 96 < 48 ? 96 : 160;
        }
        ffsnd_stream_write(audio, "movie", samples, sizeof(samples));
        OK(ffsnd_clock_advance(audio, 4800));""")
    game.run("before")
    restart(daemon, game)
    game.run("after")
    assert endings(game) == []
    assert frequency(daemon.finish()["FL"]) == pytest.approx(500, abs=1)


def test_no_call_waits_for_a_daemon_that_is_only_a_listening_socket(daemon, start_game):
    """That is how a daemon looks while systemd restarts it."""
    game = start_game(daemon.socket, away="""
        ffsnd_set_timeout(audio, FFSND_FOREVER);
        SAY(ffsnd_sound_load(audio, "tone", "tone.wav", NULL, NULL));
        SAY(ffsnd_drain(audio, FFSND_FOREVER)), SAY(ffsnd_update(audio));
        SAY(ffsnd_voice_play(audio, "tone", VOICE(.voice = 1, LOOPING)));
        SAY(ffsnd_error_message(audio));""", settle=SETTLE)
    daemon.kill()
    daemon.socket.unlink()
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(daemon.socket))
        listener.listen()
        with listener.accept()[0]:
            *statuses, message = game.run("away")
    assert statuses == [OFFLINE, OFFLINE, OFFLINE, 1] and "has not answered" in message
    daemon.start()
    game.wait_event("reconnected")
    game.run("settle")
    assert peak(daemon.finish()["FL"]) == pytest.approx(0.25 / np.sqrt(2), rel=0.01)


def test_commands_that_the_dead_daemon_never_read_count(daemon, start_game):
    game = start_game(daemon.socket, sync=SYNC, settle=SETTLE, load=LOAD, unread="""
        ffsnd_voice_play(audio, "tone", VOICE(.voice = 1));
        ffsnd_voice_play(audio, "tone", VOICE(.voice = 2, LOOPING, .pan = ffsnd_float(1)));""")
    game.run("load")
    os.kill(daemon.pid, signal.SIGSTOP)
    game.run("unread")
    restart(daemon, game)
    game.run("settle")
    assert endings(game) == [(1, "lost")]
    assert daemon.finish().sounding() == {"FR"}


def test_the_restore_state_is_bounded_and_the_game_sleeps_without_a_daemon(start_game, tmp_path):
    game = start_game(tmp_path / "none", flood="""
        ffsnd_set_event_handler(audio, count_endings, NULL);
        for (int i = 0; i < 20000; i++) {
            int64_t voice = OK(ffsnd_voice_play(audio, "tone", VOICE(LOOPING)));
            OK(ffsnd_voice_set(audio, voice, VOICE(.gain = ffsnd_float(i))));
        }
        ffsnd_update(audio);
        SAY(voices[0]);""", sleep="""
        struct pollfd descriptor = {ffsnd_fd(audio), POLLIN};
        int wakes = 0;
        for (double end = now_ms() + 500; now_ms() < end; ffsnd_update(audio)) {
            wakes += poll(&descriptor, 1, -1);
        }
        SAY(wakes);""", definitions="""
        static void count_endings(void *user, const struct ffsnd_event *event) {
            voices[0] += event->reason == FFSND_REASON_LOST;
        }""")
    assert game.run("flood") == [20000 - 1024]
    assert 1 <= game.run("sleep")[0] <= 8


@pytest.mark.parametrize("flags, playing", [
    ((), lambda status: status["voices"]),
    (("--channel", 1), lambda status: status["music"][1]["state"] == "playing")],
    ids=["voice", "music"])
def test_ffsndctl_play_loop_comes_back(daemon, start_ctl, tmp_path, flags, playing):
    def wait_for_sound():
        operator = daemon.operator()
        wait_until(lambda: (operator.advance(64), playing(operator.call("status")))[1])
        operator.advance(RATE)

    player = start_ctl(daemon, "play", tmp_path / "tone.wav", "--loop", "--gain", 0.5, *flags)
    wait_for_sound()
    before = level(daemon.finish()["FL"][-RATE // 2:], 1000)
    daemon.start()
    wait_for_sound()
    assert level(daemon.finish()["FL"][-RATE // 2:], 1000) == pytest.approx(before, rel=0.01)
    assert before > 0.08
    player.send_signal(signal.SIGINT)
    assert player.wait(PATIENCE) == 0


def test_forgotten_sets_are_heard_and_peeked_but_not_restored(daemon, start_game):
    game = start_game(daemon.socket, sync="OK(ffsnd_sync(audio));", go="""
        ffsnd_disconnect(audio);
        audio = ffsnd_connect("game", WITH(connect_options, .forget_sets = true,
                                           .on_event = on_event));
        ffsnd_sound_create(audio, "s", FFSND_FORMAT_U8, 8000, 1, 8000);
        ffsnd_voice_play(audio, "s", VOICE(.voice = 1, LOOPING));
        ffsnd_voice_set(audio, 1, VOICE(.paused = ffsnd_bool(true)));
        ffsnd_voice_set(audio, 1, VOICE(.gain = ffsnd_float(-1)));
        struct ffsnd_voice_status_result status = {sizeof(status)};
        OK(ffsnd_voice_peek(audio, 1, &status));
        SAY(status.state == FFSND_VOICE_STATE_PAUSED);""")

    def states():
        game.run("sync")
        return [voice["state"] for voice in daemon.operator().call("status")["voices"]]

    assert game.run("go") == [1] and states() == ["paused"]
    assert "gain" in game.wait_event("error")["text"]
    daemon.kill()
    daemon.start()
    wait_until(lambda: not game.run("") and game.take_events("reconnected"))
    assert states() == ["playing"]
