"""The keys of `learner.trainer`, which go to Lightning's Trainer. Checking them does not import it."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, field_validator

from framework import Options, UsageError

Accelerator = Literal["cpu", "gpu", "cuda", "mps", "auto"]
Precision = Literal["32-true", "bf16-mixed"]
TARGET = "_target_"  # names a class, as in Hydra. The other keys are its arguments.
OBJECT = "object"  # in a stored config, names the class of what was given from Python
PROFILERS = ("simple", "advanced", "pytorch")

ONE_DEVICE = "A learner trains on one device. To use several, run a sweep with a job on each"
REFUSALS = {
    "Lightning cannot clip where a module steps its own optimiser. Set learner.max_gradient_norm": (
        "gradient_clip_val gradient_clip_algorithm"
    ),
    ONE_DEVICE: "strategy num_nodes sync_batchnorm use_distributed_sampler",
    "The learner's own options say how long it trains, such as learner.steps or learner.games": (
        "max_epochs min_epochs max_steps min_steps fast_dev_run limit_train_batches overfit_batches"
    ),
    "Each batch is one update. Raise learner.batch_size": "accumulate_grad_batches",
    "A learner has no data sets. It is measured at each of its learner.curve_points": (
        "limit_val_batches limit_test_batches limit_predict_batches val_check_interval inference_mode "
        "check_val_every_n_epoch num_sanity_val_steps reload_dataloaders_every_n_epochs"
    ),
    "What self.log is given goes to metrics.jsonl, the report and W&B at each of learner.curve_points": (
        "logger log_every_n_steps enable_autolog_hparams"
    ),
    "The run has its own folder, progress bar and checkpoints. Give a callback for more": (
        "enable_checkpointing enable_progress_bar default_root_dir barebones model_registry plugins"
    ),
}


def _named(given: object) -> object:
    """The config of a callback that is given by name. An object stays as it is."""
    if isinstance(given, type):
        raise ValueError(f"That is a class. Make an object of it: {given.__name__}()")
    if isinstance(given, str):
        return {TARGET: given}
    if is_plain(given) and not (
        isinstance(given, dict) and isinstance(given.get(TARGET, given.get(OBJECT)), str)
    ):
        raise ValueError(f"Name a class, as in [{{{TARGET}:EarlyStopping,monitor:return,mode:max}}]")
    return given


class TrainerOptions(Options):
    accelerator: Accelerator | None = None
    precision: Precision | None = None
    devices: Any = 1
    callbacks: list[Annotated[Any, BeforeValidator(_named)]] = []  # noqa: RUF012  # pydantic copies it
    profiler: Any = None
    max_time: str | dict[Literal["days", "hours", "minutes", "seconds"], float] | None = None
    detect_anomaly: bool = False
    deterministic: bool | Literal["warn"] | None = None
    benchmark: bool | None = None
    enable_model_summary: bool = False

    @classmethod
    def checked(cls, values: Mapping[str, Any], prefix: str = "") -> Self:
        for reason, keys in REFUSALS.items():
            for key in values.keys() & keys.split():
                raise UsageError(f"{prefix}{key} cannot be set. {reason}.")
        return super().checked(values, prefix)

    @field_validator("devices")
    @classmethod
    def _is_one(cls, devices: object) -> object:
        is_an_index = isinstance(devices, list) and [*map(type, devices)] == [int]
        if devices != 1 and not is_an_index:
            raise ValueError(f"{ONE_DEVICE}. Give 1, or the index of a GPU, as in [2]")
        return devices

    @field_validator("callbacks", mode="before")
    @classmethod
    def _one_needs_no_list(cls, callbacks: object) -> object:
        return [] if callbacks is None else callbacks if isinstance(callbacks, list | tuple) else [callbacks]

    @field_validator("profiler")
    @classmethod
    def _is_a_profiler(cls, profiler: object) -> object:
        if isinstance(profiler, str) and profiler not in PROFILERS:
            raise ValueError(f"Choose from {', '.join(PROFILERS)}")
        return profiler if profiler is None or isinstance(profiler, str) else _named(profiler)


def is_plain(value: object) -> bool:
    return isinstance(value, dict | list | str | int | float | None)


def stored(value: object) -> object:
    """As plain data, with the name of its class for each object."""
    if isinstance(value, dict):
        return {key: stored(own) for key, own in value.items()}
    if isinstance(value, list):
        return [*map(stored, value)]
    return value if is_plain(value) else {OBJECT: type(value).__name__}
