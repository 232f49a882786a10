import itertools
import sys
import threading

import pytest

import framework
from framework import UsageError

from .mock import Mock, completion, purpose, refusal

KEY = "made-up-0123456789abcdef"
TOO_LONG = refusal(400, "This model's maximum context length is 512 tokens.", code="context_length_exceeded")


def only(wanted, response):
    return lambda body: response if purpose(body) == wanted else None


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_passing_failure_is_retried_and_changes_nothing(ask, server, status):
    expected, count = ask("direct"), itertools.count()
    server.respond = lambda body: refusal(status) if next(count) % 3 < 2 else None
    assert ask("direct") == expected
    assert next(count) == 3


def test_a_request_that_times_out_is_retried(ask, server):
    release = threading.Event()
    server.respond = lambda body: release.wait() and None if len(server.asked) == 1 else completion("5")
    assert ask("direct", timeout=0.5).action == "5"
    release.set()


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        (refusal(429, "Slow down"), "answered 429.*Slow down.*lower workers"),
        (refusal(500), "answered 500"),
        ((200, "<html>Log in</html>", {"content-type": "text/html"}), "other than a chat completion"),
    ],
)
def test_a_lasting_failure_stops_the_run_and_loses_no_reply(run, server, served, tmp_path, failure, message):
    server.respond = lambda body: failure if len(server.asked) > 20 else None
    with pytest.raises(UsageError, match=f"(?s){message}.*1 of 3 problems are finished.*resume="):
        run(*served, "workers=1", "planner.retries=1")
    paid, server.respond, server.answered = server.answered[:20], lambda body: None, []
    metrics = framework.run(f"resume={tmp_path / 'run0'}", *served[3:5]).metrics
    assert not set(paid) & set(server.answered)
    assert (metrics["problems"], metrics["total_calls"]) == (3, 20 + len(server.answered))


@pytest.mark.parametrize(
    "nothing",
    [completion(""), completion(None), (200, {"choices": []}, {}), refusal(400, code="content_filter")],
)
def test_an_empty_reply_is_asked_for_again_and_adds_no_node(ask, server, nothing):
    server.respond = only("rewrite", nothing)
    found = ask(iterations=1).attempt
    assert (len(found.candidates), found.usage["empty_replies"], found.usage["calls"]) == (2, 3, 3 + 1 + 3)
    assert found.chosen.final in ("15", "307")


def test_a_model_that_never_speaks_scores_nothing_and_the_user_is_told(run, server, served, capsys):
    server.respond = lambda body: completion("")
    assert run(*served).metrics["any_correct"] == 0
    assert "replies were empty" in capsys.readouterr().err


def test_a_cut_off_rewrite_is_kept_but_not_chosen(ask, server):
    server.respond = only("rewrite", completion("First, 48 * 6 = 28", "length"))
    found = ask(iterations=2).attempt
    assert [(node.is_cut_off, node.final) for node in found.candidates[2:]] == [(True, None)] * 2
    assert (found.chosen, found.usage["cut_off_replies"]) == (found.candidates[0], 2)


def test_an_unreadable_grade_is_asked_for_again_a_bounded_number_of_times(ask, server):
    server.respond = only("grade", completion("Quite good, 7 of them."))
    found = ask(iterations=1, reasks=1).attempt
    assert (found.usage["unreadable_grades"], found.chosen) == (4 * 2, found.candidates[0])
    assert not any(node.grades for node in found.candidates)
    assert len({body["seed"] for body in server.asked}) == len(server.asked)


def test_an_answer_too_long_to_rewrite_is_left_and_the_search_goes_on(ask, server):
    def respond(body):
        if purpose(body) == "answer":
            return completion("Endless. The answer is 1.")
        if "Endless" in str(body):
            return completion("Score: 100") if purpose(body) == "grade" else TOO_LONG
        return None

    server.respond = respond
    found = ask(iterations=2).attempt
    assert (found.usage["overlong_requests"], found.candidates[2].parent) == (1, 1)


