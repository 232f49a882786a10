import gc
import signal
import sys

from ._startup import PYTHONS_HANDLER
from .running.cli import main

if __name__ == "__main__":
    signal.signal(signal.SIGINT, PYTHONS_HANDLER)
    status = main(sys.argv[1:])
    gc.freeze()  # a last collection is not worth a tenth of a second
    sys.exit(status)
