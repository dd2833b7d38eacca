"""The drop-in OpenAL in real time: threads, a daemon that stalls or dies, and a real game."""

import os
import signal

import numpy as np
import pytest
from games.game import running, x_server
from games.openal import CHROMIUM_BSU
from harness import FFSNDCTL, RATE, level, rms, run, tone, wait_until
from harness.openal import AL, DROP_INS, Program, compile_on_openal, ints
from pytest import approx

THREADS = """
#define AL_ALEXT_PROTOTYPES
#include <AL/al.h>
#include <AL/alc.h>
#include <AL/alext.h>
#include <assert.h>
#include <pthread.h>
#include <stddef.h>

static ALCdevice *device;

static void *play(void *has_own_context) {
    static const short samples[64];
    ALCcontext *context = has_own_context ? alcCreateContext(device, NULL) : NULL;
    alcSetThreadContext(context);
    for (int i = 0; i < 300; i++) {
        ALuint source, buffer;
        ALint state;
        alGenSources(1, &source);
        alGenBuffers(1, &buffer);
        alBufferData(buffer, AL_FORMAT_MONO16, samples, sizeof(samples), 8000);
        i % 2 ? alSourceQueueBuffers(source, 1, &buffer) : alSourcei(source, AL_BUFFER, buffer);
        alSourcei(source, AL_LOOPING, AL_TRUE);
        alDeferUpdatesSOFT();
        alSourcePlay(source);
        alListener3f(AL_POSITION, i, 0, 0);
        alProcessUpdatesSOFT();
        alGetSourcei(source, AL_SOURCE_STATE, &state);
        alDeleteSources(1, &source);
        alDeleteBuffers(1, &buffer);
        assert(state == AL_PLAYING && alGetError() == AL_NO_ERROR);
    }
    if (context) {
        alcDestroyContext(context);
    }
    return NULL;
}

int main(void) {
    device = alcOpenDevice(NULL);
    assert(alcMakeContextCurrent(alcCreateContext(device, NULL)));
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) {
        pthread_create(&threads[i], NULL, play, i % 2 ? device : NULL);
    }
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
    }
    return !alcCloseDevice(device);
}
"""


def voices(daemon):
    with daemon.operator() as operator:
        return [voice for voice in operator.call("status")["voices"] if voice["state"] == "playing"]


def test_threads_share_a_device(start_daemon, tmp_path):
    daemon = start_daemon(output="none", manual_clock=False)
    (tmp_path / "threads.c").write_text(THREADS)
    program = compile_on_openal(tmp_path / "threads.c", "-pthread")
    assert run(program, env={**daemon.env, "LD_LIBRARY_PATH": str(DROP_INS)}).stderr == ""


