"""ffsnd_voice_peek() and its kin: against the game's own calls, and against what is heard."""

import numpy as np
import pytest
from harness import RATE, RpcError, tone, wait_until, write_wav
from harness.stand_in import agree

ENDED, WAITING, PLAYING, PAUSED, VIRTUAL = range(5)
STOPPED, MUSIC_PLAYING, MUSIC_PAUSED, DONE = range(4)
FRAMES = 1 << 15

DEFINITIONS = """
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#define LEFT .pan = ffsnd_float(-1)
#define PAUSE(value) .paused = ffsnd_bool(value)
#define LOAD OK(ffsnd_sound_load(audio, "ramp", "ramp.wav", NULL, NULL))
#define ADVANCE(frames) OK(ffsnd_clock_advance(audio, frames))
static struct ffsnd_voice_status_result peek(int64_t voice) {
    struct ffsnd_voice_status_result status = {sizeof(status)};
    OK(ffsnd_voice_peek(audio, voice, &status));
    return status;
}
static struct ffsnd_music_status_result music(int channel) {
    struct ffsnd_music_status_result status = {sizeof(status)};
    OK(ffsnd_music_peek(audio, channel, &status));
    return status;
}
static struct ffsnd_music_status_result track(int64_t id) {
    struct ffsnd_music_status_result status = {sizeof(status)};
    OK(ffsnd_track_peek(audio, id, &status));
    return status;
}
#define PEEK(voice) (SAY(peek(voice).state), SAY(peek(voice).frame))
"""


@pytest.fixture(autouse=True)
def files(tmp_path):
    """Each sample of the ramp tells its own frame."""
    write_wav(tmp_path / "ramp.wav", np.arange(FRAMES) / (2 * FRAMES))
    write_wav(tmp_path / "song.wav", tone(440, RATE))


@pytest.fixture
def start(start_game):
    return lambda socket, **steps: start_game(socket, definitions=DEFINITIONS, **steps)


def pairs(said):
    return list(zip(said[::2], said[1::2]))


def test_a_peek_agrees_with_calls_whether_or_not_they_have_been_sent(daemon, reach, start):
    game = start(reach(daemon), play="""
        #define BOTH(voice) (PEEK(voice), OK(ffsnd_sync(audio)), PEEK(voice))
        LOAD;
        int64_t voice = ffsnd_voice_play(audio, "ramp", VOICE(.offset_frames = 100));
        BOTH(voice);
        ffsnd_voice_set(audio, voice, VOICE(PAUSE(true)));
        BOTH(voice);
        ffsnd_voice_seek_frame(audio, voice, 7000, 0);
        BOTH(voice);
        ffsnd_voice_set(audio, voice, VOICE(PAUSE(false)));
        BOTH(voice);
        ffsnd_bus_set(audio, FFSND_BUS_SFX, WITH(bus_options, PAUSE(true)));
        BOTH(voice);
        ffsnd_voice_stop_many(audio, WITH(target, .all = true), NULL);
        BOTH(voice);
        ffsnd_reset(audio);
        voice = ffsnd_voice_play(audio, "ramp", VOICE(.at = 9000));
        BOTH(voice);
        ffsnd_batch_begin(audio);
        voice = ffsnd_voice_play(audio, "ramp", NULL);
        SAY(peek(voice).state != FFSND_VOICE_STATE_ENDED), SAY(0);
        ffsnd_batch_end(audio, 0);
        BOTH(voice);
        voice = ffsnd_voice_play(audio, "nothing", NULL);
        BOTH(voice);
        PEEK(77);""")
    said = pairs(game.run("play"))
    twice = [(PLAYING, 100), (PAUSED, 100), (PAUSED, 7000), (PLAYING, 7000), (PAUSED, 7000),
             (ENDED, 0), (WAITING, 0)]
    assert said == [each for pair in twice for each in (pair, pair)] + [
        (True, 0), (PLAYING, 0), (PLAYING, 0), (PLAYING, 0), (ENDED, 0), (ENDED, 0)]


