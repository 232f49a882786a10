import gc
import sys

from .cli import main

if __name__ == "__main__":
    gc.set_threshold(100_000)  # imports make many objects and little garbage
    status = main(sys.argv[1:])
    gc.freeze()  # nor is a last collection worth a tenth of a second
    sys.exit(status)
