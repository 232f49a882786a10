"""A planner's calls to its model about one question. It is given no key."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import groupby

from framework import derive_seed, in_threads, stop_if_asked

from .attempts import Candidate
from .models.model import Model, Purpose, Reply, Request
from .reading import final_answer, grade_in, printable

SLOT = re.compile(r"\{(question|answer)\}")  # other braces, as in \boxed{}, are text


@dataclass
class Line:
    """The way to the model for one problem. A request made before, by any planner, is not paid for again."""

    model: Model
    threads: int = 1
    known: dict[int, Reply] = field(default_factory=dict)  # by the request's fingerprint
    save: Callable[[int, Reply], None] = lambda fingerprint, reply: None

    def replies(self, requests: Sequence[Request]) -> list[Reply]:
        fingerprints = {
            request: derive_seed(request.seed, *map(ascii, request.turns)) for request in requests
        }
        new, size = [r for r in requests if fingerprints[r] not in self.known], self.model.batch_size
        alike = [list(group) for _, group in groupby(new, lambda request: request.turns)]
        batches = [group[first : first + size] for group in alike for first in range(0, len(group), size)]

        def ask(batch: list[Request]) -> None:
            for request, reply in zip(batch, self.model.replies(batch), strict=True):
                self.known[fingerprints[request]] = reply = _tidy(reply)
                self.save(fingerprints[request], reply)

        stop_if_asked()
        with closing(in_threads(ask, batches, min(self.threads, len(batches) or 1))) as asked:
            for _ in asked:
                stop_if_asked()
        return [self.known[fingerprints[request]] for request in requests]


def cost(reply: Reply) -> dict[str, int]:
    return {"calls": 1, "prompt_tokens": reply.prompt_tokens, "reply_tokens": reply.reply_tokens}


class Dialogue:
    """A call's seed comes from its purpose and its `label`, so planners draw the same first answers."""

    def __init__(self, line: Line, question: str, seed: int, most_calls: int | None = None) -> None:
        self.usage: Counter[str] = Counter()  # calls, tokens and faults
        self.most_calls = most_calls  # asking again stops here
        self._line, self._question, self._seed = line, question, seed
        self._options = line.model.options

    @property
    def calls(self) -> int:
        return self.usage["calls"]

    def answers(self, labels: Sequence[int]) -> list[Candidate]:
        return [_candidate(reply) for reply in self._ask("answer", dict.fromkeys(labels, ""))]

    def refine(self, answer: str, label: int) -> Candidate | None:
        """A rewrite that acts on a critique. It is empty if the model is silent, and None if out of room."""
        (critique,) = self._ask("critique", {label: answer})
        (rewrite,) = self._ask("rewrite", {label: answer}, critique.text) if critique.text else [critique]
        return None if rewrite.is_overlong else _candidate(rewrite, critique.text)

    def grades(self, candidates: Sequence[Candidate]) -> list[float | None]:
        """A fresh grade for each: None if it has no text, or if the model's stay unreadable."""
        texts = {label: candidate.text for label, candidate in enumerate(candidates, self.calls)}
        asked = {label: text for label, text in texts.items() if text}
        replies = dict(zip(asked, self._ask("grade", asked), strict=True))
        return [_grade(replies[label]) if text else None for label, text in texts.items()]

    def _ask(self, purpose: Purpose, answers: dict[int, str], critique: str = "") -> list[Reply]:
        """A reply about each labelled answer. One that is of no use is asked for again, a few times."""
        turns = {answer: self._turns(purpose, answer, critique) for answer in set(answers.values())}
        replies: dict[int, Reply] = {}
        wanted = list(answers)
        for attempt in range(1 + self._options.reasks):
            requests = [
                Request(
                    turns[answers[label]],
                    derive_seed(self._seed, purpose, label, attempt),
                    purpose,
                    self._question,
                    answers[label],
                )
                for label in wanted
            ]
            replies |= dict(zip(wanted, self._line.replies(requests), strict=True))
            wanted = [label for label in wanted if self._count(replies[label], purpose)]
            if self.most_calls is not None:
                wanted = wanted[: max(0, self.most_calls - self.calls)]
            if not wanted:
                break
        return [replies[label] for label in answers]

    def _count(self, reply: Reply, purpose: Purpose) -> bool:
        """Adds the reply to the usage, and says whether to ask again."""
        fault = None
        if reply.is_overlong:
            fault = "overlong_requests"
        elif reply.is_failed:
            fault = "failed_replies"
        elif not reply.text:
            fault = "empty_replies"
        elif purpose == "grade" and _grade(reply) is None:
            fault = "unreadable_grades"
        self.usage.update(cost(reply))
        self.usage.update(filter(None, (fault, "cut_off_replies" if reply.is_cut_off else None)))
        return fault is not None and not reply.is_overlong

    def _turns(self, purpose: Purpose, answer: str, critique: str) -> tuple[str, ...]:
        """No conversation holds an answer's ancestors, so none grows with the tree."""
        values = {"question": self._question, "answer": answer}

        def prompt(name: Purpose) -> str:
            return SLOT.sub(lambda slot: values[slot[1]], getattr(self._options.prompts, name))

        if purpose in ("answer", "grade"):
            return (prompt(purpose),)
        asked = (prompt("answer"), answer, prompt("critique"))
        return asked if purpose == "critique" else (*asked, critique, prompt("rewrite"))


def _candidate(reply: Reply, critique: str | None = None) -> Candidate:
    final = final_answer(_said(reply), reply.is_cut_off)
    return Candidate(reply.text, final, reply.is_cut_off, critique)


def _grade(reply: Reply) -> float | None:
    return grade_in(_said(reply), reply.is_cut_off)


def _said(reply: Reply) -> str:
    """Nothing if it may have been cut off in the middle of its thoughts, which try out answers."""
    return "" if reply.is_cut_off and not reply.is_past_thoughts else reply.text


def _tidy(reply: Reply) -> Reply:
    """Without the thoughts of a reasoning model."""
    _, end_of_thoughts, text = reply.text.rpartition("</think>")
    text = printable(text.partition("<think>")[0])
    return reply._replace(text=text, is_past_thoughts=reply.is_past_thoughts or bool(end_of_thoughts))
