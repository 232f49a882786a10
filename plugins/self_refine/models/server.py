"""Any OpenAI-compatible server, through the official client."""

import json
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from threading import Lock
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from framework import UsageError, notify, stop_if_asked

from ..options import KEY_VARIABLE, ModelOptions, api_key
from .completions import BrokenOff, Refusal, read_completion
from .model import Model, Reply, Request

if TYPE_CHECKING:
    from openai import OpenAI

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
OPTIONAL = {"seed": "planner.send_seed=false", "temperature": "planner.temperature=null"}
GREETING_SECONDS = 10
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 8  # seconds, as in the client's own retries
MOST_BYTES = 64 * 2**20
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
        self._causes: set[str] = set()  # of broken replies, which the user has been told

    def replies(self, requests: Sequence[Request]) -> list[Reply]:
        return [self._reply(request) for request in requests]

    def _reply(self, request: Request) -> Reply:
        """The client retries what fails with an error status. This retries what fails under status 200."""
        retries = self.options.retries
        for retry in range(retries + 1):
            if retry:
                time.sleep(min(FIRST_PAUSE * 2 ** (retry - 1), LONGEST_PAUSE))
            body = self._body(request)
            try:
                return read_completion(self._post(body))
            except BrokenOff as broken:
                if str(broken) not in self._causes:
                    self._causes.add(str(broken))
                    notify(f"The server broke off a reply, which is not used: {self._quoted(str(broken))}")
            except _Unfinished as unfinished:
                if retry == retries:
                    raise self._failure(str(unfinished)) from None
            except Refusal as refusal:
                if refusal.status == 413 or (refusal.status in (400, 422) and OVERLONG.search(refusal.text)):
                    return Reply("", is_overlong=True)
                if refusal.code in FILTERED:
                    return Reply("")
                if refusal.code == "unsupported_parameter" and refusal.param in {"max_tokens"} & set(body):
                    self._length_field = "max_completion_tokens"  # which many other servers ignore
                    return self._reply(request)
                if retry == retries or not refusal.is_worth_retrying:
                    raise self._failure(self._explained(refusal, body)) from None
            except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
                raise self._failure(
                    "sent something other than a chat completion. Check planner.server."
                ) from None
        return Reply("", is_failed=True)

    def _body(self, request: Request) -> dict[str, Any]:
        options = self.options
        body = {
            "model": options.model,
            "messages": request.messages(),
            "temperature": options.temperature,
            "seed": request.seed % 2**31 if options.send_seed else None,
            self._length_field: options.max_tokens,
        }
        return {name: value for name, value in body.items() if value is not None}

    def _post(self, body: dict[str, Any]) -> Any:
        """The response's JSON. The client's time-out is for silence, so it would let a trickle go on."""
        with self._connecting:
            client = self._client
        import openai

        too_late = f"gave no reply within planner.timeout, {self.options.timeout:g} s."
        try:
            with client.post(
                "/chat/completions", body=body, cast_to=object, stream=True, stream_cls=openai.Stream[object]
            ) as stream:
                deadline, content = time.monotonic() + self.options.timeout, bytearray()
                for chunk in _chunks(stream.response):
                    content += chunk
                    if time.monotonic() > deadline:
                        raise _Unfinished(too_late)
                    if len(content) > MOST_BYTES:
                        raise _Unfinished(f"sent a reply of over {MOST_BYTES >> 20} MB. Check the server.")
        except openai.APIStatusError as error:
            raise Refusal(error.status_code, error.response.text, error.code, error.param) from None
        except openai.APITimeoutError:
            raise self._failure(too_late) from None
        except openai.APIConnectionError:
            raise self._failure("can no longer be reached. Start it again.") from None
        if not content.strip():  # some send spaces while they wait, and may then give up
            raise _Unfinished("sent an empty response. Check the server.")
        return json.loads(content)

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
                brief = client.with_options(max_retries=0, timeout=GREETING_SECONDS)
                brief.get("/models", cast_to=object, stream=True, stream_cls=openai.Stream[object]).close()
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

    def _explained(self, refusal: Refusal, body: dict[str, Any]) -> str:
        status = refusal.status
        if status in (401, 403):  # not quoted, since servers repeat a part of the key
            return f"refused access ({status}). Put its key in the environment variable {KEY_VARIABLE}."
        if status < 400:
            return f"redirects ({status}), which is not followed. Set planner.server to the final address."
        mend = "Check planner.model, and planner.server, which mostly ends in /v1."
        if status == 429 or status >= 500:
            mend = "Wait, or lower workers."
        elif refused := [name for name in OPTIONAL if name in body and refusal.names(name)]:
            options = " ".join(OPTIONAL[name] for name in refused)
            mend = f"To leave out {' and '.join(refused)}, start a run with {options}"
        return f"answered {status}: {self._quoted(refusal.text)}. {mend}"

    def _quoted(self, text: str) -> str:
        return repr(" ".join(self._without_key(text[: 100 * LONGEST_QUOTE]).split())[:LONGEST_QUOTE])

    def _failure(self, problem: str) -> UsageError:
        return UsageError(f"The server {self.options.server} {problem}")

    def _without_key(self, text: str) -> str:
        """A server may quote the key, or a part of it, among other words."""
        parts = {self._key[start : start + 8] for start in range(max(1, len(self._key) - 7))} - {""}
        return re.sub(r"\S+", lambda word: "[key]" if any(p in word[0] for p in parts) else word[0], text)


class _Unfinished(Exception):
    """A response that began and did not end."""


def _chunks(response: Any) -> Iterator[bytes]:
    try:
        yield from response.iter_bytes()
    except Exception as error:  # the client passes on those of its HTTP library, which differs by version
        raise _Unfinished(
            f"stopped in the middle of a reply ({type(error).__name__}). Check it, or raise planner.timeout."
        ) from None
