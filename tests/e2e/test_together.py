"""Games that use everything at once: in a seeded random order, and through a restart."""

import json

import numpy as np
import pytest
from harness import RATE, level, read_wav, run_ctl, tone, write_wav
from probes import load
from pytest import approx
from writing import create, open_queue, pcm

BUSES = {"world": "sfx", "steps": "world", "radio": "music"}
SOUNDS = ["beep", "hum", "ring", "queue", "step"]
VOICE_IDS = 12


class Player:
    """Some of its calls are refused, as a seek past the end is."""

    def __init__(self, client, seed, stems):
        self.client, self.random, self.stems = client, np.random.default_rng(seed), stems
        self.plays = 0
        for bus, parent in BUSES.items():
            client.call("bus.create", bus=bus, parent=parent)
        load(client, "beep", tone(900, 3000, 0.1), 22050)
        load(client, "hum", tone(200, 2400, 0.1), loop=(0, 2400))
        create(client, 2000, rate=44100)
        open_queue(client)
        client.call("sound.set", sound="step", variants=["beep", "ring"], pitch_spread=0.1,
                    gain_spread=0.2, max_voices=2, min_gap_ms=5)

    def one_of(self, *choices):
        return choices[self.random.integers(len(choices))]

    def below(self, bound):
        return int(self.random.integers(bound))

    def some(self, **params):
        return {name: value for name, value in params.items() if self.below(3) == 0}

    def shape(self):
        return self.some(gain=self.one_of(0, 0.5, 1), paused=self.below(5) == 0,
                         lowpass_hz=self.one_of(0, 300, 5000), highpass_hz=self.one_of(0, 800))

    def when(self, frame):
        return self.one_of({}, {}, {"at": frame + self.below(900)}, {"on": "beat"})

    def act(self, frame):
        voice, bus = 1 + self.below(VOICE_IDS), self.one_of("sfx", "master", *BUSES)
        target = self.one_of({"voice": voice}, {"voice": voice}, {"bus": bus})
        ramp, fade = self.some(ramp_ms=self.below(40)), self.some(fade_ms=self.below(40))
        noise = pcm(self.random.uniform(-0.1, 0.1, self.below(900)))
        extras = self.some(loop=True, pitch=1.3, reverb=0.5, position=[1, 0, 2],
                           priority=self.below(255))
        play = ("voice.play", dict(sound=self.one_of(*SOUNDS), voice=voice, bus=bus, **fade,
                                   virtual=self.below(3) > 0, **self.shape(), **self.when(frame),
                                   **extras))
        method, params = self.one_of(
            play, play, play,
            ("voice.set", dict(**target, **self.shape(), **ramp)),
            ("voice.stop", dict(**target, **fade, **self.when(frame))),
            ("voice.seek", dict(voice=voice, frame=self.below(3000))),
            ("bus.set", dict(bus=bus, **self.shape(), **ramp)),
            ("bus.duck", dict(bus="radio", under=bus, attack_ms=5)),
            ("reverb.set", dict(preset=self.one_of("off", "spu.room", "eax.cave"))),
            ("sound.write", dict(sound="ring", first_frame=self.below(1500), data=noise)),
            ("queue.append", dict(sound="queue", data=noise)),
            ("queue.remove", dict(sound="queue")),
            self.one_of(
                ("music.play", dict(stems=self.stems, bus="radio", bpm=600, **self.shape())),
                ("music.set", dict(stem=1, gain=self.below(2), **self.when(frame))),
                ("music.set", dict(**self.shape(), **ramp))))
        self.plays += method == "voice.play"
        self.client.notify(method, **params)


