"""Both searches on arbitrary graphs in plain Python, beside the textbook recursion."""

from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from framework import NOBODY, Environment, Options, UsageError, make

END = "end"
PLANNERS = ("minimax", "alpha_beta")


class Graph(Environment):
    """`nodes` maps a position to its mover and its moves, each (next position, player 0's reward)."""

    players, actions, keyed = 2, 4, True

    def __init__(self, nodes, guesses=(), **facts):
        super().__init__(Options())
        self.nodes, self.guesses = nodes, dict(guesses)
        vars(self).update(facts)

    def reset(self, seed):
        return 0

    def mover(self, position):
        return NOBODY if position == END else self.nodes[position][0]

    def legal(self, position, player):
        return range(len(self.nodes[position][1]))

    def apply(self, position, action, seed):
        after, reward = self.nodes[position][1][action]
        return after, reward if isinstance(reward, tuple) else (reward, -reward)[: self.players]

    def key(self, position, player):
        return position

    def heuristic(self, position, player):
        return self.guesses.get(position, 0.0) * (1 - 2 * player)


def textbook(env, depth):
    """The value of each first move for player 0."""

    @cache
    def values(position, ply):
        return [reward + env.discount * value(after, ply + 1) for after, reward in env.nodes[position][1]]

    def value(position, ply):
        if position == END or ply == env.move_limit:
            return 0
        if ply == depth:
            return env.heuristic(position, 0)
        return (min if env.mover(position) else max)(values(position, ply))

    return values(0, 0)


@st.composite
def graphs(draw):
    """Cycles, transpositions and players who move twice, with or without rewards along the way."""
    size, win_lose_draw = draw(st.integers(2, 9)), draw(st.booleans())
    inner = st.tuples(st.integers(0, size - 1), st.sampled_from([0] if win_lose_draw else [0, 0, 1, -2, 0.3]))
    last = st.tuples(st.just(END), st.sampled_from([-1, 0, 1]))
    node = st.tuples(st.integers(0, 1), st.lists(inner | inner | last, min_size=1, max_size=3))
    return Graph(
        {position: draw(node) for position in range(size)},
        {position: draw(st.integers(-9, 9)) / 10 for position in range(size)},
        discount=draw(st.sampled_from([1.0, 0.9])),
        move_limit=draw(st.integers(3, 12)),
        keyed=draw(st.sampled_from([True, True, False])),
        win_lose_draw=win_lose_draw,
    )


def plan(name, env, **options):
    return make("planner", name, **options).plan(env, env.initial_state())


@settings(max_examples=300)
@given(graphs(), st.integers(1, 7))
def test_both_searches_give_the_textbook_value_and_a_move_that_has_it(env, depth):
    values = [value * (1 - 2 * env.mover(0)) for value in textbook(env, depth)]
    plain, pruned = (plan(name, env, depth=depth) for name in PLANNERS)
    assert plain.value == pruned.value == pytest.approx(max(values), abs=1e-8)
    assert values[plain.action] == pytest.approx(max(values))
    assert values[pruned.action] == pytest.approx(max(values))


@settings(max_examples=200)
@given(graphs(), st.integers(1, 12))
def test_a_solved_value_holds_at_any_depth(env, depth):
    decision = plan("alpha_beta", env, depth=depth)
    best = max(value * (1 - 2 * env.mover(0)) for value in textbook(env, env.move_limit))
    assert decision.solved or depth < env.move_limit
    assert not decision.solved or decision.value == pytest.approx(best, abs=1e-8)


@pytest.mark.parametrize("name", PLANNERS)
class TestEitherSearch:
    def test_a_player_who_moves_twice_keeps_their_sign(self, name):
        env = Graph({0: (0, [(END, 0), (1, 0)]), 1: (0, [(END, -1), (END, 1)])})
        decision = plan(name, env)
        assert (decision.action, decision.value, decision.policy) == (1, 1, {0: 0, 1: 1})

    @pytest.mark.parametrize("win_lose_draw", [False, True])
    @pytest.mark.parametrize(("result", "choice"), [(1, 1), (-1, 0)])
    def test_wins_are_hastened_and_losses_put_off(self, name, result, choice, win_lose_draw):
        nodes = {0: (0, [(1, 0), (2, 0)]), 1: (1, [(2, 0)]), 2: (0, [(END, result)])}
        for order in (1, -1):
            env = Graph(nodes | {0: (0, nodes[0][1][::order])}, win_lose_draw=win_lose_draw)
            decision = plan(name, env, depth=5)
            assert (decision.action, decision.value) == ([0, 1][::order][choice], result)

    def test_a_discounted_cycle_ends_at_the_move_limit(self, name):
        env = Graph({0: (0, [(1, 1)]), 1: (0, [(0, 1)])}, players=1, discount=0.9, move_limit=50)
        assert plan(name, env).value == pytest.approx(9.948, abs=5e-4)
        late = env.initial_state()
        for _ in range(48):
            late = env.step(late, 0)
        assert make("planner", name).plan(env, late).value == 1.9

    def test_an_endless_game_stops_at_the_greatest_depth(self, name):
        decision = plan(name, Graph({0: (0, [(0, 0)])}, keyed=False), depth=500)
        assert (decision.depth, decision.solved) == (500, False)

    def test_a_game_of_points_is_played_for_the_lead(self, name):
        env = Graph({0: (0, [(1, (3, 0)), (END, (4, 0))]), 1: (1, [(END, (0, 1))])})
        assert plan(name, env).value == 2

    def test_players_who_can_gain_together_are_refused(self, name):
        with pytest.raises(UsageError, match="gain to be the other's loss"):
            plan(name, Graph({0: (0, [(END, (1, 1)), (END, (3, 2))])}))

    @pytest.mark.parametrize(
        ("fact", "reason"),
        [
            ({"chance": True}, "without chance"),
            ({"noisy": True}, "without chance"),
            ({"hidden": True}, "hides nothing"),
            ({"simultaneous": True}, "take turns"),
            ({"players": 3}, "one or two players"),
        ],
    )
    def test_games_that_it_would_get_wrong_are_refused(self, name, fact, reason):
        with pytest.raises(UsageError, match=reason):
            plan(name, Graph({0: (0, [(END, 1)])}, **fact))

    def test_an_error_in_the_rules_comes_out_and_the_planner_works_afterwards(self, name):
        env = Graph({0: (0, [(1, 0)])}, players=1)
        planner, start = make("planner", name), env.initial_state()
        with pytest.raises(KeyError):
            planner.plan(env, start)
        env.nodes[1] = (0, [(END, 1)])
        assert planner.plan(env, start).value == 1
