"""An outside program that answers GTP commands on its standard input and output."""

import os
import shlex
import shutil
import signal
import subprocess
import time
import weakref
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from textwrap import indent
from threading import Thread
from typing import IO

from framework import UsageError, stop_if_asked

GAMES_FOLDER = "/usr/games"  # where Debian puts GNU Go; it is on no PATH but a desktop user's
GLANCE_SECONDS = 0.05  # between looks at whether the run is being stopped
QUIT_SECONDS = 1
LONGEST_LINE, LAST_WORDS = 1000, 5  # characters, and lines of standard error to quote
STATUSES = ("=", "?")  # an answer starts with one: success, or failure


class Refusal(UsageError):
    """The engine said no to a command, and lives on."""


class Engine:
    """One process, for one thread at a time. It ends on `close`, or when this object or Python does."""

    def __init__(self, words: Sequence[str], timeout: float) -> None:
        self.timeout = timeout
        self.label = shlex.join(words)
        try:
            self._process = subprocess.Popen(
                [find_program(words[0]), *words[1:]],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                start_new_session=True,  # Ctrl-C then reaches us alone, and its children can be found
            )
        except OSError as error:
            raise self.fault(f"could not be started: {error.strerror}") from None
        self._responses: SimpleQueue[str | None] = SimpleQueue()
        self._log: deque[str] = deque(maxlen=LAST_WORDS)
        self._end = weakref.finalize(self, _end, self._process, QUIT_SECONDS)
        _in_background(_read_responses, self._process.stdout, self._responses)
        self._logger = _in_background(_read_log, self._process.stderr, self._log)

    def ask(self, command: str, thinking_seconds: float = 0) -> str:
        """The answer to a command that must succeed."""
        assert self._process.stdin
        with suppress(OSError):  # it has ended, which its output will show
            print(command, file=self._process.stdin, flush=True)
        answer = self._wait(command, self.timeout + thinking_seconds)
        if answer.startswith("?"):
            raise Refusal(*self.fault(f"refused {command!r}: {answer[1:].strip()}").args)
        return answer[1:].strip()

    def close(self) -> None:
        """Lets it quit by itself, as it may have files to write."""
        self._end()

    def kill(self) -> None:
        if self._end.detach():
            _end(self._process, 0)

    def fault(self, what: str, mend: str = "") -> UsageError:
        return UsageError(f"The engine `{self.label}` {what.removesuffix('.')}. {mend}".strip())

    def _wait(self, command: str, seconds: float) -> str:
        deadline = time.monotonic() + seconds
        while True:
            try:
                answer = self._responses.get(timeout=GLANCE_SECONDS)
            except Empty:
                stop_if_asked()
                if time.monotonic() > deadline:
                    mend = "Check that its command selects GTP; if it is only slow, raise the option timeout."
                    raise self._failure(f"did not answer {command!r} within {seconds:g} s", mend) from None
            else:
                if answer is None:
                    self.close()
                    raise self._failure(f"{_ending(self._process.returncode)} before it answered {command!r}")
                return answer

    def _failure(self, what: str, mend: str = "") -> UsageError:
        self.kill()
        self._logger.join(QUIT_SECONDS)
        said = indent("\n".join(self._log.copy()), "  ")
        return UsageError(f"{self.fault(what, mend)}" + (f"\nIts last words:\n{said}" if said else ""))


def find_program(name: str) -> str:
    name = os.path.expanduser(name)  # noqa: PTH111  (a Path would turn ./engine into engine)
    if found := shutil.which(name) or shutil.which(name, path=GAMES_FOLDER):
        return found
    raise UsageError(
        f"The engine {name} is not installed, or is not executable. Install it (GNU Go: apt install gnugo), "
        "or give its path in the option command."
    )


def _in_background(work: Callable[..., None], *arguments: object) -> Thread:
    thread = Thread(target=work, args=arguments, name="GTP engine", daemon=True)
    thread.start()
    return thread


def _read_responses(output: IO[str], responses: SimpleQueue[str | None]) -> None:
    """An answer ends with an empty line. Greetings and logs between answers are passed over."""
    lines: list[str] = []
    with output:
        while line := output.readline(LONGEST_LINE):
            if lines and not line.strip():
                responses.put("".join(lines))
                lines = []
            elif lines or line.startswith(STATUSES):
                lines.append(line)
    responses.put(None)


def _read_log(output: IO[str], log: deque[str]) -> None:
    """Read as it comes, since an engine blocks once the pipe is full."""
    with output:
        while line := output.readline(LONGEST_LINE):
            if line.strip():
                log.append(line.rstrip())


def _end(process: subprocess.Popen[str], patience: float) -> None:
    assert process.stdin
    try:
        with suppress(OSError), process.stdin:
            process.stdin.write("quit\n")
        with suppress(subprocess.TimeoutExpired):
            process.wait(patience)
    finally:
        if os.name == "posix":  # the command may be a script that started the real engine
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()


def _ending(code: int) -> str:
    return f"ended with exit code {code}" if code >= 0 else f"was ended by signal {-code}"
