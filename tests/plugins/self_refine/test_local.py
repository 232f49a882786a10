import json

import huggingface_hub
import pytest

import framework
from framework import UsageError
from framework.plugins.self_refine.dialogue import Dialogue, Line
from framework.plugins.self_refine.models.local import _load, _Sampler

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def hub(monkeypatch):
    """An empty cache, and the names that would have been fetched."""
    fetched = []

    def snapshot_download(name, local_files_only, **patterns):
        if not local_files_only:
            fetched.append((name, huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY))
        raise FileNotFoundError

    monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot_download)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_TELEMETRY", False)
    return fetched


def test_with_no_model_named_nothing_is_contacted(run, hub, server, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_BASE_URL", server.address)
    with pytest.raises(UsageError, match="No model is named"):
        run("env=word_problems", "planner=mctsr")
    assert not hub and not server.headers and not list(tmp_path.iterdir())


def test_only_a_named_model_is_fetched_and_without_telemetry(run, hub, tmp_path):
    with pytest.raises(UsageError, match="is no folder"):
        run("env=word_problems", "planner=direct", f"planner.model={tmp_path / 'private'}")
    with pytest.raises(UsageError, match="Cannot download some/model"):
        run("env=word_problems", "planner=direct", "planner.model=some/model")
    assert hub == [("some/model", True)]


def test_tokens_are_drawn_at_the_temperature():
    import torch

    logits = torch.tensor([0.5, 0.3, 0.2]).log().repeat(4000, 1)
    shares = _Sampler(list(range(4000)), 0.5)(None, logits).argmax(1).bincount() / 4000
    assert shares.tolist() == pytest.approx([25 / 38, 9 / 38, 4 / 38], abs=0.025)
    assert _Sampler([0], 0)(None, logits[:1]).equal(logits[:1])


@pytest.fixture
def tiny(tmp_path):
    """The reply of a model with random weights, whose words are boxed answers."""
    import torch
    from tokenizers import Tokenizer, models
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

    words = ["<think>", *(rf"\boxed{{{number}}}" for number in range(200)), "<end>"]
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}

    def tiny(name, template="?", settings=(), **options):
        vocabulary = models.WordLevel({word: number for number, word in enumerate(words)}, words[1])
        tokenizer = PreTrainedTokenizerFast(tokenizer_object=Tokenizer(vocabulary), chat_template=template)
        tokenizer.save_pretrained(folder := tmp_path / name)
        torch.manual_seed(0)
        LlamaForCausalLM(LlamaConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
        (folder / "generation_config.json").write_text(json.dumps({"eos_token_id": 201, **dict(settings)}))
        planner = framework.make("planner", "direct", model=str(folder), max_tokens=8, **options)
        return Dialogue(Line(planner.model), "Which?", seed=0).answers([0])[0]

    yield tiny
    _load.cache_clear()


def test_of_a_models_own_settings_only_its_end_tokens_count(tiny):
    settings = {"do_sample": True, "num_beams": 2, "top_p": 0.1, "repetition_penalty": 0.01, "max_length": 3}
    assert tiny("plain", temperature=1) == tiny("set", settings=settings, temperature=None)
    assert not tiny("ends", settings={"eos_token_id": list(range(202))}).is_cut_off


def test_a_reply_cut_off_in_thoughts_that_the_prompt_began_has_no_answer(tiny):
    plain, thinking = tiny("plain"), tiny("thinking", template="<think>")
    assert plain.is_cut_off and plain.final is not None
    assert thinking.is_cut_off and "boxed" in thinking.text and thinking.final is None


def test_a_real_model_answers_by_its_seed_alone_and_reports_what_does_not_fit():
    try:
        _load(SMALL, may_download=True)
    except UsageError as error:
        if "Cannot download" in str(error):
            pytest.skip(str(error))
        raise
    prompts = dict(framework.make("planner", "direct").options.prompts) | {"answer": "{question}"}

    def dialogue(question, **options):
        model = framework.make("planner", "direct", model=SMALL, prompts=prompts, **options).model
        return Dialogue(Line(model), question, seed=0)

    (paris,) = dialogue("What is the capital of France?", temperature=0, max_tokens=12).answers([0])
    assert "Paris" in paris.text and not paris.is_cut_off

    batch, alone = (dialogue("Tell a story.", temperature=1.5, max_tokens=3) for _ in range(2))
    first, second = batch.answers([0, 1])
    assert first != second == alone.answers([1])[0]
    assert (batch.usage["reply_tokens"], batch.usage["cut_off_replies"]) == (6, 2)

    overlong = dialogue("1 " * 5000)
    assert (overlong.answers([0])[0].text, overlong.usage["overlong_requests"]) == ("", 1)
    _load.cache_clear()
