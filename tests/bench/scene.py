"""A whole game's sound in real time, on a private PipeWire, against what else could play it."""

import subprocess
import time
from collections import namedtuple
from pathlib import Path

import numpy as np
from bench import PROGRAMS, noise, notification, require_sound, row
from harness import RATE, run, write_wav
from harness.process import cpu_ns
from live import context_switches
from mixers import (ADVANCE, ADVANCE_ID, BLOCK, FIRST_PASS_SECONDS, OPENAL_FOLDER, SINC, moves,
                    start_voices)

UPDATES_A_SECOND = 60
TRACKS = 2
ROUNDS, SECONDS = 5, 2
Turn = namedtuple("Turn", "name share switches")


def measure(pipewire, name, *pids):
    """The sink is recorded only afterwards, since the recorder would keep the processor awake."""
    def totals():
        return np.array([time.monotonic_ns(), sum(map(cpu_ns, pids)),
                         sum(map(context_switches, pids))])

    time.sleep(0.5)
    before = totals()
    time.sleep(SECONDS)
    wall_ns, used_ns, switches = totals() - before
    with pipewire.record("5.1") as recording:
        assert len(recording.sounding()) >= 4, f"{name} is not heard all round"
    return Turn(name, 100 * used_ns / wall_ns, 1e9 * switches / wall_ns)


def start_game(bench, *command, env):
    game = bench.spawn(*command, env=env, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    return game, game.stdout.readline().strip()


def end_game(game):
    game.communicate()
    assert game.returncode == 0, "the game failed"


def on_ffsnd(bench, pipewire, music):
    daemon = bench.daemon(pipewire)
    game, name = start_game(bench, PROGRAMS / "scene_ffsnd", music,
                            env={"FFSND_SOCKET": str(daemon.socket)})
    time.sleep(FIRST_PASS_SECONDS)
    turn = measure(pipewire, f"{name}, game and daemon", game.pid, daemon.pid)
    output = bench.keep(daemon.connect()).call("status")["output"]
    assert (output["state"], output["layout"], output["quantum"]) == ("running", "5.1", BLOCK)
    end_game(game)
    return turn


def on_openal_soft(bench, pipewire, music):
    """Through PipeWire's JACK library, in whose callback it mixes: one wake-up a period."""
    configuration = bench.folder / "alsoft.conf"
    configuration.write_text(
        f"[general]\ndrivers = jack\nchannels = surround51\nresampler = {SINC}\n"
        + "[decoder]\nhq-mode = true\nnfc = false\n" * bool(OPENAL_FOLDER))
    env = {**pipewire.env, "ALSOFT_CONF": str(configuration)}
    if OPENAL_FOLDER:  # whose own libvorbis is not the one that ffsndd has
        env["LD_PRELOAD"] = f"{OPENAL_FOLDER}/libopenal.so.1"
    game, name = start_game(bench, "pw-jack", PROGRAMS / "scene_openal", music, env=env)
    turn = measure(pipewire, f"{name}, {SINC}, with libvorbisfile", game.pid)
    end_game(game)
    return turn


def tone_alone(bench, pipewire, _):
    client = bench.spawn(PROGRAMS / "tone_client", env=pipewire.env)
    return measure(pipewire, "a PipeWire client that only plays a tone", client.pid)


def decoding_alone(_bench, _pipewire, music):
    return Turn("libvorbisfile alone on both tracks, without a pause",
                100 * TRACKS * float(run(PROGRAMS / "peer_vorbis", music).stdout), 0)


def compare_live(bench, music):
    pipewire = bench.pipewire("5.1")
    pipewire.run("pw-metadata", "-n", "settings", 0, "clock.force-quantum", BLOCK)

    def take_turn(player):
        with bench.part():
            return player(bench, pipewire, music)

    players = on_ffsnd, on_openal_soft, tone_alone, decoding_alone
    turns = list(zip(*[[take_turn(player) for player in players] for _ in range(ROUNDS)]))
    shares = np.array([[turn.share for turn in own] for own in turns])
    for own, share in zip(turns, shares):
        bench.report(own[0].name, np.median(share), "% of core")
        if switches := round(np.median([turn.switches for turn in own])):
            bench.report("its context switches", switches, "a second")
    ffsnd, openal, tone, decoding = shares
    bench.report("less than OpenAL Soft", np.median(openal / ffsnd), "x", ">= 2")
    bench.report("of the tone and the decoding together", np.median(ffsnd / (tone + decoding)), "x",
                 "<= 1.5")


def start_scene(daemon, music):
    client = daemon.connect()
    start_voices(client, 32, reverb=True)
    for channel in range(TRACKS):
        client.call("music.play", channel=channel, path=music, gain=0.3)
    return client


def check_scene(client):
    require_sound(client)
    status = client.call("status")
    assert len(status["voices"]) == 32
    assert [music["state"] for music in status["music"]] == ["playing"] * TRACKS


def worst_block_ns(bench, music):
    """Each block's least cost over three like runs, which leaves out the machine's own stalls."""
    runs = []
    for _ in range(3):
        daemon = bench.daemon(layout="5.1")
        client = start_scene(daemon, music)
        times = []
        for tick in range(1000):
            client.socket.sendall(moves(tick, 32) + ADVANCE)
            client.result(ADVANCE_ID)
            time.sleep(0.001)
            # On the manual clock, the main thread mixes.
            times.append(int(Path(f"/proc/{daemon.pid}/schedstat").read_text().split()[0]))
        check_scene(client)
        runs.append(np.diff(times))
    return np.min(runs, axis=0).max()


def offline_share(bench, music, seconds=10):
    """Of the time that it renders, with never a pause in which the caches go cold."""
    daemon = bench.daemon(layout="5.1")
    client = start_scene(daemon, music)
    advance = notification("clock.advance", frames=RATE // UPDATES_A_SECOND)
    ticks = b"".join(moves(3 * tick, 32) + advance for tick in range(seconds * UPDATES_A_SECOND))
    first = client.advance(round(FIRST_PASS_SECONDS * RATE))
    start = cpu_ns(daemon.pid)
    client.socket.sendall(ticks)
    assert client.advance(0) == first + seconds * RATE
    share = (cpu_ns(daemon.pid) - start) / 1e9 / seconds
    check_scene(client)
    return share


@row
def scene(bench):
    """32 voices moved 60 times a second, two Vorbis tracks and a reverb, into a 5.1 sink"""
    run("oggenc", "--quality", 5, write_wav(bench.folder / "music.wav", noise(20 * 44100, 2), 44100,
                                            bits=16))
    music = bench.folder / "music.ogg"
    with bench.part():
        compare_live(bench, music)
    bench.report("the daemon offline, without wake-ups", 100 * offline_share(bench, music),
                 "% of core")
    bench.report("the worst block of 256 frames, of its period",
                 100 * worst_block_ns(bench, music) / 1e9 / (BLOCK / RATE), "%")
