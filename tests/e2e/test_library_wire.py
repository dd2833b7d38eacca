"""What each of libffsnd's calls puts on the wire, seen by a stand-in for the daemon."""

import socket
import time

import msgpack
import pytest
from harness import wait_until
from harness.stand_in import agree

VOICE_PARAMETERS = dict(
    at=1, gain=2.0, pitch=3.0, paused=False, loop=True, pan=0.0, position=(1, 2, 3),
    velocity=(4, 5, 6), relative=True, min_distance=7.0, max_distance=8.0, mute_at_max=False,
    direction=(7, 8, 9), cone_inner=9.0, cone_outer=10.0, cone_gain=11.0, occlusion=12.0,
    obstruction=13.0, reverb=14.0, reverb_unit=0, rolloff=15.0, min_gain=16.0, max_gain=17.0,
    radius=18.0, direct=19.0, exclusion=20.0, air_absorption=21.0, cone_loss=22.0, doppler=23.0,
    reverb_rolloff=24.0, reverb_absorption=25.0, lowpass_hz=26.0, highpass_hz=0.0)
TRACK_PARAMETERS = dict(
    at=1, sequence=2, instruments="/i", mt32=True, loop=False, loop_start=0, loop_end=3, gain=4.0,
    pitch=5.0, paused=True, reverb=6.0, reverb_unit=1, offset_ms=7, resume=True, fade_ms=8, bpm=9,
    lowpass_hz=11.0, highpass_hz=12.0, beats_per_bar=10, track=13, loop_count=14)
# The members that are not an ffsnd_optional_*.
PLAIN = {"at", "sequence", "mt32", "offset_ms", "resume", "fade_ms", "bpm", "beats_per_bar",
         "ramp_ms", "voice", "loop_count", "unit", "clear", "xg", "all", "steps", "track",
         "offset_frames"}


def member(name, value):
    if isinstance(value, tuple):
        return f".{name} = ffsnd_vector{value}"
    if isinstance(value, str):
        return f'.{name} = "{value}"'
    wrapper = "" if name in PLAIN else f"ffsnd_{type(value).__name__}"
    return f".{name} = {wrapper}({str(value).lower()})"


def case(call, method, sent=(), /, **members):
    """`members` go in place of the @ in the call, and must arrive under their own names."""
    code = call.replace("@", ", ".join(member(*item) for item in members.items()))
    name, arguments = code.split("(", 1)
    return (f"ffsnd_{name}(audio{'' if arguments == ')' else ', '}{arguments};", method,
            msgpack.unpackb(msgpack.packb({**dict(sent), **members})))


