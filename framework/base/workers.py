"""Work spread over threads. Compiled loops release the GIL, so threads are enough."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

LOOKAHEAD = 64  # items queued per thread, so that one slow item idles no thread and a million cost no memory
_worker = threading.local()


def stop_if_asked() -> None:
    """Call it between slices of long work. Ctrl-C reaches only the main thread; this ends a worker."""
    if hasattr(_worker, "stopping") and _worker.stopping.is_set():
        raise CancelledError


def stop_when(stopping: threading.Event) -> None:
    """From here on, `stop_if_asked` raises CancelledError in this thread whenever `stopping` is set."""
    _worker.stopping = stopping


def in_threads(
    work: Callable[[Item], Outcome], items: Iterable[Item], count: int
) -> Generator[Outcome, None, None]:
    if count == 1:
        yield from map(work, items)
        return
    stopping = threading.Event()
    pool = ThreadPoolExecutor(count, initializer=stop_when, initargs=(stopping,))
    pending: deque[Future[Outcome]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > LOOKAHEAD * count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        stopping.set()
        pool.shutdown(cancel_futures=True)
