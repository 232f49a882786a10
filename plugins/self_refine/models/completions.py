"""Reads a chat completion. Servers and gateways report many of their failures in one, under status 200."""

import json
import re
from dataclasses import dataclass
from typing import Any

from .model import Reply

# The values of finish_reason. Any other, such as error, abort or insufficient_system_resource, is a failure.
FINISHED = {"", "stop", "stop_sequence", "eos", "eos_token", "end_turn", "complete", "completed"}
CUT_OFF = {"length", "max_tokens", "model_length", "model_context_window_exceeded"}
WITHHELD = {"content_filter", "safety", "sensitive", "recitation", "refusal", "tool_calls", "function_call"}
BAD_GATEWAY = 502


class BrokenOff(Exception):
    """The server failed while the model was writing. The message is the cause that it gave."""


@dataclass
class Refusal(Exception):
    """An error in place of a completion."""

    status: int
    text: str
    code: str | None
    param: str | None
    is_worth_retrying: bool = False

    def names(self, field: str) -> bool:
        """Whether it is about this field of the request."""
        return field == self.param if self.param else bool(re.search(rf"\b{field}\b", self.text, re.I))


def read_completion(completion: Any) -> Reply:
    """Servers leave out what they have not: the count of tokens, the text, even the choice."""
    error = completion if completion.get("object") == "error" else completion.get("error")
    if error and not completion.get("choices"):
        raise _refusal(error if isinstance(error, dict) else {"message": error})
    usage = completion.get("usage") or {}
    tokens = (int(usage.get("prompt_tokens") or 0), int(usage.get("completion_tokens") or 0))
    if completion["choices"] == []:
        return Reply("", *tokens)
    choice = completion["choices"][0]
    reason = str(choice.get("finish_reason") or "").lower()
    if error := error or choice.get("error"):
        raise BrokenOff(str(error.get("message", error) if isinstance(error, dict) else error))
    if reason in WITHHELD:
        return Reply("", *tokens)
    if reason not in FINISHED | CUT_OFF:
        raise BrokenOff(f"finish_reason is {reason}")
    message = choice["message"]
    text = message.get("content") or ""
    has_thoughts_apart = bool(message.get("reasoning_content") or message.get("reasoning"))
    if isinstance(text, list):  # of parts, some of which may be thoughts
        text = "".join(part["text"] for part in text if part["type"] == "text")
    return Reply(text.strip(), *tokens, is_cut_off=reason in CUT_OFF, is_past_thoughts=has_thoughts_apart)


def _refusal(error: dict[str, Any]) -> Refusal:
    """The code is mostly the status that the server would have sent, had it known in time."""
    code = str(error.get("code"))
    status = int(code) if re.fullmatch(r"[45]\d\d", code) else BAD_GATEWAY
    if code == "context_length_exceeded":
        status = 400
    is_passing = status in (408, 409, 429) or status >= 500
    return Refusal(status, json.dumps(error, ensure_ascii=False), code, error.get("param"), is_passing)
