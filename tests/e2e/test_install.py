"""ffsnd as users get it: by meson install or as packages, started by its socket."""

import os
import tempfile

import pytest
from builders import chips, dos, modules, scores
from harness import RATE, ROOT, frequency, peak, run, tone, write_wav

pytestmark = pytest.mark.slow

BUILD_SECONDS = 1500
GAME = r"""
#include <ffsnd.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char *argv[]) {
    struct ffsnd *audio = ffsnd_connect("game", NULL);
    struct ffsnd_voice_options behind = {sizeof(behind), .position = ffsnd_vector(0, 0, -2)};
    int failed = ffsnd_sound_load(audio, "effect", argv[2], NULL, NULL) < 0 ||
        ffsnd_music_play(audio, argv[1], NULL) < 0 || ffsnd_sync(audio) < 0 || sleep(1) ||
        ffsnd_voice_play(audio, "effect", &behind) < 0 || ffsnd_drain(audio, FFSND_FOREVER) < 0 ||
        sleep(1);
    if (failed) {
        fprintf(stderr, "%s\n", ffsnd_error_message(audio));
    }
    ffsnd_disconnect(audio);
    return failed;
}
"""
OPENAL_GAME = r"""
#include <AL/al.h>
#include <AL/alc.h>
#include <math.h>
#include <unistd.h>

int main(void) {
    static short samples[24000];
    for (int i = 0; i < 24000; i++) {
        samples[i] = 16000 * sin(2 * M_PI * i / 100);
    }
    ALuint buffer, source;
    alcMakeContextCurrent(alcCreateContext(alcOpenDevice(NULL), NULL));
    alGenBuffers(1, &buffer);
    alBufferData(buffer, AL_FORMAT_MONO16, samples, sizeof(samples), 48000);
    alGenSources(1, &source);
    alSourcei(source, AL_BUFFER, buffer);
    alSource3f(source, AL_POSITION, 0, 0, 1);
    alSourcePlay(source);
    sleep(1);
    return alGetError();
}
"""


def build_game(systemd, folder, **env):
    (folder / "game.c").write_text(GAME)
    flags = systemd.run("pkg-config", "--cflags", "--libs", "ffsnd", env=env).stdout.split()
    systemd.run("cc", folder / "game.c", *flags, "-o", folder / "game")
    return folder / "game"


def assert_music_in_front_and_effect_behind(systemd, pipewire, corpus, game, **env):
    assert systemd.show("ffsnd.service", "ActiveState") == "inactive"
    with pipewire.record("5.1") as recording:
        systemd.run(game, corpus / "xiph/loop-start-length.ogg",
                    corpus / "wav/tone-mono-44khz-msadpcm.wav", env=env)
    heard = recording.render
    assert heard.sounding(0) == {"FL", "FR", "RL", "RR"}
    rear, = heard["RL"].nonzero()
    effect = heard[rear[0]:rear[-1]]
    # The music plays for a second on either side of the effect, and none of that is behind.
    assert len(effect) / RATE == pytest.approx(22396 / 44100, abs=0.05)
    assert effect["RL"] == pytest.approx(effect["RR"], abs=1e-6) and peak(effect["RL"]) > 0.05
    for speaker in "FL", "FR":
        assert peak(heard[:rear[0]][speaker]) > 0.01 and peak(heard[rear[-1]:][speaker]) > 0.01
        share = effect[speaker] @ effect["RL"] / (effect["RL"] @ effect["RL"])
        assert abs(share) < 0.05


