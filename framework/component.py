"""What the four kinds share: a name, and options checked against a typed schema."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, Self, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_core import ErrorDetails

from .base.construction import schema_of, taking_values
from .base.errors import UsageError, suggest
from .base.given import Making
from .base.ingredients import note_path

# An option that names a file or a folder to read. It is stored in full, so that a run resumes from anywhere,
# and a run records a digest of what it holds.
FullPath = Annotated[str, Field(min_length=1), AfterValidator(note_path)]


class Options(BaseModel):
    """A schema. Give each field a type and a range, and its default either here or in YAML."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_true_as_one(cls, value: object, info: ValidationInfo) -> object:
        annotation = cls.model_fields[info.field_name or ""].annotation
        if isinstance(value, bool) and {int, float} & {annotation, *get_args(annotation)}:
            raise ValueError("Input should be a number")
        return value

    def reaching_out(self) -> tuple[str, ...]:
        """The options whose values would run a program, import code, contact a server or download.

        People share saved runs, so such a component is built only from options that the user gave.
        """
        return ()

    @classmethod
    def checked(cls, values: Mapping[str, Any], prefix: str = "") -> Self:
        """The options, or a UsageError with a line per mistake. `prefix` leads each key, as in "env."."""
        try:
            return cls.model_validate(values, context=prefix)
        except ValidationError as error:
            raise UsageError("\n".join(cls._explain(fault, prefix) for fault in error.errors())) from None

    @classmethod
    def _explain(cls, fault: ErrorDetails, prefix: str) -> str:
        reason = fault["msg"].removeprefix("Value error, ").removesuffix(".")
        if not fault["loc"]:
            return f"{reason}."
        name = str(fault["loc"][0])
        key = prefix + name
        if fault["type"] == "missing":
            return f"{key} has no value. Set {key}=..."
        if name not in cls.model_fields:
            advice = suggest(name, cls.model_fields) if cls.model_fields else "This choice has no options."
            return f"Unknown key {key}. {advice}"
        annotation = cls.model_fields[name].annotation
        if get_origin(annotation) is Literal:
            reason = "Unknown value. " + suggest(fault["input"], map(str, get_args(annotation)))
            return f"{key}={fault['input']}: {reason}"
        return f"{key}={fault['input']}: {reason}."


class Component:
    """An environment, planner, learner or evaluator. Its `options` annotation is its schema.

    It is made from checked options, or from their values, as in `MyGame(size=5)`. Its defaults are those of
    the schema and of its YAML, or else those of the nearest base class that has YAML.
    """

    options: Options
    name: str
    kind: ClassVar[str]
    _making = Making()

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if "__init__" in vars(cls):
            cls.__init__ = taking_values(cls.__init__)  # type: ignore[method-assign]

    @taking_values
    def __init__(self, options: Options) -> None:
        self.options = options
        self.name = type(self).__name__  # the registry replaces it with the name that was chosen

    @classmethod
    def schema(cls) -> type[Options]:
        """The class of its options."""
        return schema_of(cls)

    def config(self) -> dict[str, Any]:
        """The name and options as plain data, from which an equal component can be built."""
        return {"name": self.name, **self.options.model_dump(mode="json")}

    def __getstate__(self) -> dict[str, Any]:
        """A copy or a pickle has every attribute but those of a `cached_property`, which it makes afresh.

        So that is the place for what belongs to one process: addresses, locks, connections and caches.
        """
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }

    def __repr__(self) -> str:
        return f"{self.name}({self.options.__repr_str__(', ')})"  # type: ignore[misc]