def test_no_call_waits_for_a_stalled_daemon_and_none_is_lost(daemon, start_openal):
    al = start_openal(daemon)
    os.kill(daemon.pid, signal.SIGSTOP)
    try:
        sources = [al.play(al.buffer(tone(500 * n, 8 * RATE, 0.1))) for n in range(1, 9)]
        stream = al.source()
        al.queue(stream, al.buffer(tone(5000, 8 * RATE, 0.1)))
        al.alSourcePlay(stream)
        al.set(sources[0], gain=0.5)
        assert {al.get(source, "source_state") for source in (*sources, stream)} == {AL.PLAYING}
    finally:
        os.kill(daemon.pid, signal.SIGCONT)
    with daemon.connect(join="program") as client:
        wait_until(lambda: len(client.call("sound.list")["sounds"]) == 9, "the sounds")
    al.advance(RATE // 4)
    heard = al.finish()[RATE // 10:, 0]
    assert [level(heard, hertz) / 0.0596 for hertz in (*range(500, 4001, 500), 5000)] == approx(
        [0.5] + [1] * 8, abs=0.01)


def test_sources_run_on_while_the_daemon_is_away_and_come_back_there(daemon, start_openal):
    al, seconds = start_openal(daemon), 60
    ramp = np.arange(seconds * 1000) / (seconds * 1000)
    al.alListenerf(AL.GAIN, 0.5)
    whole = al.source(buffer=al.buffer(np.c_[ramp, 0 * ramp], 1000), sec_offset=10)
    stream, short = al.source(), al.play(al.buffer(np.zeros(RATE // 5)))
    al.queue(stream, *(al.buffer(np.c_[0 * part, part], 1000) for part in np.split(ramp, [200])))
    # A source runs on from when its place was last known, by a clock that this daemon does not
    # follow. So the two start together, and neither is asked about until the loss is noticed.
    al.alSourcePlayv(2, ints(whole, stream))
    al.advance(1024)
    daemon.kill()
    wait_until(lambda: "lost ffsndd" in al.log(), "the program to notice")
    wait_until(lambda: al.get(stream, "buffers_processed") == 1, "the queue to move on")
    wait_until(lambda: al.get(short, "source_state") == AL.STOPPED, "the short sound to end")
    al.unqueue(stream, 1)
    daemon.start()
    wait_until(lambda: "program" in str(daemon.ctl("status", "--json").stdout), "the program")
    al.advance(RATE // 4)
    places = [al.get(whole, "sample_offset"), 200 + al.get(stream, "sample_offset")]
    assert places[0] == approx(10000 + places[1], abs=100) and places[1] >= 450
    assert al.alGetError() == AL.NO_ERROR
    assert al.finish()[-1] == approx(0.5 * ramp[places], abs=1e-4)


def test_a_game_with_more_sounds_than_the_daemon_has_room_for(start_daemon, start_openal, tmp_path):
    (tmp_path / "ffsnd.conf").write_text("memory_mib = 16\n")
    daemon = start_daemon(config=tmp_path / "ffsnd.conf")
    al = start_openal(daemon)
    source = al.source()

    def plays(buffer):
        al.alSourceStop(source)
        al.set(source, buffer=buffer)
        al.alSourcePlay(source)
        return wait_until(lambda: (al.get(source, "source_state") == AL.STOPPED and "no") or any(
            each["sound"] == f"buffer-{buffer}" for each in voices(daemon))) != "no"

    refused = next(buffer for buffer in (al.buffer(np.zeros(10 * RATE)) for _ in range(20))
                   if not plays(buffer))
    assert plays(refused)


def test_without_a_daemon_no_device_opens(openal_program, daemon):
    al = Program(openal_program, {"LD_LIBRARY_PATH": str(DROP_INS), "FFSND_DAEMON": "/nonexistent",
                                  "FFSND_SOCKET": str(daemon.folder / "none.sock")})
    assert not al.alcOpenDevice(None) and al.alcGetError(None)
    al.close()
    assert "no sound" in al.log()


@pytest.mark.slow
def test_a_real_game_plays_and_its_music_is_back_after_a_crash(start_daemon, tmp_path, cleanup):
    daemon = start_daemon(manual_clock=False)
    env = {"HOME": str(tmp_path), "PATH": os.environ["PATH"] + ":/usr/games",
           **cleanup.enter_context(x_server())}
    game = cleanup.enter_context(running(
        [FFSNDCTL, "launch", "--socket", daemon.socket, "--",
         "env", "FFSND_DAEMON=/bin/true", *CHROMIUM_BSU.command], env, tmp_path))
    before, = wait_until(lambda: [each for each in voices(daemon) if each["position_ms"] > 500],
                         "the menu's music")
    daemon.kill()
    daemon.start()
    after, = wait_until(lambda: voices(daemon), "the music to be back")
    assert after["sound"] == before["sound"] and after["position_ms"] >= before["position_ms"]
    wait_until(lambda: voices(daemon)[0]["position_ms"] > after["position_ms"] + 500, "more of it")
    assert game.poll() is None
    assert rms(daemon.finish().samples[-RATE // 4:]) > 0.01
