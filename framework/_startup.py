"""Imported first. Under `python -m framework`, imports are quicker, and Ctrl-C ends them quietly."""

import gc
import signal
import sys

IS_COMMAND = sys.argv[:1] == ["-m"] and sys.orig_argv[-len(sys.argv)] == "framework"
PYTHONS_HANDLER = signal.getsignal(signal.SIGINT)  # `__main__` puts it back

if IS_COMMAND:
    gc.set_threshold(100_000)  # imports make many objects and little garbage
    if callable(PYTHONS_HANDLER):
        signal.signal(signal.SIGINT, signal.SIG_DFL)