def play_a_while(players, operator):
    """Ends in silence, and gives the frame."""
    frame = operator.advance(0)
    for _ in range(100):
        for player in players:
            player.act(frame)
            player.act(frame)
            player.client.call("sync")
        frame = operator.advance(players[0].below(600))
    for player in players:
        player.client.call("reset")
    operator.advance(RATE // 2)
    for player in players:
        player.client.call("reverb.set", clear=True)
    frame = operator.advance(RATE // 2 - frame % 64)
    for player in players:
        player.client.call("sync")
        assert len(player.client.take_events("voice.ended")) == player.plays
        player.plays = 0
        refused = {error["method"] for error in player.client.take_events("error")}
        assert refused <= {"voice.seek", "sound.write", "queue.remove", "music.set", "bus.duck"}
    return frame


@pytest.mark.parametrize("seed", range(3))
def test_every_play_ends_once_and_a_late_trace_replays_to_the_byte(start_daemon, tmp_path, seed):
    daemon = start_daemon(voices=4)
    stems = [write_wav(tmp_path / f"{hertz}.wav", tone(hertz, RATE // 4, 0.1))
             for hertz in (300, 500)]
    operator = daemon.operator()
    players = [Player(daemon.connect(name=f"game{number}", **hello), (seed, number), stems)
               for number, hello in enumerate([{}, {"private": True, "voices": 3},
                                               {"private": True, "voices": 6}])]
    first = play_a_while(players, operator)
    operator.call("trace.start", path=tmp_path / "a.trace")
    end = play_a_while(players, operator)
    heard = daemon.finish().samples[first:end]
    summary = json.loads(run_ctl("trace", "replay", tmp_path / "a.trace", "--output",
                                 tmp_path / "again.wav", "--json").stdout)
    assert not summary["reasons"] and np.mean(heard != 0) > 0.1
    again = read_wav(tmp_path / "again.wav").samples[:len(heard)]
    assert np.array_equal(again, heard)


# Two slots for three loops, of which the least important is virtual.
GAME = """
    ffsnd_disconnect(audio);
    audio = ffsnd_connect("game", WITH(connect_options, .on_event = on_event, .is_private = true,
        .voices = 2));
    int world = ffsnd_bus_create(audio, "world", 0), cave = ffsnd_bus_create(audio, "cave", world);
    OK(ffsnd_bank_load(audio, "bank", "."));
    ffsnd_sound_set(audio, "any", WITH(sound_set_options, .variant_count = 1,
        .variants = (const char *[]){"bank/2000"}));
    ffsnd_bus_set(audio, world, WITH(bus_options, .lowpass_hz = ffsnd_float(1000)));
    ffsnd_voice_play(audio, "bank/3000", VOICE(.voice = 3, LOOPING, .is_virtual = true,
        .priority = ffsnd_int(1), .pan = ffsnd_float(-1)));
    ffsnd_voice_play(audio, "bank/1000", VOICE(.voice = 1, LOOPING, .bus = cave,
        .pan = ffsnd_float(-1), .highpass_hz = ffsnd_float(1000)));
    ffsnd_voice_play(audio, "any", VOICE(.voice = 2, LOOPING, .pan = ffsnd_float(-1)));
    ffsnd_music_play(audio, NULL, MUSIC(.track = 7, .stem_count = 2, .bpm = 480,
        .stems = (const char *[]){"300.wav", "500.wav"}));
    ffsnd_track_set(audio, 7, WITH(music_set_options, .stem = ffsnd_int(1),
        .gain = ffsnd_float(0)));
    OK(ffsnd_clock_advance(audio, 12000));
    ffsnd_track_set(audio, 7, WITH(music_set_options, .stem = ffsnd_int(1),
        .gain = ffsnd_float(0.5f), .on = FFSND_ON_BAR));
    OK(ffsnd_sync(audio));
    """
LISTEN = """
    OK(ffsnd_clock_advance(audio, 48000));
    ffsnd_voice_stop(audio, 2, NULL);
    OK(ffsnd_clock_advance(audio, 24000));
    """


def test_a_private_game_sounds_the_same_after_a_restart(daemon, start_game, tmp_path):
    tones = [300, 500, 1000, 2000, 3000]
    for hertz in tones:
        write_wav(tmp_path / f"{hertz}.wav", tone(hertz, RATE, 0.1))
    game = start_game(daemon.socket, begin=GAME, listen=LISTEN, sync="OK(ffsnd_sync(audio));")
    game.run("begin")
    daemon.kill()
    game.wait_event("disconnected")
    daemon.start()
    game.wait_event("reconnected")
    game.run("sync")
    other = daemon.connect(name="other")
    other.call("music.play", path=tmp_path / "300.wav", gain=0)
    game.run("listen")
    assert not game.take_events("error") and not game.take_events("music.ended")
    assert [event["voice"] for event in game.take_events("voice.ended")] == [2]
    left = daemon.finish()["FL"]
    for end, expected in (48000, [1, 0.5, 0.5, 1, 0]), (72000, [1, 0.5, 0.5, 0, 1]):
        assert [level(left[end - 9600:end], hertz) / 0.1 for hertz in tones] == approx(expected,
                                                                                       abs=0.002)
