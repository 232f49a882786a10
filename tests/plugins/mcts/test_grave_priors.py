"""`grave` follows the priors of any part that gives them."""

import math

import pytest

import framework
from framework import Options
from framework.plugins.mcts import Playout

from .test_grave import Shopping
from .worlds import plan


class HintOptions(Options):
    item: int
    logit: float


class Hint(Playout):
    options: HintOptions
    gives_priors = True

    def expand(self, rules, tree, walk, leaf):
        walk.logits[:] = 1000.0  # only their differences count
        walk.logits[self.item] += self.logit


def test_a_prior_leads_the_search_until_the_returns_speak_against_it():
    world = Shopping(Options())
    hinted = plan("grave", world, iterations=30, playout=Hint(item=7, logit=4))
    assert hinted.action == 7
    assert hinted.moves[0].prior == pytest.approx(math.exp(4) / (math.exp(4) + 39))
    assert plan("grave", world, iterations=3000, playout=Hint(item=7, logit=4)).action % 2 == 0


def test_the_heuristic_has_the_share_that_suits_the_playout_unless_one_is_given():
    choices = [{}, {"playout": "mast"}, {"playout": "go_patterns"}]
    choices.append({"playout": "go_patterns", "heuristic_share": 0.2})
    shares = [framework.make("planner", "grave", **options).options.heuristic_share for options in choices]
    assert shares == [0.5, 0.5, 0, 0.2]