SOUNDS = {
    "loaded": "LOAD;",
    "rewritable": """
        ffsnd_sound_create(audio, "ramp", FFSND_FORMAT_F32, 48000, 1, 32768);
        ffsnd_sound_write(audio, "ramp", 0, ramp, sizeof(ramp));""",
    "queue": """
        ffsnd_queue_open(audio, "ramp", FFSND_FORMAT_F32, 48000, 1);
        for (int i = 0; i < 8; i++) {
            ffsnd_queue_append(audio, "ramp", ramp + 4096 * i, sizeof(ramp) / 8);
        }""",
}


@pytest.mark.parametrize("kind", SOUNDS)
def test_the_frame_is_the_one_that_is_heard(daemon, start, kind):
    game = start(daemon.socket, play="""
        static float ramp[32768];
        for (int i = 0; i < 32768; i++) {
            ramp[i] = i / 65536.0f;
        }""" + SOUNDS[kind] + """
        ffsnd_voice_play(audio, "ramp", VOICE(.voice = 1, .at = 333, LEFT, LOOPING));
        for (int i = 0; i < 40; i++) {
            SAY(ADVANCE(1000 + 37 * i)), SAY(peek(1).frame);
            struct ffsnd_voice_status_result status = {sizeof(status)};
            OK(ffsnd_voice_status(audio, 1, &status));
            OK(-(status.frame != peek(1).frame));
            if (i == 5) {
                ffsnd_voice_seek_frame(audio, 1, 20000, 0);
            } else if (i == 20) {
                ffsnd_voice_set(audio, 1, VOICE(PAUSE(true)));
                ADVANCE(1000);
                ffsnd_voice_set(audio, 1, VOICE(PAUSE(false)));
            } else if (i == 30) {
                ffsnd_voice_set(audio, 1, VOICE(.pitch = ffsnd_float(2)));
            }
        }
        ADVANCE(100);""")
    clocks, frames = np.array(pairs(game.run("play")), int).T
    heard = daemon.finish()["FL"][clocks] * 2 * FRAMES
    assert np.count_nonzero(np.diff(frames) < 0) >= 2
    assert list(frames[:31]) == list(np.round(heard[:31]))
    assert frames[31:] == pytest.approx(heard[31:], abs=3)  # resampled


def test_a_voice_is_followed_through_counted_loops_to_its_end(daemon, reach, start):
    game = start(reach(daemon), play="""
        LOAD;
        ffsnd_voice_play(audio, "ramp", VOICE(.voice = 1, .loop_count = 2));
        ADVANCE(30000), PEEK(1), ADVANCE(30000), PEEK(1), ADVANCE(6000), PEEK(1);""")
    assert pairs(game.run("play")) == [(PLAYING, 30000), (PLAYING, 60000 - FRAMES), (ENDED, 0)]


def test_virtual_and_silent_voices_keep_their_place(start_daemon, start):
    game = start(start_daemon(voices=1).socket, play="""
        LOAD;
        ffsnd_voice_play(audio, "ramp", VOICE(.voice = 1, .is_virtual = true, LOOPING));
        ADVANCE(1000);
        ffsnd_voice_play(audio, "ramp",
                         VOICE(.voice = 2, .gain = ffsnd_float(0), .pitch = ffsnd_float(0.5)));
        ADVANCE(40000), PEEK(1), PEEK(2), ADVANCE(30000), PEEK(1), PEEK(2);""")
    assert pairs(game.run("play")) == [(VIRTUAL, 41000 - FRAMES), (PLAYING, 20000),
                                       (PLAYING, 71000 - 2 * FRAMES), (ENDED, 0)]


def test_a_queue_is_peeked_from_its_oldest_buffer(daemon, reach, start):
    game = start(reach(daemon), play="""
        static char silence[1000];
        ffsnd_queue_open(audio, "queue", FFSND_FORMAT_U8, 48000, 1);
        for (int i = 0; i < 5; i++) {
            ffsnd_queue_append(audio, "queue", silence, sizeof(silence));
        }
        ffsnd_queue_remove(audio, "queue", 2);
        ffsnd_voice_play(audio, "queue", VOICE(.voice = 1, LOOPING));
        PEEK(1), ADVANCE(3500), PEEK(1);""")
    assert pairs(game.run("play")) == [(PLAYING, 2000), (PLAYING, 2500)]