CASES = [
    case("sync()", "sync"), case("drain(-1)", "sync", {"drain": True}), case("reset()", "reset"),
    case("subscribe(FFSND_TOPIC_BEATS | FFSND_TOPIC_LOG)", "subscribe",
         {"topics": ["beats", "log"]}),
    ("ffsnd_batch_begin(audio); ffsnd_reverb_set(audio, NULL, NULL); ffsnd_batch_end(audio, 5);",
     "batch", {"calls": [["reverb.set", {}]], "at": 5}),
    case("status(NULL)", "status"), case("describe(NULL)", "describe"),
    case("clock_get(NULL)", "clock.get"), case("clock_advance(5)", "clock.advance", {"frames": 5}),
    case('trace_start("/t")', "trace.start", {"path": "/t"}), case("trace_stop()", "trace.stop"),
    case('record_start("/r")', "record.start", {"path": "/r"}),
    case("record_stop()", "record.stop"),
    case('output_route("d", WITH(route_options, @))', "output.route", {"device": "d"},
         bus="b", client="c"),
    case("quit()", "quit"), case("settings_reset()", "settings.reset"),
    case('sound_load("s", "/p", WITH(sound_options, @), NULL)', "sound.load",
         {"sound": "s", "path": "/p"}, loop_start=0, loop_end=9),
    case('sound_load_data("s", "ab", 2, WITH(sound_options, .raw_format = FFSND_FORMAT_U8,'
         ".raw_rate = 8000, .raw_channels = 2), NULL)", "sound.load",
         {"sound": "s", "data": b"ab", "raw": {"format": "u8", "rate": 8000, "channels": 2}}),
    case('sound_set("s", WITH(sound_set_options, @, .variants = (const char *[]){"a", "b"},'
         ".variant_count = 2))", "sound.set", {"sound": "s", "variants": ["a", "b"]}, max_voices=0,
         min_gap_ms=1.0, pitch_spread=0.5, gain_spread=0.25, seed=2),
    case('sound_info("s", NULL)', "sound.info", {"sound": "s"}),
    case('sound_list("b", NULL)', "sound.list", {"bank": "b"}),
    case('bank_load("b", "/p")', "bank.load", {"bank": "b", "path": "/p"}),
    case('bank_unload("b")', "bank.unload", {"bank": "b"}),
    case('stream_open("m", FFSND_FORMAT_F32, 8000, 2)', "stream.open",
         {"sound": "m", "format": "f32", "rate": 8000, "channels": 2}),
    case('sound_create("r", FFSND_FORMAT_S16, 8000, 2, 0)', "sound.create",
         {"sound": "r", "format": "s16", "rate": 8000, "channels": 2, "frames": 0}),
    case('sound_write("r", 7, "ab", 2)', "sound.write",
         {"sound": "r", "first_frame": 7, "data": b"ab"}),
    case('queue_open("q", FFSND_FORMAT_U8, 8000, 1)', "queue.open",
         {"sound": "q", "format": "u8", "rate": 8000, "channels": 1}),
    case('queue_append("q", NULL, 0)', "queue.append", {"sound": "q", "data": b""}),
    case('queue_remove("q", 0)', "queue.remove", {"sound": "q", "buffers": 0}),
    case('stream_write("m", "ab", 2)', "stream.write", {"sound": "m", "data": b"ab"}),
    case('stream_status("m", NULL)', "stream.status", {"sound": "m"}),
    case('stream_flush("m")', "stream.flush", {"sound": "m"}),
    case('stream_close("m")', "stream.close", {"sound": "m"}),
    case('voice_play("s", VOICE(@, .bus = FFSND_BUS_UI, .pan_law = FFSND_PAN_BALANCE,'
         ".distance_model = FFSND_DISTANCE_EXPONENT,"
         ".speakers = (float[8]){[FFSND_SPEAKER_SL] = 1}))", "voice.play",
         {"sound": "s", "bus": "ui", "pan_law": "balance", "distance_model": "exponent",
          "speakers": dict(FL=0, FR=0, FC=0, LFE=0, RL=0, RR=0, SL=1, SR=0)},
         voice=7, slot=0, group="g", priority=0, offset_ms=2, fade_ms=3, loop_count=4,
         offset_frames=5, **VOICE_PARAMETERS),
    case('sound_unload("s")', "sound.unload", {"sound": "s"}),
    case("voice_set(7, VOICE(@))", "voice.set", {"voice": 7}, ramp_ms=2, **VOICE_PARAMETERS),
    case("voice_set(7, VOICE(.distance_model = FFSND_DISTANCE_LINEAR))", "voice.set",
         {"voice": 7, "distance_model": "linear"}),
    case("voice_set(7, NULL)", "voice.set", {"voice": 7}),
    case("voice_set_many(WITH(target, .slots = (int[]){1, 3}, .slot_count = 2, @), NULL)",
         "voice.set", {"slots": [1, 3]}, group="g", all=True),
    case("voice_stop(7, WITH(stop_options, @))", "voice.stop", {"voice": 7}, at=1, fade_ms=2),
    case("voice_stop_many(WITH(target, .slots = (int[]){0}, .slot_count = 1, @), NULL)",
         "voice.stop", {"slots": [0]}, group="g", all=True),
    case("voice_seek(7, 0, 5)", "voice.seek", {"voice": 7, "position_ms": 0, "at": 5}),
    case("voice_seek_frame(7, 0, 0)", "voice.seek", {"voice": 7, "frame": 0}),
    case("voice_status(7, NULL)", "voice.status", {"voice": 7}),
    case('group_set("g", 0, 3, FFSND_STEAL_NONE)', "group.set",
         {"group": "g", "first": 0, "last": 3, "steal": "none"}),
    case("listener_set(WITH(listener_options, @))", "listener.set", at=1, ramp_ms=2,
         position=(1, 2, 3), velocity=(2, 3, 4), forward=(3, 4, 5), up=(4, 5, 6), rolloff=0.0,
         doppler=3.0, metres_per_unit=4.0, right_handed=True, speed_of_sound=5.0, cardioid=True),
    *(case(f'music_{verb}("/p", MUSIC(@, .on = FFSND_ON_BAR, .bus = FFSND_BUS_MOVIE, .data = "ab",'
           '.data_size = 2, .stems = (const char *[]){"/a", "/b"}, .stem_count = 2))',
           f"music.{verb}",
           {"path": "/p", "on": "bar", "bus": "movie", "data": b"ab", "stems": ["/a", "/b"]},
           **TRACK_PARAMETERS, **more)
      for verb, more in [("play", {"channel": 0}), ("crossfade", {})]),
    case("music_set(1, WITH(music_set_options, @))", "music.set", {"channel": 1}, at=1, ramp_ms=2,
         stem=0, gain=3.0, pitch=4.0, reverb=5.0, paused=True, loop=False, lowpass_hz=6.0,
         highpass_hz=7.0),
    case("music_seek(0, 0, 5)", "music.seek", {"channel": 0, "position_ms": 0, "at": 5}),
    case("music_seek_branch(FFSND_CHANNEL_DEFAULT, 0, 0)", "music.seek", {"branch": 0}),
    case("music_stop(1, WITH(stop_options, @))", "music.stop", {"channel": 1}, at=1, fade_ms=2),
    case("music_status(1, NULL)", "music.status", {"channel": 1}),
    case("track_set(3, NULL)", "music.set", {"track": 3}),
    case("track_seek(3, 1, 5)", "music.seek", {"track": 3, "position_ms": 1, "at": 5}),
    case("track_seek_branch(3, 2, 0)", "music.seek", {"track": 3, "branch": 2}),
    case("track_stop(3, NULL)", "music.stop", {"track": 3}),
    case("track_status(3, NULL)", "music.status", {"track": 3}),
    case('decoder_open("d", "/p", 8000, MUSIC(@, .data = "ab", .data_size = 2), NULL)',
         "decoder.open", {"decoder": "d", "path": "/p", "data": b"ab", "rate": 8000},
         instruments="/i", sequence=1, loop=True, loop_count=3, offset_ms=2),
    case('decoder_read("d", 3, NULL, 0)', "decoder.read", {"decoder": "d", "frames": 3}),
    case('decoder_close("d")', "decoder.close", {"decoder": "d"}),
    case('voice_play("s", VOICE(@, .on = FFSND_ON_BEAT, .is_virtual = true))', "voice.play",
         {"sound": "s", "on": "beat", "virtual": True}, voice=7, loop=False),
    *(case(f"{noun}_{verb}(1, WITH({options}, .on = FFSND_ON_END))",
           f"{noun}.{verb}", {target: 1, "on": "end"})
      for noun, verb, options, target in [("voice", "stop", "stop_options", "voice"),
                                          ("music", "stop", "stop_options", "channel"),
                                          ("music", "set", "music_set_options", "channel")]),
    case('music_preload("/i")', "music.preload", {"instruments": "/i"}),
    case('music_info("/p", MUSIC(@, .data = "ab", .data_size = 2), NULL)', "music.info",
         {"path": "/p", "data": b"ab"}, instruments="/i"),
    case('decoder_open("d", "/p", 0, MUSIC(.synth = FFSND_SYNTH_WAVETABLE), NULL)', "decoder.open",
         {"decoder": "d", "path": "/p", "synth": "wavetable"}),
    *(case(f'music_{verb}("/p", MUSIC(.synth = FFSND_SYNTH_WAVETABLE){more})', f"music.{verb}",
           {"path": "/p", "synth": "wavetable"})
      for verb, more in [("play", ""), ("crossfade", ""), ("info", ", NULL")]),
    *(case(f'music_{verb}("/p", MUSIC(.synth = FFSND_SYNTH_PORT, .port = "a:b"){more})',
           f"music.{verb}", {"path": "/p", "synth": "port", "port": "a:b"})
      for verb, more in [("play", ""), ("crossfade", ""), ("info", ", NULL")]),
    case("bus_set(FFSND_BUS_MASTER, WITH(bus_options, @))", "bus.set", {"bus": "master"}, at=1,
         ramp_ms=2, gain=0.0, paused=True, mono=False, blocked=True, lowpass_hz=3.0,
         highpass_hz=4.0),
    case('bus_create("b", FFSND_BUS_UI)', "bus.create", {"bus": "b", "parent": "ui"}),
    *(case(f"voice_{verb}_many(WITH(target, .bus = FFSND_BUS_FIRST_CREATED), NULL)",
           f"voice.{verb}", {"bus": "b"}) for verb in ("set", "stop")),
    case("bus_duck(FFSND_BUS_SFX, FFSND_BUS_SPEECH, WITH(duck_options, @))", "bus.duck",
         {"bus": "sfx", "under": "speech"}, gain=0.0, attack_ms=1.0, release_ms=2.0),
    case('reverb_set("spu.echo", WITH(reverb_options, @))', "reverb.set", {"preset": "spu.echo"},
         at=2, unit=1, gain=0.0, clear=True, delay=3, feedback=4, decay_ms=5.0, decay_hf_ratio=6.0,
         room_db=7.0, room_hf_db=8.0, reflections_db=9.0, reflections_delay_ms=10.0, tail_db=11.0,
         tail_delay_ms=12.0, diffusion=13.0, room_size=14.0),
    case("volume_set(FFSND_BUS_MUSIC, WITH(volume_options, @))", "volume.set", {"bus": "music"},
         gain=0.0, mute=True, client="c", step_db=0.0),
    case('settings_reset_key("k")', "settings.reset", {"key": "k"}),
    case("output_test(2, 0)", "output.test", {"client": 2, "channel": 0}),
    case("output_test(2, -1)", "output.test", {"client": 2}),
    case("output_set(WITH(output_options, @, .trim_db[FFSND_SPEAKER_FC] = ffsnd_float(-3),"
         ".delay_ms[FFSND_SPEAKER_RL] = ffsnd_float(0),"
         '.channels = (const char *[]){"FR", "-"}, .channel_count = 2,'
         ".disabled = ffsnd_int(1 << FFSND_SPEAKER_SR)))", "output.set",
         {"trim_db": {"FC": -3}, "delay_ms": {"RL": 0}, "disabled": ["SR"],
          "channels": ["FR", "-"]},
         layout="quad", device="d", for_device="e", upmix=True, crossover_hz=0.0),
    case("output_list(NULL)", "output.list"),
    case("midi_port_list(NULL)", "output.list"),
    case('ff8_open("/p", WITH(ff8_options, @, .mods = (const char *[]){"/m"}, .mod_count = 1),'
         "NULL)", "ff8.open", {"path": "/p", "mods": ["/m"]}, exe="/e", xg=True, instruments="/i"),
    case("ff8_sfx_set(WITH(ff8_sfx_options, @))", "ff8.sfx_set", at=1, mask=2, all=True, volume=0,
         pan=3, pitch=4.0, steps=5),
    case("ff8_sfx_stop(WITH(ff8_sfx_options, @))", "ff8.sfx_stop", at=1, mask=2, all=True, steps=5),
    case("ff8_sfx_master(0)", "ff8.sfx_master", {"volume": 0}),
    case('music_play("/p", MUSIC(.channel = ffsnd_int(FFSND_CHANNEL_DEFAULT)))', "music.play",
         {"path": "/p"}),
    case('ff8_music_play(WITH(ff8_music_options, @, .akao = "ab", .akao_size = 2), NULL)',
         "ff8.music_play", {"akao": b"ab"}, at=1, song=0, channel=1, volume=2, offset_ms=3,
         resume=True),
    case('ff8_music_cross(WITH(ff8_music_options, @, .akao = "ab", .akao_size = 2), NULL)',
         "ff8.music_cross", {"akao": b"ab"}, at=1, song=0, volume=2, steps=3),
    case("ff8_music_volume(WITH(ff8_music_options, @))", "ff8.music_volume", at=1, channel=0,
         volume=2, steps=3, **{"from": 4}),
    case("ff8_concert(0xffffffff, NULL)", "ff8.concert", {"mask": 0xffffffff}),
    case("ff8_sfx_play(WITH(ff8_sfx_options, @), NULL)", "ff8.sfx_play", {"voice": 1 << 30}, at=1,
         id=0, number=2, mask=3, volume=4, pan=5, pitch=6.0),
]
# Paths that only restate what the daemon has, an `at` that a batch gives, and what is tested apart.
LEFT_OUT = {("queue.open", "first_frame"),  # for restores and traces
            ("bank.unload", "path"), ("trace.stop", "path"), ("record.stop", "path"),
            ("ff8.concert", "at"),
            ("hello", "join"), ("hello", "private"), ("hello", "voices"), ("hello", "layout"),
            ("hello", "share")}
