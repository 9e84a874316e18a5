import time


def eventually(condition, seconds=300):
    """The condition's first true value. The limit is there only so that a broken test ends."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.3)
    return value
