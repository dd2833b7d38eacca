"""The include check of `./dev lint`, run on small source trees."""

import sys

import pytest
from harness import ROOT, run


@pytest.fixture
def check(tmp_path):
    """check({file: [what follows each #include]}, FILE...) gives the checker's messages."""
    def run_on(tree, *chosen):
        for file, headers in tree.items():
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file).write_text("".join(f"#include {header}\n" for header in headers))
        run("git", "init", tmp_path)
        result = run(sys.executable, ROOT / "tests/check_includes.py", *chosen, cwd=tmp_path,
                     status=None)
        assert result.returncode == bool(result.stderr)
        return result.stderr.splitlines()
    return run_on


def test_includes_that_point_down_pass(check):
    assert check({
        "daemon/main.c": ['"dsp/a.h"', '"common/c.h"', "<stdio.h>", '"generated.h"'],
        "daemon/dsp/a.c": ['"dsp/a.h"', '"b.h"'],
        "daemon/dsp/a.h": ['"common/c.h"'],
        "daemon/dsp/b.h": [],
        "ffsndctl/main.c": ["<ffsnd.h>"],
        "client-lib/ffsnd.h": [],
        "common/c.h": [],
    }) == []


@pytest.mark.parametrize("file, spelling, header", [
    ("daemon/dsp/a.c", '"mixer/b.h"', "daemon/mixer/b.h"),
    ("daemon/dsp/a.c", '"../mixer/b.h"', "daemon/mixer/b.h"),
    ("daemon/dsp/a.c", "<mixer/b.h>", "daemon/mixer/b.h"),
    ("daemon/mixer/state/a.h", '"mixer/b.h"', "daemon/mixer/b.h"),
    ("common/a.c", '"protocol/b.h"', "protocol/b.h"),
    ("daemon/a.c", '"tests/unit/b.h"', "tests/unit/b.h"),
    ("daemon/a.c", "<ffsnd.h>", "client-lib/ffsnd.h"),
    ("client-lib/src/a.c", '"daemon/base/b.h"', "daemon/base/b.h"),
    ("ffsndctl/a.c", '"client-lib/src/b.h"', "client-lib/src/b.h"),
    ("ffsndctl/top/a.c", '"ffsndctl/doctor/b.h"', "ffsndctl/doctor/b.h"),
    ("ffsndctl/doctor/a.c", '"ffsndctl/top/b.h"', "ffsndctl/top/b.h"),
])
def test_an_include_that_points_up_or_sideways_is_refused(check, file, spelling, header):
    message, = check({file: ["<stdio.h>", spelling], header: []})
    assert message.startswith(f"{file}:2: includes {header}, but")


def test_a_cycle_through_c_files_is_reported_once(check):
    tree = {"common/a.c": ['"b.h"'], "common/b.c": ['"c.h"'], "common/c.h": ['"a.h"'],
            "common/a.h": [], "common/b.h": [], "common/d.c": ['"a.h"']}
    assert check(tree) == ["include cycle: common/a -> common/b -> common/c -> common/a"]
    assert check(tree, "common/b.h") == [
        "include cycle: common/b -> common/c -> common/a -> common/b"]
    assert check(tree, "common/d.c") == []


def test_a_new_folder_must_be_given_a_layer(check):
    message, = check({"daemon/new/a.c": []})
    assert message.startswith("daemon/new/: this folder is missing from LAYERS")