# What the library sends only when it restores.
LEFT_OUT |= {("ff8.sfx_play", "channel"), ("music.resume_set", None),
             ("music.resume_set", "resume_key"), ("music.resume_set", "position_ms")}
# What only ffsndctl trace replay sends, through ffsnd_call().
LEFT_OUT |= {("replay.call", name)
             for name in (None, "calls", "voices", "tracks", "values", "choices",
                          "offsets_ms", "number")}
LEFT_OUT |= {("replay.land", name) for name in (None, "number", "failed")}


def test_every_member_arrives_under_its_name(stand_in, start_game):
    server = stand_in()
    game = start_game(server.socket, go="\n".join(code for code, _, _ in CASES))
    game.run("go")
    wait_until(lambda: len(server.calls) > len(CASES))
    assert server.calls[0] == ("hello", {"name": "game", "share": 1})
    assert server.calls[1:len(CASES) + 1] == [(method, params) for _, method, params in CASES]


def test_those_calls_cover_every_parameter_of_every_method(client):
    covered = {(method, name) for _, method, params in CASES for name in (None, *params)}
    covered |= {("hello", None), ("hello", "name"), ("voice.set", "pan_law"),
                ("voice.set", "speakers")}
    declared = {(method, name) for method, entry in client.call("describe")["methods"].items()
                for name in (None, *entry["params"])}
    assert declared - LEFT_OUT == covered


