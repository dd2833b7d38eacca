"""How soon a game on libffsnd is heard again after the daemon was killed."""

import contextlib
import time

import numpy as np
from bench import noise, row
from harness import wait_until, write_wav
from harness.game import Game

SOUNDS = 3000


@row
def restore(bench):
    """From a new daemon's first answer, for a game with 3,000 sounds, a loop and music"""
    daemon = bench.daemon(manual_clock=False)
    write_wav(bench.folder / "sound.wav", noise(22050), rate=44100)
    write_wav(bench.folder / "music.wav", noise(480000, 2))
    game = bench.keep(contextlib.closing(Game(bench.folder, daemon.socket, go=f"""
        ffsnd_set_timeout(audio, FFSND_FOREVER);
        char name[16];
        for (int i = 0; i < {SOUNDS}; i++) {{
            snprintf(name, sizeof(name), "%d", i);
            OK(ffsnd_sound_load(audio, name, "sound.wav",
                                WITH(sound_options, .background = true), NULL));
        }}
        ffsnd_voice_play(audio, name, VOICE(LOOPING));
        ffsnd_music_play(audio, "music.wav", NULL);""", sync="OK(ffsnd_sync(audio));")))
    game.run("go")
    game.run("sync")

    def restart():
        daemon.kill()
        daemon.start()
        start, operator = time.perf_counter(), daemon.operator()

        def is_audible():
            status = operator.call("status")
            return status["voices"] and status["music"][0]["state"] == "playing"

        wait_until(is_audible)
        audible = time.perf_counter() - start
        game.run("sync")
        assert game.take_events("error") == []
        return 1000 * audible, 1000 * (time.perf_counter() - start)

    audible, complete = np.transpose([restart() for _ in range(5)])
    bench.report("until both play, at worst", audible.max(), "ms", "< 500")
    bench.report("until every sound is loaded", np.median(complete), "ms")
