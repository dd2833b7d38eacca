"""Holds a daemon's loads back for as long as a test likes, as a disk that has stalled does."""

import contextlib
import os
from pathlib import Path

from .programs import run


class SlowDisk:
    """A daemon that is started with `env` sleeps on the files that are being held."""

    def __init__(self, folder):
        library = folder / "slow_disk.so"
        run("cc", "-shared", "-fPIC", Path(__file__).with_suffix(".c"), "-o", library)
        self.env = {"LD_PRELOAD": library, "ASAN_OPTIONS": "verify_asan_link_order=0"}

    @contextlib.contextmanager
    def holding(self, *paths):
        with contextlib.ExitStack() as stack:
            for path in paths:
                fifo = f"{path}.held"
                os.mkfifo(fifo)
                stack.callback(os.close, os.open(fifo, os.O_RDWR))
                stack.callback(os.unlink, fifo)
            yield
