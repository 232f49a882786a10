"""Any OpenAI-compatible server, through the official client."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from threading import Lock
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from framework import UsageError, stop_if_asked

from ..options import KEY_VARIABLE, ModelOptions, api_key
from .model import Model, Reply, Request

if TYPE_CHECKING:
    from openai import APIStatusError, OpenAI

# The client would add this machine's make, and accounts and secrets from its own environment variables.
SENT_HEADERS = {
    "host",
    "accept",
    "accept-encoding",
    "connection",
    "content-length",
    "content-type",
    "user-agent",
}
THIS_MACHINE = re.compile(r"localhost|127(\.\d+){3}|::1|0\.0\.0\.0")
OVERLONG = re.compile(r"context[ _](length|size|window)|model.len|is too long|prompt has \d+ tokens", re.I)
FILTERED = ("content_filter", "invalid_prompt")
GREETING_SECONDS = 10
LONGEST_QUOTE = 300


class Server(Model):
    concurrency = 8

    def __init__(self, options: ModelOptions) -> None:
        super().__init__(options)
        if options.model is None:
            raise UsageError(f"Set planner.model to the name that {options.server} knows its model by.")
        self._key = api_key()
        if not (self._key.isascii() and self._key.isprintable()):
            raise UsageError(f"{KEY_VARIABLE} holds a character that no key has. Set it again.")
        self._length_field = "max_tokens"
        self._connecting = Lock()

    def replies(self, requests: Sequence[Request]) -> list[Reply]:
        return [self._reply(request) for request in requests]

    def _reply(self, request: Request) -> Reply:
        with self._connecting:
            client = self._client
        import openai

        options, length_field = self.options, self._length_field
        body: dict[str, Any] = {
            "model": options.model,
            "messages": request.messages(),
            "temperature": options.temperature,
            "seed": request.seed % 2**31,
            length_field: options.max_tokens,
        }
        try:
            return _read(client.chat.completions.create(**body))
        except openai.APIStatusError as error:
            if error.status_code == 413 or (
                error.status_code in (400, 422) and OVERLONG.search(error.response.text)
            ):
                return Reply("", is_overlong=True)
            if error.code in FILTERED:
                return Reply("")
            if error.code == "unsupported_parameter" and error.param == length_field == "max_tokens":
                self._length_field = "max_completion_tokens"  # which many other servers ignore
                return self._reply(request)
            raise self._failure(self._refusal(error)) from None
        except openai.APITimeoutError:
            raise self._failure(f"gave no reply within planner.timeout, {options.timeout:g} s.") from None
        except openai.APIConnectionError:
            raise self._failure("can no longer be reached. Start it again.") from None
        except (openai.APIError, ValueError, TypeError, AttributeError, LookupError):
            raise self._failure(
                "sent something other than a chat completion. Check planner.server."
            ) from None

    @cached_property
    def _client(self) -> "OpenAI":
        import openai

        transport = openai.DefaultHttpxClient(
            follow_redirects=False,
            trust_env=not THIS_MACHINE.fullmatch(
                urlsplit(self.options.server or "").hostname or ""
            ),  # proxies
            event_hooks={"request": [self._before_sending]},
        )
        client = openai.OpenAI(
            base_url=self.options.server,
            api_key="set before sending",
            timeout=self.options.timeout,
            max_retries=self.options.retries,
            http_client=transport,
        )
        # A wrong address should show at once, not after every retry. Any response will do.
        try:
            with suppress(openai.APIStatusError):
                client.with_options(max_retries=0, timeout=GREETING_SECONDS).models.with_raw_response.list()
        except openai.APIConnectionError as error:
            raise self._failure(
                f"cannot be reached ({error.__cause__ or error}). Start it, or check planner.server."
            ) from None
        return client

    def _before_sending(self, request: Any) -> None:
        stop_if_asked()  # between the client's retries
        for name in set(request.headers) - SENT_HEADERS:
            del request.headers[name]
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    def _refusal(self, error: "APIStatusError") -> str:
        status = error.status_code
        if status in (401, 403):  # not quoted, since servers repeat a part of the key
            return f"refused access ({status}). Put its key in the environment variable {KEY_VARIABLE}."
        if status < 400:
            return f"redirects ({status}), which is not followed. Set planner.server to the final address."
        said = " ".join(self._without_key(error.response.text).split())[:LONGEST_QUOTE]
        mend = "Check planner.model, and planner.server, which mostly ends in /v1."
        if status == 429 or status >= 500:
            mend = "Wait, or lower workers."
        return f"answered {status}: {said!r}. {mend}"

    def _failure(self, problem: str) -> UsageError:
        return UsageError(f"The server {self.options.server} {problem}")

    def _without_key(self, text: str) -> str:
        """A server may quote the key, or a part of it, among other words."""
        parts = {self._key[start : start + 8] for start in range(max(1, len(self._key) - 7))} - {""}
        return re.sub(r"\S+", lambda word: "[key]" if any(p in word[0] for p in parts) else word[0], text)


def _read(completion: Any) -> Reply:
    """Servers leave out what they have not: the count of tokens, the text, even the choice."""
    usage = completion.usage
    tokens = (int(usage.prompt_tokens or 0), int(usage.completion_tokens or 0)) if usage else (0, 0)
    if completion.choices == []:
        return Reply("", *tokens)
    choice = completion.choices[0]
    return Reply((choice.message.content or "").strip(), *tokens, choice.finish_reason == "length")