def test_a_load_under_way_in_two_crashes_is_given_up(stand_in, start_game):
    server = stand_in(lambda method, params: b"" if params.get("path") == "/poison"
                      else agree(method, params))
    game = start_game(server.socket, go="""
        OK(ffsnd_sound_load(audio, "good", "/good", NULL, NULL));
        SAY(ffsnd_sound_load(audio, "bad", "/poison", NULL, NULL));""",
                      sync="OK(ffsnd_sync(audio));")
    assert game.run("go") == [-100]
    error = game.wait_event("error")
    assert error["fields"]["code"] == "corrupt" and "/poison" in error["text"]
    game.wait_event("reconnected")
    game.wait_event("reconnected")
    game.run("sync")
    assert [params["path"] for method, params in server.calls if method == "sound.load"] == [
        "/good", "/poison", "/good", "/poison", "/good"]


def test_music_that_is_slow_to_restore_is_moved_on_to_its_place(stand_in, start_game):
    def respond(method, params):
        if "offset_ms" in params:
            time.sleep(0.3)
        return b"" if method == "quit" else agree(method, params)

    server = stand_in(respond)
    game = start_game(server.socket, go="""
        ffsnd_music_play(audio, "/song", NULL);
        ffsnd_quit(audio);""")
    game.run("go")
    wait_until(lambda: server.calls[-1][0] == "music.seek")
    (_, play), (_, seek) = server.calls[-2:]
    assert seek["position_ms"] - play["offset_ms"] >= 300


