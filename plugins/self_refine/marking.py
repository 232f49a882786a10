"""Says whether two answers are equal. Math-Verify decides all but the plainest cases."""

import atexit
import json
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from threading import RLock

from framework import UsageError, stop_if_asked

from .notation import as_latex, plain, values_in

SECONDS = 5.0  # of processor time, for one comparison
DECIMAL_PLACES, FEWEST_DIGITS = 6, 3  # that must agree; the second counts from the first that is not 0
WHOLE_NUMBER = re.compile(r"-?[1-9]\d*|0")
TIME_OF_DAY = re.compile(r"(?<![\d:])0?(\d\d?)(:\d\d)? ?(?:([ap])\.?m\b)?", re.I)
CLOCK = re.compile(r"\d:\d\d\b|\d ?[ap]\.?m\b", re.I)
ONE_LETTER_UNIT = re.compile(r"(?<=[\d}]) ?[mgshlL](?:\^\{?[23]\}?|/[sh])?$")


def is_right(answer: str | None, key: str) -> bool | None:
    """Whether a reply's final answer equals the key, or None if that took too long to decide."""
    if answer is None:
        return False
    if answer == key:
        return True
    if CLOCK.search(key) and CLOCK.search(answer):  # as ratios, 2:30 and 1:15 would be equal
        return _same_times(answer, key)
    wanted = values_in(key)
    if not wanted:
        return _words(key) == _words(re.sub(r"(?i)^(\W*(?:yes|no))\W*,.*", r"\1", answer))
    if re.fullmatch(r"\(?[A-E]\)?", wanted[0]):  # a choice may be followed by its text
        answer = re.sub(r"^(\([A-E]\))(?!.*\([A-E]\)).*", r"\1", plain(answer))
    given = ", ".join(values_in(answer)) if len(wanted) > 1 else as_latex(answer)
    if not re.search("[a-zA-Z]", wanted[0]):
        given = ONE_LETTER_UNIT.sub("", given)
    return _are_equal(given, ", ".join(wanted))


def first_equals(answers: Sequence[str | None]) -> list[str | None]:
    """For each answer, the first one that equals it: the name of its group in a vote."""
    groups: dict[str, str] = {}
    comparable: list[str] = []
    for answer in dict.fromkeys(filter(None, answers)):
        groups[answer] = answer
        # One that cannot be compared with a number in time would hold up the comparison of every other.
        if _are_equal(as_latex(answer), "1") is None:
            continue
        for earlier in comparable:
            if (verdict := _agree(answer, earlier)) is not False:
                groups[answer] = earlier if verdict else answer
                break
        else:
            comparable.append(answer)
    return [groups.get(answer or "") for answer in answers]


def stop_verifier() -> None:
    """End Math-Verify's process, if there is one. It starts again when it is needed."""
    _verifier(os.getpid()).stop()


def _agree(answer: str, other: str) -> bool | None:
    """Neither is the key, so neither's remarks count."""
    if answer.isdecimal() and other.isdecimal():
        return as_latex(answer) == as_latex(other)
    return is_right(answer, other if CLOCK.search(other) else as_latex(other) or other)


def _same_times(answer: str, key: str) -> bool:
    """One of the two may leave out a.m. or p.m."""
    given, wanted = (TIME_OF_DAY.findall(plain(text)) for text in (answer, key))
    return len(given) == len(wanted) and all(
        (hour, minutes or ":00") == (other[0], other[1] or ":00")
        and len({half.lower(), other[2].lower()} - {""}) < 2
        for (hour, minutes, half), other in zip(given, wanted, strict=True)
    )


def _words(text: str) -> list[str]:
    words = re.findall(r"\w+", plain(text).casefold())
    return [word for word in words if word not in ("a", "an", "the")]


@lru_cache(2**14)
def _are_equal(answer: str, key: str) -> bool | None:
    if answer.replace(" ", "") == key.replace(" ", ""):
        return True
    if not answer or (WHOLE_NUMBER.fullmatch(answer) and WHOLE_NUMBER.fullmatch(key)):
        return False  # most runs end here, and never wait for sympy to load
    zeros = max(map(len, re.findall(r"(?<!\d)0\.(0*)[1-9]", f"{answer} {key}")), default=0)
    return _verifier(os.getpid()).compare(answer, key, max(DECIMAL_PLACES, zeros + FEWEST_DIGITS))


class _Verifier:
    """The process of verifier.py. Threads take turns at it."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._turn = RLock()
        atexit.register(self.stop)

    def compare(self, answer: str, key: str, places: int) -> bool | None:
        with self._turn:
            stop_if_asked()
            verdict = b""
            try:
                if self._process is None or self._process.poll() is not None:
                    self._start()
                verdict = self._exchange(f"{json.dumps([answer, key, places, SECONDS])}\n")
            finally:
                if not verdict:  # after Ctrl-C too, or the next comparison would get this one's verdict
                    self.stop()
            return verdict == b"1" if verdict else None

    def stop(self) -> None:
        with self._turn:
            if self._process is not None:
                with suppress(OSError), self._process as process:
                    process.kill()
                self._process = None

    def _start(self) -> None:
        self.stop()
        self._process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("verifier.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONHASHSEED": "0"},  # sympy's search follows the order of sets
        )
        if self._exchange("") != b"ready":
            raise UsageError(
                "Answers other than whole numbers are compared by Math-Verify, which did not start. "
                "Install it with: pip install 'math-verify>=0.9,<0.10'"
            )

    def _exchange(self, line: str) -> bytes:
        assert self._process and self._process.stdin and self._process.stdout
        self._process.stdin.write(line.encode())
        self._process.stdin.flush()
        return self._process.stdout.readline().strip()


@cache
def _verifier(process_id: int) -> _Verifier:
    """A forked process must not share its parent's."""
    return _Verifier()
