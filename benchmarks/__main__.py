"""`python -m benchmarks [NAME ...]` runs the named benchmarks, or all: each module that has a `main`."""

import pkgutil
import sys
from importlib import import_module
from pathlib import Path

from framework import suggest

names = [
    module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.name[0] != "_"
]
for name in sys.argv[1:] or names:
    if name not in names:
        sys.exit(f"Unknown benchmark {name!r}. {suggest(name, names)}")
    import_module(f"benchmarks.{name}").main()
    print()
