"""What servers do that is neither an answer nor an error status."""

import itertools

import pytest

from framework import UsageError
from framework.plugins.self_refine.models import server as back_end

from .mock import completion, purpose, refusal

PARTIAL = "The answer is 307.\nLet me"
GATEWAY = (200, {"error": {"code": 502, "message": "Upstream is down"}}, {})
BROKEN = [
    *(completion(PARTIAL, reason) for reason in ("error", "abort", "insufficient_system_resource", "other")),
    (200, {"choices": [{"message": {"content": PARTIAL}, "error": {"message": "Lost"}}]}, {}),
]
TRUNCATED = (200, '{"choices": [', {"content-length": 99})


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr(back_end, "FIRST_PAUSE", 0)


@pytest.mark.parametrize(
    "failure", [*BROKEN, GATEWAY, TRUNCATED, (200, {"error": "Busy"}, {}), (200, " ", {})]
)
def test_a_failure_under_status_200_is_retried_and_changes_nothing(ask, server, failure):
    expected, count = ask("direct"), itertools.count()
    server.respond = lambda body: failure if next(count) < 2 else None
    assert ask("direct") == expected
    assert next(count) == 3


def test_a_reply_that_is_always_broken_off_is_a_fault_and_no_answer(run, server, served, capsys):
    server.respond = lambda body: completion(PARTIAL, "abort")
    metrics = run(served[0], "planner=direct", *served[3:], "planner.retries=1", "planner.reasks=0").metrics
    assert (metrics["any_correct"], metrics["failed_replies"], len(server.asked)) == (0, 3, 6)
    assert "finish_reason is abort" in capsys.readouterr().err


@pytest.mark.parametrize(("code", "tries"), [(502, 3), (402, 1)])
def test_a_lasting_error_under_status_200_stops_the_run_with_the_servers_words(ask, server, code, tries):
    server.respond = lambda body: (200, {"error": {"code": code, "message": "No credit"}}, {})
    with pytest.raises(UsageError, match=f"answered {code}.*No credit"):
        ask("direct", retries=2)
    assert len(server.asked) == tries


def test_an_overflow_under_status_200_spares_the_run(ask, server):
    server.respond = lambda body: (200, {"error": {"code": 400, "message": "Context length exceeded"}}, {})
    assert ask("direct").attempt.usage["overlong_requests"] == 1


def test_the_text_before_a_filter_stopped_it_is_no_answer(ask, server):
    server.respond = lambda body: completion(PARTIAL, "content_filter")
    assert ask("direct").attempt.chosen.final is None


@pytest.mark.parametrize(("size", "message"), [(1, "within planner.timeout"), (2**20, "over 64 MB")])
def test_a_response_that_never_ends_is_given_up(ask, server, size, message):
    server.respond = lambda body: (200, itertools.repeat(b" " * size), {})
    with pytest.raises(UsageError, match=message):
        ask("direct", retries=0, timeout=1 if size == 1 else 60)


@pytest.mark.parametrize(
    ("reply", "final"),
    [
        (completion(PARTIAL, "length"), None),
        (completion(f"<think>{PARTIAL}", "length"), None),
        (completion(f"The answer is 4.\n</think>{PARTIAL}", "length"), "307"),
        (completion(PARTIAL, "length", reasoning_content="The answer is 4."), "307"),
        (completion([{"type": "thinking", "thinking": "4"}, {"type": "text", "text": "307"}]), "307"),
    ],
)
def test_thoughts_are_not_mined_for_an_answer(ask, server, reply, final):
    server.respond = lambda body: reply
    assert ask("direct").attempt.chosen.final == final


def test_thoughts_are_not_mined_for_a_grade(ask, server):
    server.respond = lambda body: purpose(body) == "grade" and completion("Score: 90, or maybe", "length")
    assert not any(node.grades for node in ask(iterations=1).attempt.candidates)


@pytest.mark.parametrize(
    ("field", "refused", "option", "value"),
    [
        ("seed", refusal(400, 'Unknown name "seed": Cannot find field.'), "send_seed", False),
        ("seed", (422, {"detail": [{"type": "extra_forbidden", "loc": ["seed"]}]}, {}), "send_seed", False),
        ("temperature", refusal(400, code="unsupported_value", param="temperature"), "temperature", None),
    ],
)
def test_a_field_that_the_server_refuses_can_be_left_out_as_the_message_says(
    ask, server, field, refused, option, value
):
    server.respond = lambda body: refused if field in body else None
    with pytest.raises(UsageError, match=f"To leave out {field}, .*planner.{option}=(false|null)$"):
        ask("direct")
    assert ask("majority_vote", calls=3, **{option: value}).attempt.usage["calls"] == 3