@pytest.mark.parametrize(
    "too_long", [TOO_LONG, (400, {"detail": "The prompt has 2752 tokens, but the model takes 1024"}, {})]
)
def test_a_question_too_long_for_the_context_costs_one_call_and_spares_the_others(
    run, server, served, too_long
):
    server.respond = lambda body: too_long if "choir" in str(body) else None
    metrics = run(*served).metrics
    assert (metrics["problems"], metrics["overlong_requests"], metrics["calls"]) == (3, 1, (7 + 1 + 7) / 3)


def test_the_thoughts_of_a_reasoning_model_are_dropped_and_its_length_field_is_used(ask, server):
    other_field = refusal(400, code="unsupported_parameter", param="max_tokens")
    server.respond = lambda body: other_field if "max_tokens" in body else completion("<think>4?</think> 5")
    assert ask("direct").action == "5"
    assert server.asked[-1]["max_completion_tokens"] == 1024


def test_problems_and_the_samples_of_one_are_asked_at_once(run, ask, server, served):
    meeting = threading.Barrier(3, timeout=20)
    server.respond = lambda body: meeting.wait() and None
    assert run(*served[:1], "planner=direct", *served[3:]).metrics["total_calls"] == 3
    server.respond = lambda body: len(server.asked) > 4 and meeting.wait() and None
    assert ask("majority_vote", calls=4, retries=0).attempt.usage["calls"] == 4
    assert not meeting.broken


def test_a_server_that_is_not_running_is_named(ask, server):
    server.shutdown()
    server.socket.shutdown(0)  # the port stays ours, and refuses connections
    with pytest.raises(UsageError, match="cannot be reached"):
        ask()


@pytest.fixture
def elsewhere():
    yield (mock := Mock())
    mock.stop()
    assert not mock.headers


def test_nothing_in_the_environment_sends_a_secret_or_moves_a_request(ask, server, elsewhere, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Secret: {KEY}\nAuthorization: {KEY}")
    for name in ("OPENAI_BASE_URL", "http_proxy", "HTTP_PROXY"):
        monkeypatch.setenv(name, elsewhere.address)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    ask("direct")
    assert len(server.asked) == 1
    assert not any(word in str(server.headers) for word in (KEY, "authorization", "stainless"))


def test_a_redirect_is_not_followed(ask, server, elsewhere):
    server.respond = lambda body: (307, {}, {"location": f"{elsewhere.address}/chat/completions"})
    with pytest.raises(UsageError, match="redirects"):
        ask("direct")


@pytest.mark.parametrize("status", [400, 401])
def test_the_key_is_sent_and_reaches_no_file_or_message(run, server, served, tmp_path, monkeypatch, status):
    monkeypatch.setenv("PLAYOUT_API_KEY", KEY + "\n")
    echo = refusal(status, f"Bad key {KEY}, or {KEY[:10]}***")
    server.respond = lambda body: echo if len(server.asked) > 3 else None
    with pytest.raises(UsageError, match=str(status)) as failure:
        run(*served, "workers=1")
    assert server.headers[-1]["authorization"] == f"Bearer {KEY}"
    stored = [path.read_text() for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(KEY[:10] in text for text in (str(failure.value), *stored))


@pytest.mark.parametrize(
    "form", ["http://me:{key}@{place}", "http://{place}?key={key}", "http://{place}/{key}"]
)
def test_a_key_in_the_address_is_refused_without_being_repeated(
    run, server, served, tmp_path, monkeypatch, form
):
    monkeypatch.setenv("PLAYOUT_API_KEY", KEY)
    address = form.format(key=KEY, place=server.address.removeprefix("http://"))
    with pytest.raises(UsageError, match="no password, key or query") as failure:
        run(*served, f"planner.server='{address}'")
    assert KEY not in str(failure.value)
    assert not server.headers and not list(tmp_path.iterdir())


def test_a_server_needs_a_whole_address_and_a_model(ask, server):
    with pytest.raises(UsageError, match="is no address"):
        ask(server=server.address.removeprefix("http://"))
    with pytest.raises(UsageError, match=r"Set planner\.model"):
        ask(model=None)


@pytest.mark.parametrize(("library", "options"), [("openai", {}), ("transformers", {"server": None})])
def test_a_missing_extra_is_named(ask, monkeypatch, library, options):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(UsageError, match=rf"needs {library}.*\[self_refine\]"):
        ask(**options)