@pytest.mark.parametrize("reply, words", [
    (b"HTTP/1.1 400 Bad Request\r\n", "Protocol error"),
    (b"\xdd\xff\xff\xff\xff", "cannot reach"),
    (msgpack.packb([1, 1, None, {"protocol": 2}]), "protocol 1"),
    (msgpack.packb([2, "error", [{"code": "limit", "message": "64 already"}]]), "64 already"),
])
def test_a_peer_that_will_not_do_is_named_as_the_cause(stand_in, start_game, reply, words):
    server = stand_in(lambda *_: reply)
    game = start_game(server.socket, go="""
        struct ffsnd *tool = ffsnd_connect(NULL, WITH(connect_options, .once = true));
        SAY(ffsnd_hello(tool, NULL)), SAY(ffsnd_error_message(tool));
        ffsnd_disconnect(tool);""")
    status, message = game.run("go")
    assert status < 0 and words in message


@pytest.mark.parametrize("meanwhile", [
    "ffsnd_quit(tool);",
    # Nothing reads the socket here, so the update's own last step finds the loss.
    'while (access("gone", F_OK)) { close(creat("handling", 0600)), usleep(1000); }',
], ids=["the handler finds the loss", "the update finds it"])
def test_the_daemons_last_events_come_before_the_update_says_offline(
        stand_in, start_game, tmp_path, meanwhile):
    last = msgpack.packb([2, "log", [{"message": "last"}]])
    server = stand_in(lambda method, params: last if method == "quit" else agree(method, params))
    game = start_game(server.socket, definitions="""
        #include <fcntl.h>
        static struct ffsnd *tool;
        static void on_tool_event(void *user, const struct ffsnd_event *event) {
            SAY(event->type == FFSND_EVENT_LOG ? event->text : event->name);
            if (!strcmp(event->text, "first")) { %s }
        }""" % meanwhile, connect="""
        ffsnd_disconnect(audio), audio = NULL; // the stand-in serves one at a time
        tool = ffsnd_connect(NULL, WITH(connect_options, .once = true, .on_event = on_tool_event));
        """, loop="""
        while (ffsnd_update(tool) == FFSND_OK) { usleep(1000); }
        SAY(ffsnd_error_message(tool));
        ffsnd_disconnect(tool);""")
    game.run("connect")
    server.notify("log", message="first")
    loop = game.request("loop")
    if "handling" in meanwhile:
        wait_until((tmp_path / "handling").exists)
        server.connection.sendall(last)
        server.connection.shutdown(socket.SHUT_RDWR)
        (tmp_path / "gone").touch()
    game.result(loop)
    *events, message = [fields["value"] for fields in game.take_events("said")]
    assert events == ["first", "last", "disconnected"] and "lost ffsndd" in message
