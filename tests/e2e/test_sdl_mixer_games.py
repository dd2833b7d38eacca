"""A small game on each drop-in SDL_mixer. `./dev games` compares more with the real libraries."""

import os

import pytest
from games.comparison import first_sound
from games.game import running
from games.sdl_mixer import GEM_DROP, PEKKA_KANA
from harness import FFSNDCTL, RATE, db, rms, wait_until


def position_ms(daemon):
    with daemon.operator() as operator:
        return max((channel["position_ms"] for channel in operator.call("status")["music"]
                    if channel["state"] == "playing"), default=0)


@pytest.mark.slow
@pytest.mark.parametrize("game", [PEKKA_KANA, GEM_DROP], ids=lambda game: game.name)
def test_its_music_plays_and_is_back_after_a_crash(game, start_daemon, tmp_path, cleanup):
    daemon = start_daemon(manual_clock=False)
    env = {"HOME": str(tmp_path), "PATH": os.environ["PATH"] + ":/usr/games",
           "SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
    # The test starts the second daemon, so the game must not.
    process = cleanup.enter_context(running(
        [FFSNDCTL, "launch", "--socket", daemon.socket, "--", "env", "FFSND_DAEMON=/bin/true",
         *game.command], env, tmp_path))
    wait_until(lambda: position_ms(daemon) > 700, "the title's music")
    daemon.kill()
    daemon.start()
    resumed = wait_until(lambda: position_ms(daemon), "the music to be back")
    wait_until(lambda: position_ms(daemon) > resumed + 500, "it to play on")
    assert resumed >= 700 and process.poll() is None
    render = daemon.finish()
    assert first_sound(render) < RATE // 2
    assert -40 < db(rms(render.samples[first_sound(render):])) < -10
