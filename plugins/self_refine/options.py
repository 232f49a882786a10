"""What all planners that ask a language model have in common."""

import os
from typing import Any, Self
from urllib.parse import urlsplit

from pydantic import Field, ValidationInfo, field_validator, model_validator

from framework import Options

# Not the client's own variable, whose key is meant for one provider and would go to any server named here.
KEY_VARIABLE = "PLAYOUT_API_KEY"
SHORTEST_SECRET = 8
SLOTS = {"answer": ("{question}",), "grade": ("{question}", "{answer}")}
SCRIPTED = "scripted"


def api_key() -> str:
    return os.environ.get(KEY_VARIABLE, "").strip()


class Prompts(Options):
    answer: str
    critique: str
    rewrite: str
    grade: str

    @model_validator(mode="after")
    def _have_their_slots(self) -> Self:
        for name, slots in SLOTS.items():
            if missing := [slot for slot in slots if slot not in getattr(self, name)]:
                raise ValueError(f"planner.prompts.{name} lacks {' and '.join(missing)}. Put it in")
        return self


class Script(Options):
    repair: float = Field(ge=0, le=1)
    damage: float = Field(ge=0, le=1)
    judge_noise: float = Field(ge=0)


class ModelOptions(Options):
    model: str | None = Field(pattern=r"\S")
    server: str | None
    temperature: float | None = Field(ge=0, le=2)
    send_seed: bool = True  # here too, for saved planners that lack it
    max_tokens: int = Field(ge=1, le=1_000_000)
    timeout: float = Field(gt=0, le=86_400)
    retries: int = Field(ge=0, le=100)
    reasks: int = Field(ge=0, le=10)
    prompts: Prompts
    script: Script

    def reaching_out(self) -> tuple[str, ...]:
        if self.server is not None:
            return ("server", "model")
        return () if self.model in (None, SCRIPTED) else ("model",)

    @field_validator("prompts", "script", mode="before")
    @classmethod
    def _named_in_full(cls, values: Any, info: ValidationInfo) -> Any:
        schema = Prompts if info.field_name == "prompts" else Script
        return schema.checked(values, f"planner.{info.field_name}.") if isinstance(values, dict) else values

    @model_validator(mode="after")
    def _has_a_plain_address(self) -> Self:
        """Not a check of the field, whose message would repeat a secret in it."""
        if self.server is None:
            return self
        holds_key = len(api_key()) >= SHORTEST_SECRET and api_key() in self.server
        if holds_key or set(self.server) & set("@?#"):
            raise ValueError(
                "planner.server is stored with the run, so it may hold no password, key or query. "
                f"Put the key in the environment variable {KEY_VARIABLE}"
            )
        try:
            address = urlsplit(self.server)
            is_valid = address.scheme in ("http", "https") and address.hostname and address.port != 0
        except ValueError:
            is_valid = False
        if not is_valid or " " in self.server or not self.server.isprintable():
            raise ValueError("planner.server is no address. Give one such as http://localhost:8000/v1")
        return self
