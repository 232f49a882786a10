"""Imported first: what `python -m framework` sets for its own process before any library loads."""

import gc
import os
import signal
import sys

IS_COMMAND = sys.argv[:1] == ["-m"] and sys.orig_argv[-len(sys.argv)] == "framework"
PYTHONS_HANDLER = signal.getsignal(signal.SIGINT)  # `__main__` puts it back

if IS_COMMAND:
    if callable(PYTHONS_HANDLER):  # so that Ctrl-C ends the imports without a traceback
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.set_threshold(100_000)  # imports make many objects and little garbage
    # OpenMP's threads spin for milliseconds as they wait, and on a busy machine starve the one they wait for.
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ.setdefault("GOMP_SPINCOUNT", "1000")
