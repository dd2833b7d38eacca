"""Polling with a timeout."""

import os
import time

# Seconds after which something counts as hung. ThreadSanitizer loads sounds 100 times slower.
PATIENCE = 300 if os.environ.get("FFSND_SANITIZE") == "thread" else 60


def wait_until(condition, what="the condition", timeout=PATIENCE):
    """Polls until condition() gives something true, and returns that."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.01)
    return result
