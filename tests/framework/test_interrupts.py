import signal
import sys

import numpy as np
import pytest

from framework.compiled import Batch
from framework.running import on_stop_signal
from tests.toys import Counter, CounterOptions


def step_and_interrupt(batch, at):
    """Handles Ctrl-C as Python does when it arrives on the way into the step's function call number `at`."""
    calls = 0

    def trace(frame, event, argument):
        nonlocal calls
        calls += 1
        if calls == at:
            signal.getsignal(signal.SIGINT)(signal.SIGINT, frame)

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        batch.step(np.zeros(1, int))
    finally:
        sys.settrace(previous)
    return calls


@pytest.mark.filterwarnings("error")
def test_ctrl_c_is_never_lost_on_the_way_into_a_callback():
    counter = Counter(CounterOptions())
    Batch(counter, [0]).step(np.zeros(1, int))  # compiles

    def interrupt_every_call():
        calls = step_and_interrupt(Batch(counter, [0]), at=0)
        assert calls > 10
        for at in range(1, calls + 1):
            batch = Batch(counter, [0])
            with pytest.raises(KeyboardInterrupt):
                step_and_interrupt(batch, at)

    before = signal.getsignal(signal.SIGINT)
    interrupt_every_call()
    assert signal.getsignal(signal.SIGINT) is before
    with on_stop_signal(signal.default_int_handler):
        interrupt_every_call()