def test_what_only_the_daemon_knows_comes_to_be_seen(daemon, reach, start):
    game = start(reach(daemon), play="""
        LOAD;
        ffsnd_voice_play(audio, "ramp", VOICE(.voice = 1));
        ffsnd_voice_seek_frame(audio, 1, 20000, 640);
        ADVANCE(1000);""", look="PEEK(1);")
    game.run("play")
    wait_until(lambda: game.run("look") == [PLAYING, 20360])
    daemon.operator().call("voice.set", all=True, paused=True)
    wait_until(lambda: game.run("look") == [PAUSED, 20360])


def test_what_another_client_does_is_seen_without_an_update(daemon, start):
    game = start(daemon.socket, play="""
        LOAD;
        ffsnd_voice_play(audio, "ramp", VOICE(.voice = 1));
        OK(ffsnd_sync(audio));
        struct ffsnd *other = ffsnd_connect(NULL, WITH(connect_options, .join = "operator"));
        ffsnd_voice_set_many(other, WITH(target, .all = true), VOICE(PAUSE(true)));
        OK(ffsnd_sync(other));
        PEEK(1);
        ffsnd_voice_stop_many(other, WITH(target, .all = true), NULL);
        OK(ffsnd_sync(other));
        PEEK(1);
        ffsnd_disconnect(other);""")
    assert pairs(game.run("play")) == [(PAUSED, 0), (ENDED, 0)]


def test_music_is_peeked_by_channel_and_by_track(daemon, reach, start, tmp_path):
    game = start(reach(daemon), play="""
        #define LOOK (SAY(music(0).state), SAY(music(0).position_ms), SAY(track(5).state))
        LOOK;
        ffsnd_music_play(audio, "song.wav", MUSIC(.track = 5, .offset_ms = 100, .loop_count = 1));
        LOOK, ADVANCE(9600), LOOK;
        ffsnd_track_seek(audio, 5, 500, 0);
        LOOK, ADVANCE(4800), LOOK;
        ffsnd_music_set(audio, 0, WITH(music_set_options, PAUSE(true)));
        LOOK;
        ffsnd_music_set(audio, 0, WITH(music_set_options, PAUSE(false)));
        ADVANCE(48000), LOOK;
        ffsnd_music_play(audio, "song.wav", MUSIC(.track = 6, .gain = ffsnd_float(0.5)));
        LOOK;""", stop="""
        ADVANCE(60000);
        struct ffsnd_music_status_result now = music(FFSND_CHANNEL_DEFAULT);
        SAY(now.path), SAY(now.gain), SAY(now.track), SAY(now.loops);
        SAY((int)(now.position_ms + 0.5));
        ffsnd_music_stop(audio, FFSND_CHANNEL_DEFAULT, NULL);
        SAY(track(6).state);
        ffsnd_music_play(audio, "missing.wav", NULL);
        SAY(music(0).state), OK(ffsnd_sync(audio)), SAY(music(0).state);""")
    said = game.run("play")
    assert said[0::3] == [STOPPED, *[MUSIC_PLAYING] * 4, MUSIC_PAUSED, DONE, MUSIC_PLAYING]
    assert said[1::3] == pytest.approx([0, 100, 300, 500, 600, 600, 1000, 0], abs=0.1)
    assert said[2::3] == said[0:-3:3] + [STOPPED]
    assert game.run("stop") == [str(tmp_path / "song.wav"), 0.5, 6, 1, 250, STOPPED, MUSIC_PLAYING,
                                STOPPED]


def test_the_clock_is_peeked_while_memory_is_shared(daemon, start):
    steps = {"peek": """
        struct ffsnd_clock_result clock = {0};
        ffsnd_sound_load(audio, "ramp", "ramp.wav", NULL, NULL);
        ffsnd_voice_play(audio, "ramp", NULL);
        ffsnd_clock_advance(audio, 640);
        SAY(ffsnd_clock_peek(audio, &clock)), SAY(clock.frame), SAY(clock.latency_frames);"""}
    game = start(daemon.socket, **steps)
    assert game.run("peek") == [0, 640, 0]
    daemon.kill()
    assert game.run("peek") == [-100, 0, 0]


