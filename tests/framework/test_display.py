"""What a notebook shows, as IPython itself works it out."""

import gc
import pickle
import weakref
from pathlib import Path
from xml.etree import ElementTree

import pytest
from IPython.core.formatters import DisplayFormatter

import framework
from framework import Estimate, Result, Text

MARKUP = "<script>&\x1b"


def shown(value):
    return DisplayFormatter().format(value)[0]


class Counter(framework.Environment):
    actions = 1

    def reset(self, seed):
        return 0

    def mover(self, position):
        return 0

    def apply(self, position, action, seed):
        return position + 1, [0]

    def render(self, state):
        return f"  {MARKUP}\n{state.position}"


def test_an_environment_without_a_picture_shows_its_text_as_text():
    env = Counter(framework.Options())
    picture = env.svg(env.initial_state(), last="0")
    assert [line.text for line in ElementTree.fromstring(picture).iterfind(".//{*}text")] == [
        "  <script>&\\x1b",
        "0",
    ]
    assert shown(picture)["image/svg+xml"] == picture
    assert picture in shown(env)["text/html"]
    assert shown(env.initial_state()).keys() == {"text/plain"}


def test_showing_a_world_outside_does_not_reset_it():
    env = Counter(framework.Options())
    env.simulated, env.reset = False, lambda seed: pytest.fail("It was reset.")
    assert shown(env).keys() == {"text/plain"}


@pytest.mark.parametrize(
    ("text", "caption"),
    [("X../.../...", "O to move"), ("XXX/OO./...", "X has won"), ("XOX/XOO/OXX", "Drawn")],
)
def test_a_state_shows_its_own_board_also_after_pickling(text, caption):
    env, other = framework.make("env", "tic_tac_toe"), framework.make("env", "tic_tac_toe", rows=4)
    state = pickle.loads(pickle.dumps(env.parse_state(text)))
    other.initial_state()
    assert shown(state) == {
        "text/plain": env.render(state),
        "text/html": f"<div>{env.svg(state)}<p>{caption}</p></div>",
    }


def test_a_state_keeps_no_environment_alive_and_outlives_an_equal_one():
    env, twin = framework.make("env", "tic_tac_toe"), framework.make("env", "tic_tac_toe")
    env.initial_state()
    state, reference = twin.initial_state(), weakref.ref(twin)
    del twin
    gc.collect()
    assert reference() is None
    assert "<svg" in shown(state)["text/html"]


def test_a_result_shows_its_estimates_and_keeps_names_as_text():
    estimates = {MARKUP: Estimate(0.5512, 0.4537, 0.6481)}
    result = Result(MARKUP, Path(MARKUP), estimates, None, {}, [], [Text(MARKUP, MARKUP)], {})
    assert "<td>0.55</td><td>[0.45, 0.65]</td>" in shown(result)["text/html"]
    assert "<script>" not in shown(result)["text/html"]
    assert shown(result)["text/plain"] == str(result)
    assert shown({"score": estimates[MARKUP]})["text/plain"] == "{'score': 0.55 [0.45, 0.65]}"
