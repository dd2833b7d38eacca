"""Records what a daemon writes to its OPL chip."""

from pathlib import Path

from .programs import run


def environment(log):
    """For a daemon that is to print its writes to `log`, in place of making sound."""
    library = log.with_suffix(".so")
    run("cc", "-shared", "-fPIC", Path(__file__).with_suffix(".c"), "-o", library)
    return {"LD_PRELOAD": library, "OPL_SPY": log, "ASAN_OPTIONS": "verify_asan_link_order=0"}
