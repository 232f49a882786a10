"""A Hugging Face model on this machine."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

from framework import UsageError, notify, stop_if_asked

from ..options import ModelOptions
from .model import Model, Reply, Request

USUAL_MODEL, USUAL_SIZE = "Qwen/Qwen2.5-1.5B-Instruct", "3 GB"
NO_MODEL = f"""\
No model is named, and nothing is downloaded or contacted unasked. Add one of these:
  planner.model={USUAL_MODEL}  (runs here; fetches {USUAL_SIZE} from Hugging Face once)
  planner.model=NAME  (another Hugging Face model, or a folder)
  planner.server=http://localhost:8000/v1 planner.model=NAME  (an OpenAI-compatible server)
  env=sums planner.model=scripted  (a stand-in, to see the search at work)"""
FILES = ["*.json", "*.safetensors", "*.jinja", "*.txt", "*.model"]  # neither code nor pickles

_in_use = Lock()


class Local(Model):
    batch_size = 16  # a step of many samples costs little more than a step of one

    def __init__(self, options: ModelOptions) -> None:
        super().__init__(options)
        self._name = options.model or USUAL_MODEL
        path = Path(self._name).expanduser()
        if path.is_dir():
            self._name = str(path.resolve())
        elif self._name.startswith((".", "/", "~")) or (len(path.parts) > 1 and path.parent.is_dir()):
            raise UsageError(f"planner.model={self._name} is no folder. Check the path.")
        elif options.model is None and _downloaded(USUAL_MODEL) is None:
            raise UsageError(NO_MODEL)

    def replies(self, requests: Sequence[Request]) -> list[Reply]:
        with _in_use:
            tokenizer, network = _load(self._name, may_download=self.options.model is not None)
            prompt = tokenizer.apply_chat_template(
                requests[0].messages(), add_generation_prompt=True, return_tensors="pt", return_dict=True
            )["input_ids"].to(network.device)
            length, most = prompt.shape[1], self.options.max_tokens
            context = getattr(network.config.get_text_config(), "max_position_embeddings", length + most)
            if length >= context:
                return [Reply("", is_overlong=True)] * len(requests)
            ends = network.generation_config.eos_token_id or tokenizer.eos_token_id
            ends = ends if isinstance(ends, list) else [ends]
            prompts = prompt.repeat(len(requests), 1)
            temperature = 1 if self.options.temperature is None else self.options.temperature
            rows = network.generate(
                prompts,
                attention_mask=prompts.new_ones(prompts.shape),
                max_new_tokens=min(most, context - length),
                do_sample=False,
                logits_processor=[_Sampler([request.seed for request in requests], temperature)],
                eos_token_id=ends,
                pad_token_id=ends[0],
            )
            starts_in_thoughts = tokenizer.decode(prompt[0]).rstrip().endswith("<think>")
            replies = [_reply(tokenizer, length, row, ends) for row in rows[:, length:].tolist()]
            return [reply._replace(is_past_thoughts=not starts_in_thoughts) for reply in replies]


class _Sampler:
    """Gumbel noise turns the greedy choice into a sample, with a random stream for each row."""

    def __init__(self, seeds: list[int], temperature: float) -> None:
        import torch

        self._streams = [torch.Generator().manual_seed(seed) for seed in seeds]
        self._temperature = temperature

    def __call__(self, tokens: Any, logits: Any) -> Any:
        import torch

        stop_if_asked()
        uniform = torch.stack([torch.rand(logits.shape[1], generator=stream) for stream in self._streams])
        return logits - self._temperature * uniform.to(logits.device).clamp_(min=1e-20).log_().neg_().log_()


def _reply(tokenizer: Any, prompt_tokens: int, row: list[int], ends: list[int]) -> Reply:
    end = next((place for place, token in enumerate(row, 1) if token in ends), None)
    text = tokenizer.decode(row[:end], skip_special_tokens=True)
    return Reply(text, prompt_tokens, end or len(row), is_cut_off=end is None)


@lru_cache(1)  # the jobs of a sweep share it
def _load(name: str, may_download: bool) -> tuple[Any, Any]:
    """It is read from a folder, since given a name, transformers would ask the hub at every start."""
    folder = name if Path(name).is_dir() else _downloaded(name)
    if folder is None and not may_download:
        raise UsageError(NO_MODEL)
    folder = folder or _download(name)
    notify(f"Loading {name}")
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer, GenerationConfig

    device, dtype = ("cuda", "auto") if torch.cuda.is_available() else ("cpu", "float32")
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, local_files_only=True, trust_remote_code=False)
        if not tokenizer.chat_template:
            raise ValueError("it has no chat template")
        network: Any = AutoModelForCausalLM.from_pretrained(
            folder, local_files_only=True, trust_remote_code=False, use_safetensors=True, dtype=dtype
        )
    except Exception as error:  # each kind of file has its own errors
        cause = str(error).strip().partition("\n")[0]
        raise UsageError(
            f"Cannot load {name} from {folder}: {cause}. Name a chat model with safetensors weights."
        ) from None
    # Of the model's own settings only its end tokens count, so that the options say how replies are drawn.
    ends = network.generation_config.eos_token_id
    network.generation_config = GenerationConfig.from_dict({"eos_token_id": ends})
    return tokenizer, network.to(device)


def _downloaded(name: str) -> str | None:
    """The model's folder in Hugging Face's cache, if all of it is there."""
    with suppress(OSError, ValueError):
        folder = _snapshot(name, local_files_only=True)
        return folder if any(Path(folder).glob("*.safetensors")) else None
    return None


def _download(name: str) -> str:
    notify(f"Downloading {name} from Hugging Face")
    try:
        return _snapshot(name, local_files_only=False)
    except Exception as error:  # of the hub, the network or the disk
        raise UsageError(
            f"Cannot download {name} ({type(error).__name__}). Check planner.model and the connection; "
            "a gated model needs HF_TOKEN."
        ) from None


def _snapshot(name: str, local_files_only: bool) -> str:
    from huggingface_hub import constants, snapshot_download

    constants.HF_HUB_DISABLE_TELEMETRY = True
    return snapshot_download(
        name, allow_patterns=FILES, ignore_patterns=["*/*"], local_files_only=local_files_only
    )
