"""The program that runs Math-Verify: a line of JSON in, a verdict out.

Math-Verify's own time-outs are Python signal handlers, which work in no thread but the first and cannot stop
a long computation in C, such as 9^9^9^9. So it gets a process, which the system ends when time is up.
"""

import faulthandler
import json
import signal
import sys
from contextlib import suppress

MOST_BYTES = 2 * 2**30


def serve() -> None:
    # It ends when its input does. To die of a signal that is meant for the run would look like a time-out.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    from math_verify import LatexExtractionConfig, LatexNormalizationConfig, parse, verify

    # Units are gone already. Its own rule for them would read 3m, 2t and 4c as numbers.
    tidying = LatexNormalizationConfig(units=False, malformed_operators=True, nits=True)
    latex = [LatexExtractionConfig(normalization_config=tidying)]
    with suppress(ImportError, ValueError):  # not every system has this limit
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    print("ready", flush=True)
    for line in sys.stdin:
        answer, key, places, seconds = json.loads(line)
        _end_after(seconds)
        gold, target = (parse(rf"\boxed{{{text}}}", latex, parsing_timeout=None) for text in (key, answer))
        is_equal = verify(gold, target, places, allow_set_relation_comp=True, timeout_seconds=None)
        _end_after(0)
        print(int(is_equal), flush=True)


def _end_after(seconds: float) -> None:
    """0 is never. It is processor time where the system counts that, so a busy machine marks alike."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)
    elif seconds:
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    serve()
