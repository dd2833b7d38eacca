"""ffsndctl keeps every subcommand, option and JSON field that a release has had.

The snapshot only grows. To add what is new, run this with FFSND_RECORD_PROMISES=1.
"""

import json
import os
import re
from pathlib import Path

import pytest
from harness import RATE, ROOT, run_ctl, tone, write_wav

pytestmark = pytest.mark.no_tsan

PROMISES = Path(__file__).parent / "snapshots/ffsndctl.txt"
TRACE = PROMISES.with_name("format-1.trace")


def offered(*words):
    return [line.split("\t")[0] for line in run_ctl("__complete", *words).stdout.splitlines()]


def subcommands():
    return re.findall(r"^  (\w\S*(?: \S+)?)  ", run_ctl("--help").stdout, re.M)


def command_line():
    common = offered("--")
    yield from (f"option {option}" for option in common)
    for command in subcommands():
        usage = run_ctl(*command.split(), "--help").stdout.splitlines()[0]
        yield f"command {command}"
        for position, name in enumerate(re.findall(r"\b[A-Z][A-Z-]+\b(?!\.)", usage), 1):
            yield f"command {command}: argument {position} is {name}"
        for option in offered(*command.split(), "--"):
            if option not in common:
                yield f"command {command}: {option}"


def fields(value, path=""):
    if isinstance(value, dict):
        for key, item in value.items():
            key = "*" if path in (".settings", ".volumes") else key
            yield f"{path}.{key}"
            yield from fields(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from fields(item, f"{path}[]")


def json_output(daemon, start_ctl, folder):
    beep = write_wav(folder / "beep.wav", tone(1000, RATE // 20))
    monitor = start_ctl(daemon, "monitor", "--json", "--method", "voice.play,voice.ended")
    for line in ("hello", "doctor", f"sound load b {beep}", "sound list", f"music info {beep}",
                 f"music play {beep}", "voice play b --loop --position 1,0,1",
                 "speaker-test FL --duration-ms 50", f"play {beep}", "clock get", "status",
                 f"render {beep} --output {folder}/out.wav", "music status",
                 f"trace replay {TRACE} --output {folder}/out.wav"):
        name = re.match(r"[a-z-]+( (load|list|info|play|get|status|replay))?", line)[0]
        for field in fields(json.loads(daemon.ctl("--json", *line.split()).stdout)):
            yield f"json {name}: {field}"
    for line in run_ctl("trace", "dump", TRACE).stdout.splitlines():
        yield from (f"json trace dump: .{key}" for key in json.loads(line))
    daemon.stop()
    for event in map(json.loads, monitor.stdout):
        yield from (f"json monitor {event['event']}: .{key}" for key in event)


def test_nothing_that_was_released_is_gone(start_daemon, start_ctl, tmp_path):
    daemon = start_daemon(output="none", manual_clock=False)
    present = {*command_line(), *json_output(daemon, start_ctl, tmp_path)}
    promised = set(PROMISES.read_text().splitlines())
    if os.environ.get("FFSND_RECORD_PROMISES"):
        PROMISES.write_text("".join(line + "\n" for line in sorted(promised | present)))
    assert promised and sorted(promised - present) == []


def test_the_manual_names_every_subcommand():
    manual = (ROOT / "man/ffsndctl.1.scd").read_text()
    assert [command for command in subcommands() if f"*{command}*" not in manual] == []
