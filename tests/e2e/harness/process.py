"""Reads a running process's memory, descriptors, threads and CPU time from the kernel."""

import os
import time
from pathlib import Path


def status_number(path, field):
    lines = dict(line.split(":", 1) for line in Path(path).read_text().splitlines())
    return int(lines[field].split()[0])


def resident_mib(pid, field="VmRSS"):
    return status_number(f"/proc/{pid}/status", field) / 1024


def descriptors(pid):
    return len(os.listdir(f"/proc/{pid}/fd"))


def cpu_ns(pid):
    """Of all the process's threads, in the kernel too."""
    return time.clock_gettime_ns(~pid << 3 | 2)  # as clock_getcpuclockid() makes the id


def children(pid):
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            if int(stat.read_text().rpartition(")")[2].split()[1]) == pid:
                found.append(int(stat.parent.name))
        except (FileNotFoundError, ProcessLookupError):
            pass
    return found


def threads(pid):
    """Each thread's name, by its id."""
    names = {}
    for task in Path(f"/proc/{pid}/task").iterdir():
        try:
            names[int(task.name)] = (task / "comm").read_text().strip()
        except OSError:
            pass  # it has just ended
    return names


def wakeups(pid):
    """How often its threads have slept so far."""
    return sum(status_number(f"/proc/{pid}/task/{thread}/status", "voluntary_ctxt_switches")
               for thread in threads(pid))
