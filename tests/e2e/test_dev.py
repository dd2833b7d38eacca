"""`./dev` on distributions where it cannot install packages, and who gets warnings as errors."""

import json
import shutil

import pytest
from harness import ROOT, run

pytestmark = pytest.mark.slow


def dev_with_only(folder, programs, *arguments):
    """Runs ./dev with a PATH of only these programs, as stubs, and what starts the script."""
    for name in "bash", "dirname":
        (folder / name).symlink_to(shutil.which(name))
    for name in programs:
        (folder / name).symlink_to(shutil.which("true"))
    return run(ROOT / "dev", *arguments, env={"PATH": str(folder)}, status=1).stderr


@pytest.mark.parametrize("manager, command, expected", [
    ("dnf", "sudo dnf install", {"meson", "ninja-build", "pipewire-devel", "soxr-devel"}),
    ("pacman", "sudo pacman -S --needed", {"meson", "ninja", "libpipewire", "libsoxr"}),
])
@pytest.mark.parametrize("job", ["demo", "test", "lint", "bench"])
def test_missing_packages_get_the_distributions_own_names(tmp_path, manager, command, expected,
                                                          job):
    names = set(dev_with_only(tmp_path, [manager, "scdoc"], job).split(command)[1].split())
    assert names >= expected and not names & {"scdoc", "-", "lintian"}
    assert not [name for name in names if name.endswith("-dev")]


def test_an_unknown_distribution_gets_debians_names(tmp_path):
    assert "libpipewire-0.3-dev" in dev_with_only(tmp_path, [], "demo")


def test_a_users_build_does_not_make_warnings_errors(tmp_path):
    run("meson", "setup", tmp_path, ROOT)
    commands = json.loads((tmp_path / "compile_commands.json").read_text())
    assert commands and not [each for each in commands if "-Werror" in each["command"].split()]
