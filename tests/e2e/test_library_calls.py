"""libffsnd's calls, made by a C program against the daemon."""

import os
import re
import signal

import abi
import msgpack
import numpy as np
import pytest
from harness import RATE, level, onset, run, tone, wav_bytes, write_wav
from harness.game import HEADER, compile_program

BAD_ARGUMENT, NOT_FOUND, LIMIT, BUSY, OFFLINE, TIMEOUT = -1, -3, -6, -7, -100, -101
LOAD = 'OK(ffsnd_sound_load(audio, "tone", "tone.wav", NULL, NULL));'


@pytest.fixture(autouse=True)
def tone_file(tmp_path):
    write_wav(tmp_path / "tone.wav", tone(1000, RATE // 10))


def c_bytes(data):
    return '"' + "".join(f"\\x{byte:02x}" for byte in data) + f'", {len(data)}'


def endings(game):
    return [(event["voice"], event["fields"]["reason"])
            for event in game.take_events("voice.ended")]


def test_a_sound_plays_on_its_frame_and_ends_once(daemon, start_game):
    game = start_game(daemon.socket, play="""
        struct ffsnd_sound_info_result info = {0};
        OK(ffsnd_sound_load(audio, "tone", "tone.wav", NULL, &info));
        SAY(info.rate), SAY(info.channels), SAY(info.frames), SAY(info.loop_end);
        SAY(ffsnd_voice_play(audio, "tone", VOICE(.at = 1000, .pan = ffsnd_float(-1))));
        SAY(ffsnd_clock_advance(audio, 9600));""")
    *info, voice, frame = game.run("play")
    assert info == [RATE, 1, RATE // 10, 0] and frame == 9600
    ended, = game.take_events("voice.ended")
    assert (ended["voice"], ended["type"], ended["reason"]) == (voice, 1, 1)
    assert ended["frame"] == pytest.approx(1000 + RATE // 10, abs=64)
    render = daemon.finish()
    assert render.sounding() == {"FL"} and onset(render["FL"], 0.01) == 1001
    assert level(render["FL"][1100:5700], 1000) == pytest.approx(0.5, rel=0.01)


def test_results_are_read_into_their_structs(daemon, start_game, tmp_path):
    (tmp_path / "bank").mkdir()
    write_wav(tmp_path / "bank/a.wav", np.zeros((500, 2)), 22050, loop=(100, 400))
    write_wav(tmp_path / "bank/b.wav", np.zeros(10))
    write_wav(tmp_path / "song.wav", tone(500, RATE), loop=(4800, 24000))
    game = start_game(daemon.socket, hello="""
        struct ffsnd_hello_result r = {sizeof(r)};
        OK(ffsnd_hello(audio, &r));
        SAY(r.protocol), SAY(r.rate), SAY(r.slots), SAY(r.layout), SAY(r.size == sizeof(r));
        SAY(strcmp(r.version, ffsnd_version()));""", bank="""
        struct ffsnd_value names;
        struct ffsnd_sound_info_result r = {0};
        SAY(ffsnd_bank_load(audio, "k", "bank"));
        SAY(ffsnd_sound_list(audio, "k", &names)), SAY(names);
        OK(ffsnd_sound_info(audio, "k/a", &r));
        SAY(r.rate), SAY(r.channels), SAY(r.frames), SAY(r.loop_start), SAY(r.loop_end);
        SAY(ffsnd_sound_info(audio, "k/c", &r)), SAY(r.frames);""", info="""
        struct ffsnd_music_info_result r = {0};
        OK(ffsnd_music_info(audio, "song.wav", NULL, &r));
        SAY(r.format), SAY(r.sequences), SAY(r.duration_ms), SAY(r.loop_start_ms);
        SAY(r.loop_end_ms), SAY(ffsnd_music_info(audio, "song.wav", MUSIC(.sequence = 1), &r));
        """, playing="""
        static const int16_t samples[9600];
        struct ffsnd_music_status_result m = {0};
        struct ffsnd_voice_status_result v = {0};
        struct ffsnd_stream_status_result s = {0};
        struct ffsnd_clock_result c = {0};
        ffsnd_music_play(audio, "song.wav", MUSIC(.channel = ffsnd_int(1), .gain = ffsnd_float(2)));
        OK(ffsnd_stream_open(audio, "s", FFSND_FORMAT_S16, 48000, 1));
        ffsnd_stream_write(audio, "s", samples, sizeof(samples));
        int64_t voice = ffsnd_voice_play(audio, "s", NULL);
        OK(ffsnd_clock_advance(audio, 4800));
        OK(ffsnd_music_status(audio, FFSND_CHANNEL_DEFAULT, &m));
        SAY(m.path), SAY(m.channel), SAY(m.state == FFSND_MUSIC_STATE_PLAYING), SAY(m.gain);
        SAY(m.position_ms);
        OK(ffsnd_voice_status(audio, voice, &v));
        SAY(v.state == FFSND_VOICE_STATE_PLAYING), SAY(v.position_ms);
        OK(ffsnd_stream_status(audio, "s", &s));
        SAY(s.played), SAY(s.queued);
        OK(ffsnd_clock_get(audio, &c));
        SAY(c.frame);""")
    assert game.run("hello") == [1, RATE, 32, "stereo", True, 0]
    assert game.run("bank") == [2, 2, ["k/a", "k/b"], 22050, 2, 500, 100, 400, NOT_FOUND, 0]
    assert game.run("info") == ["wav", 1, 1000, 100, 500, BAD_ARGUMENT]
    path, *numbers = game.run("playing")
    assert path == str(tmp_path / "song.wav")
    assert numbers == pytest.approx([1, True, 2, 100, True, 100, 4800, 4800, 4800], rel=0.02)


def test_a_failed_command_is_an_event_and_its_play_ends(daemon, start_game):
    game = start_game(daemon.socket, go=LOAD + """
        SAY(ffsnd_voice_play(audio, "missing", NULL));
        SAY(ffsnd_voice_play(audio, "tone", VOICE(.gain = ffsnd_float(NAN))));
        ffsnd_stream_flush(audio, "missing");
        SAY(ffsnd_sound_load(audio, "x", "absent.wav", NULL, NULL));
        SAY(ffsnd_error_message(audio));""")
    first, second, status, message = game.run("go")
    assert endings(game) == [(first, "failed"), (second, "failed")]
    errors = game.take_events("error")
    assert [(error["method"], error["error"]) for error in errors] == [
        ("voice.play", NOT_FOUND), ("voice.play", BAD_ARGUMENT), ("stream.flush", NOT_FOUND)]
    assert "missing" in errors[0]["text"] and "gain" in errors[1]["text"]
    assert status == NOT_FOUND and "absent.wav" in message


def test_what_cannot_be_sent_is_refused_and_the_connection_lives(daemon, start_game):
    deep = b"\x81\xa1a" * 20 + b"\x00"
    calls = {
        "ffsnd_voice_play(audio, NULL, NULL)": "sound",
        'ffsnd_voice_play(audio, "tone", VOICE(.bus = 99))': "bus",
        'ffsnd_voice_play(audio, "tone", VOICE(.voice = 1 << 30))': "voice",
        'ffsnd_voice_play(audio, "tone", VOICE(.size = 8))': "options",
        'ffsnd_voice_play(audio, "tone", VOICE(.ramp_ms = 5))': "ramp_ms",
        **{f"ffsnd_voice_set(audio, 1, VOICE(.{name} = {value}))": name for name, value in {
            "voice": 1, "slot": "ffsnd_int(0)", "group": '"g"', "priority": "ffsnd_int(0)",
            "bus": "FFSND_BUS_UI", "offset_ms": 5, "fade_ms": 5, "loop_count": 2}.items()},
        'ffsnd_sound_load(audio, "x", NULL, NULL, NULL)': "path",
        'ffsnd_sound_load_data(audio, "x", NULL, 4, NULL, NULL)': "data",
        "ffsnd_music_play(audio, NULL, MUSIC(.stem_count = 2))": "stems",
        "ffsnd_voice_stop_many(audio, WITH(target, .slot_count = 1), NULL)": "slots",
        "ffsnd_subscribe(audio, 1 << 20)": "topics",
        "ffsnd_bus_set(audio, 0, NULL)": "bus",
        "ffsnd_batch_end(audio, 0)": "batch",
        "ffsnd_send(audio, NULL, NULL, 0)": "method",
        **{f'ffsnd_send(audio, "sync", {c_bytes(bad)})': "MessagePack map"
           for bad in (b"\x90", b"\x81\xa1a", b"\x80\x80", b"\x81\xa1a\xc1",
                       b"\xdf\xff\xff\xff\xff", deep)},
    }
    game = start_game(
        daemon.socket,
        bad=LOAD + "".join(f"SAY({call}), SAY(ffsnd_error_message(audio));" for call in calls),
        rest="""
        SAY(ffsnd_sound_load_data(audio, "x", "", 64 << 20, NULL, NULL));
        struct { struct ffsnd_voice_options known; int64_t later; } newer = {{sizeof(newer)}};
        SAY(ffsnd_voice_set(audio, 1, &newer.known));
        newer.later = 1;
        SAY(ffsnd_voice_set(audio, 1, &newer.known));
        SAY(ffsnd_sync(audio));""")
    said = game.run("bad")
    assert said[::2] == [BAD_ARGUMENT] * len(calls)
    for message, word in zip(said[1::2], calls.values()):
        assert word in message
    assert game.run("rest") == [LIMIT, 0, BAD_ARGUMENT, 0]
    assert game.events == []


def test_a_batch_lands_on_one_frame_or_not_at_all(daemon, start_game):
    plays = """
        ffsnd_batch_begin(audio);
        SAY(ffsnd_voice_play(audio, "tone", VOICE(.pan = ffsnd_float(-1))));
        SAY(ffsnd_voice_play(audio, "tone", VOICE(.pan = ffsnd_float(1))));"""
    end = "SAY(ffsnd_batch_end(audio, 2000)); OK(ffsnd_sync(audio));"
    game = start_game(
        daemon.socket, load=LOAD,
        refused_there=plays + "ffsnd_voice_set(audio, 1, VOICE(.pan = ffsnd_float(2)));" + end,
        refused_here=plays + "ffsnd_voice_play(audio, NULL, NULL);" + end,
        too_long=plays + "for (int i = 0; i < 255; i++) ffsnd_voice_stop(audio, 1, NULL);" + end,
        good=plays + end + "OK(ffsnd_clock_advance(audio, 9600));")
    game.run("load")
    for step, status, reason in [("refused_there", 0, "failed"),
                                 ("refused_here", BAD_ARGUMENT, "failed"),
                                 ("too_long", BAD_ARGUMENT, "failed"), ("good", 0, "finished")]:
        *voices, result = game.run(step)
        assert result == status and sorted(endings(game)) == [(voice, reason) for voice in voices]
    render = daemon.finish()
    assert onset(render["FL"], 0.01) == onset(render["FR"], 0.01) == 2001
    assert level(render["FL"][2100:6700], 1000) == pytest.approx(0.5, rel=0.01)


def test_the_handler_may_play_and_wait_but_not_update(daemon, start_game):
    game = start_game(daemon.socket, go=LOAD + """
        reaction = play_again;
        ffsnd_voice_play(audio, "tone", NULL);
        for (int i = 0; i < 3; i++) {
            OK(ffsnd_clock_advance(audio, 9600));
            ffsnd_update(audio);
        }
        reaction = NULL;""", definitions="""
        static void play_again(void) {
            OK(ffsnd_voice_play(audio, "tone", NULL));
            SAY(ffsnd_sync(audio)), SAY(ffsnd_update(audio));
        }""")
    assert game.run("go") == [0, BAD_ARGUMENT] * 3
    assert level(daemon.finish()["FL"][19300:23900], 1000) == pytest.approx(0.354, rel=0.01)


def test_a_stuck_daemon_makes_commands_busy_at_1_mib_and_stops_still_fit(daemon, start_game):
    game = start_game(daemon.socket, play=LOAD + """
        voices[0] = ffsnd_voice_play(audio, "tone", VOICE(LOOPING));
        OK(ffsnd_sync(audio));""", flood="""
        int status, count = 0;
        while (!(status = ffsnd_voice_set(audio, voices[0], VOICE(.gain = ffsnd_float(1))))) {
            count++;
        }
        SAY(status), SAY(count), SAY(ffsnd_voice_play(audio, "tone", NULL));
        SAY(ffsnd_voice_stop(audio, voices[0], NULL));
        SAY(ffsnd_music_stop(audio, FFSND_CHANNEL_DEFAULT, NULL));
        ffsnd_set_timeout(audio, 20);
        SAY(ffsnd_sync(audio));
        ffsnd_set_timeout(audio, FFSND_FOREVER);""", recover="""
        SAY(ffsnd_clock_advance(audio, 4800)), SAY(ffsnd_voice_set(audio, 1, NULL));""")
    game.run("play")
    os.kill(daemon.pid, signal.SIGSTOP)
    try:
        status, count, *rest = game.run("flood")
    finally:
        os.kill(daemon.pid, signal.SIGCONT)
    assert [status, *rest] == [BUSY, BUSY, 0, 0, TIMEOUT]
    size = len(msgpack.packb([0, 1 << 31, "voice.set", [{"voice": 1 << 30, "gain": 1.0}]],
                             use_single_float=True))
    with open("/proc/sys/net/core/wmem_default") as socket_buffer:
        assert 0.9 * 2**20 < count * size < 2**20 + 2 * int(socket_buffer.read())
    assert game.run("recover") == [4800, 0]
    assert [reason for _, reason in endings(game)] == ["stopped"]


def test_a_large_load_in_the_background_leaves_room_for_its_play(daemon, start_game, tmp_path):
    (tmp_path / "large.wav").write_bytes(wav_bytes(tone(1000, 20 * RATE)))
    game = start_game(daemon.socket, go="""
        static char bytes[4 << 20];
        FILE *file = fopen("large.wav", "rb");
        size_t size = fread(bytes, 1, sizeof(bytes), file);
        fclose(file);
        OK(ffsnd_sound_load_data(audio, "large", bytes, size,
                                 WITH(sound_options, .background = true), NULL));
        memset(bytes, 0, size);
        OK(ffsnd_voice_play(audio, "large", VOICE(.pan = ffsnd_float(1))));
        ffsnd_set_timeout(audio, FFSND_FOREVER);
        OK(ffsnd_clock_advance(audio, 4800));""")
    game.run("go")
    assert level(daemon.finish()["FR"], 1000) == pytest.approx(0.5, rel=0.01)


def test_a_late_answer_is_not_taken_for_the_next_call(daemon, start_game):
    game = start_game(daemon.socket, go=LOAD + """
        ffsnd_voice_play(audio, "tone", NULL);
        SAY(ffsnd_drain(audio, 20));
        SAY(ffsnd_clock_advance(audio, 9600)), SAY(ffsnd_clock_advance(audio, 1));
        SAY(ffsnd_drain(audio, FFSND_FOREVER));""")
    assert game.run("go") == [TIMEOUT, 9600, 9601, 0]


def test_a_handle_can_join_a_client_and_a_tool_learns_why_not(daemon, start_game):
    game = start_game(daemon.socket, go=LOAD + """
        struct ffsnd_hello_result hello = {0};
        char id[24];
        OK(ffsnd_hello(audio, &hello));
        snprintf(id, sizeof(id), "%d", (int)hello.client);
        const char *names[] = {"game", id, "nobody"};
        for (int i = 0; i < 3; i++) {
            struct ffsnd *tool =
                ffsnd_connect(NULL, WITH(connect_options, .join = names[i], .once = true));
            SAY(ffsnd_hello(tool, NULL)), SAY(ffsnd_sound_info(tool, "tone", NULL));
            SAY(ffsnd_reset(tool));
            ffsnd_disconnect(tool);
        }""")
    assert game.run("go") == [0] * 6 + [NOT_FOUND, OFFLINE, OFFLINE]


def test_values_are_read_in_every_encoding(start_game, tmp_path):
    numbers = [0, 127, 128, 2**16, 2**40, -1, -33, -129, -2**15 - 1, -2**40, 1.5, True]
    packed = msgpack.packb({"nil": None, "text": "é" * 200, "list": numbers * 2})
    game = start_game(tmp_path / "none", whole=f"""
        struct ffsnd_value map = {{{c_bytes(packed)}}}, list = ffsnd_value_get(map, "list");
        char text[5];
        SAY(ffsnd_value_count(map)), SAY(ffsnd_value_key(map, 2));
        SAY(ffsnd_value_get(map, "nil").size), SAY(ffsnd_value_get(list, "text").size);
        SAY(ffsnd_value_text(ffsnd_value_item(map, 1), text, sizeof(text))), SAY(text);
        for (struct ffsnd_value item = ffsnd_value_item(list, 0); item.size;
             item = ffsnd_value_next(list, item)) {{
            SAY(ffsnd_value_float(item));
        }}""", cut=f"""
        struct ffsnd_value map = {{{c_bytes(packed)}}};
        for (size_t size = 1; size < map.size; size++) {{
            void *copy = memcpy(malloc(size), map.data, size);
            SAY(ffsnd_value_get((struct ffsnd_value){{copy, size}}, "list").size);
            free(copy);
        }}""")
    assert game.run("whole") == [3, "list", 0, 0, 400, "éé", *numbers, *numbers]
    assert game.run("cut") == [0] * (len(packed) - 1)


def test_a_null_handle_is_an_error_in_every_function(tmp_path):
    calls = []
    for fact in abi.facts(HEADER.read_text()):
        if found := re.fullmatch(r"function (\w+) (\w+)\(struct ffsnd \*(.*)\)", fact):
            call = f"{found[2]}(NULL{', 0' * found[3].count(',')})"
            calls.append(f"{call};" if found[1] == "void" else f'if ({call} != -1) puts("{call}");')
    assert len(calls) > 50
    source = tmp_path / "null.c"
    source.write_text("\n".join(["#include <ffsnd.h>", "#include <stdio.h>", "int main(void) {",
                                 *calls, "}"]))
    assert run(compile_program(source)).stdout == ""