@pytest.mark.no_tsan  # whose own system calls would end the child
def test_a_peek_makes_no_system_call(daemon, start):
    # Strict mode kills on all but read, write and exit. The manual clock needs no time of day.
    game = start(daemon.socket, play="""
        LOAD;
        ffsnd_voice_play(audio, "ramp", VOICE(.voice = 1));
        ffsnd_music_play(audio, "song.wav", NULL);
        ADVANCE(640);
        ffsnd_voice_play(audio, "ramp", VOICE(.voice = 2));
        int status = 0;
        if (!fork()) {
            OK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT));
            syscall(SYS_exit, peek(1).frame / 64 + peek(2).state + music(0).state);
        }
        wait(&status);
        SAY(WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status));""")
    assert game.run("play") == [10 + PLAYING + MUSIC_PLAYING]


def test_peeks_go_on_while_the_daemon_is_dead_and_after_it_is_back(start_daemon, start):
    daemon = start_daemon(output="none", manual_clock=False)
    game = start(daemon.socket, play="""
        LOAD;
        ffsnd_voice_play(audio, "ramp", VOICE(.voice = 1, LOOPING));
        ffsnd_voice_play(audio, "ramp", VOICE(.voice = 2, .pitch = ffsnd_float(0.0625)));
        ffsnd_music_play(audio, "song.wav", MUSIC(.track = 5));
        OK(ffsnd_sync(audio));""", look="""
        SAY(peek(1).state), SAY(peek(2).state), SAY(track(5).state);""", where="""
        SAY(music(0).position_ms);""", sync="OK(ffsnd_sync(audio));")
    game.run("play")
    assert game.run("look") == [PLAYING, PLAYING, MUSIC_PLAYING]
    daemon.kill()
    game.wait_event("disconnected")
    assert game.run("look") == [PLAYING, ENDED, MUSIC_PLAYING]
    before = game.run("where")
    wait_until(lambda: game.run("where") != before)
    daemon.start()
    game.wait_event("reconnected")
    loop, *rest = game.run("look")  # its sound may still be loading
    assert loop in (WAITING, PLAYING) and rest == [ENDED, MUSIC_PLAYING]
    game.run("sync")
    assert game.run("look") == [PLAYING, ENDED, MUSIC_PLAYING]


def test_a_live_peek_never_goes_back_and_trails_the_mixer_by_the_latency(
        pipewire, start_daemon, start):
    daemon = start_daemon(pipewire=pipewire)
    game = start(daemon.socket, play="""
        ffsnd_sound_create(audio, "long", FFSND_FORMAT_U8, 48000, 1, 48000 * 60);
        ffsnd_voice_play(audio, "long", VOICE(.voice = 1));
        OK(ffsnd_sync(audio));
        int64_t last = 0, back = 0, values = 0;
        for (double end = now_ms() + 20000; last < 24000 && now_ms() < end;) {
            int64_t frame = peek(1).frame;
            back += frame < last, values += frame > last, last = frame;
        }
        struct ffsnd_voice_status_result status = {sizeof(status)};
        OK(ffsnd_voice_status(audio, 1, &status));
        SAY(back), SAY(values), SAY(last), SAY(status.frame), SAY(status.position_ms * 48);""")
    back, values, last, heard, mixed = game.run("play")
    assert back == 0 and 24000 <= last and heard <= mixed
    assert values > 24000 / 64  # it moves between the periods too


def test_a_daemon_that_knows_no_sharing_is_greeted_again(stand_in, start):
    def respond(method, params):
        if "share" in params:
            raise RpcError("bad_argument", "hello: share: no such parameter")
        return agree(method, params)
    server = stand_in(respond)
    game = start(server.socket,
                 play='OK(ffsnd_sync(audio)); PEEK(ffsnd_voice_play(audio, "a", NULL));')
    assert game.run("play") == [PLAYING, 0]
    assert server.calls[1] == ("hello", {"name": "game"})


def test_a_bad_id_is_refused(daemon, start):
    game = start(daemon.socket, play="""
        SAY(ffsnd_voice_peek(audio, 0, NULL)), SAY(ffsnd_music_peek(audio, 2, NULL));
        SAY(ffsnd_track_peek(audio, -1, NULL)), SAY(ffsnd_voice_peek(NULL, 1, NULL));""")
    assert game.run("play") == [-1] * 4