def assert_it_plays_files(systemd, pipewire, ffsndctl, folder):
    """All but the first need a module, from where it was installed."""
    (folder / "a.mid").write_bytes(scores.smf(scores.notes(0, scores.DIVISION, key=69)))
    (folder / "a.ad").write_bytes(dos.ail_bank({(0, 0): dos.ail_timbre()}))
    (folder / "a.vgm").write_bytes(chips.vgm(chips.psg_tone(440) + chips.wait(0.5)))
    (folder / "a.mod").write_bytes(
        modules.mod({0: [modules.cell(214)], 3: [modules.cell(effect=modules.BREAK)]}))
    for hertz, *words in [(440, write_wav(folder / "a.wav", tone(440, RATE // 2))),
                          (440, folder / "a.mid"),
                          (440, folder / "a.mid", "--instruments", folder / "a.ad"),
                          (440, folder / "a.vgm"), (modules.hertz(214), folder / "a.mod")]:
        with pipewire.record("5.1") as recording:
            systemd.run(ffsndctl, "play", *words)
        assert frequency(recording.render["FL"]) == pytest.approx(hertz, rel=0.02), words


def assert_it_launches_games(systemd, pipewire, ffsndctl, folder):
    """The program is linked to the system's OpenAL, which has no way to the sink."""
    (folder / "al.c").write_text(OPENAL_GAME)
    systemd.run("cc", folder / "al.c", "-lopenal", "-lm", "-o", folder / "al")
    with pipewire.record("5.1") as recording:
        systemd.run(ffsndctl, "launch", "--", folder / "al", env={"ALSOFT_DRIVERS": "null"})
    assert recording.render.sounding() == {"RL", "RR"}
    assert frequency(recording.render["RL"]) == pytest.approx(480, rel=0.02)


@pytest.fixture
def cabinet(start_pipewire, start_systemd):
    pipewire = start_pipewire("5.1")
    systemd = start_systemd(pipewire)
    # A long period, so that a busy machine does not make the recorder lose one.
    pipewire.run("pw-metadata", "-n", "settings", 0, "clock.force-quantum", 1024)
    return systemd, pipewire


def test_installed_in_a_home(corpus, cabinet, tmp_path):
    systemd, pipewire = cabinet
    prefix = systemd.home / ".local"
    with tempfile.TemporaryDirectory(dir=tmp_path) as build:
        run("meson", "setup", "--prefix", prefix, "--libdir", "lib", "-Ddsound=disabled",
            "-Dbuildtype=plain", build, ROOT)
        run("meson", "install", "-C", build, timeout=BUILD_SECONDS)
    systemd.systemctl("enable", "--now", "ffsnd.socket")
    game = build_game(systemd, tmp_path, PKG_CONFIG_PATH=prefix / "lib/pkgconfig")
    assert_music_in_front_and_effect_behind(systemd, pipewire, corpus, game,
                                            LD_LIBRARY_PATH=prefix / "lib")
    assert_it_plays_files(systemd, pipewire, prefix / "bin/ffsndctl", tmp_path)
    assert_it_launches_games(systemd, pipewire, prefix / "bin/ffsndctl", tmp_path)
    assert {page.name for page in prefix.glob("share/man/*/*")} >= {
        "ffsndd.1", "ffsndctl.1", "libffsnd.3", "ffsnd.conf.5", "ffsnd-protocol.7"}


def test_installed_as_packages(corpus, cabinet, tmp_path):
    systemd, pipewire = cabinet
    # lintian's warnings fail it
    run(ROOT / "dev", "package", env={**os.environ, "DEB_BUILD_OPTIONS": "noopt"},
        timeout=BUILD_SECONDS)
    packages = {path.name.split("_")[0]: path for path in ROOT.glob("build-package/*.deb")}

    def field(package, name):
        return run("dpkg-deb", "--field", packages[package], name).stdout

    assert "fluidsynth" not in field("ffsnd", "Depends")
    assert "ffsnd-synth" in field("ffsnd", "Recommends")
    assert "sdl" not in field("ffsnd-compat", "Depends")
    contents = run("dpkg-deb", "--contents", packages["ffsnd-wine"]).stdout
    assert all(f"/ffsnd/compat/dsound/win{bits}/dsound.dll" in contents for bits in (32, 64))

    systemd.overlay(tmp_path / "changes", "etc", "usr", "var")
    names = ["ffsnd", "ffsnd-chip", "ffsnd-compat", "ffsnd-opl", "ffsnd-synth", "ffsnd-tracker",
             "libffsnd1", "libffsnd-dev"]
    systemd.run("dpkg", "--install", *(packages[name] for name in names))
    # What the next login does.
    assert systemd.systemctl("--global", "is-enabled", "ffsnd.socket") == "enabled"
    systemd.systemctl("daemon-reload")
    systemd.systemctl("start", "ffsnd.socket")
    assert_music_in_front_and_effect_behind(systemd, pipewire, corpus,
                                            build_game(systemd, tmp_path))
    assert_it_plays_files(systemd, pipewire, "/usr/bin/ffsndctl", tmp_path)
    assert_it_launches_games(systemd, pipewire, "/usr/bin/ffsndctl", tmp_path)
    systemd.systemctl("stop", "ffsnd.socket", "ffsnd.service")
    systemd.run("dpkg", "--purge", *names)
    assert systemd.run("find", "/etc/systemd/user", "-name", "ffsnd*").stdout == ""
