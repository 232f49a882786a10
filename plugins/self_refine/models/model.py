"""What a back end is asked, and what it gives."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal, NamedTuple

from ..options import ModelOptions

Purpose = Literal["answer", "critique", "rewrite", "grade"]


class Request(NamedTuple):
    turns: tuple[str, ...]  # the user's and the model's by turns; the user's are first and last
    seed: int
    # What the turns are about, for a scripted model, which cannot read.
    purpose: Purpose
    question: str
    answer: str

    def messages(self) -> list[dict[str, str]]:
        return [
            {"role": "assistant" if number % 2 else "user", "content": turn}
            for number, turn in enumerate(self.turns)
        ]


class Reply(NamedTuple):
    text: str
    prompt_tokens: int = 0
    reply_tokens: int = 0
    is_cut_off: bool = False
    is_overlong: bool = False  # the request did not fit in the model's context
    is_failed: bool = False  # the server broke it off, every time that it was asked
    # Its text is known not to be a reasoning model's thoughts, whose <think> may have stood in the prompt.
    is_past_thoughts: bool = False


class Model(ABC):
    concurrency = 1  # how many threads are worth giving it
    batch_size = 1  # how many requests with the same turns it takes at once

    def __init__(self, options: ModelOptions) -> None:
        self.options = options

    @abstractmethod
    def replies(self, requests: Sequence[Request]) -> list[Reply]:
        """A reply for each of up to `batch_size` requests that differ only in their seeds."""
