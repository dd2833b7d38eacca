import time

# Seconds that anything may take: enough for a sanitizer on a busy machine.
PATIENCE = 60


def wait_until(condition, what="the condition", timeout=PATIENCE):
    """Polls until condition() gives something true, and returns that."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.01)
    return result
