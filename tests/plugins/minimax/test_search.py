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


class Ordered(Graph):
    """Its priorities are arbitrary, so they may be the worst possible."""

    def move_priority(self, position, action):
        return (7 * position + 5 * action) % 4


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


def exact_values(env, depth):
    """The value of each first move for the player who makes it."""
    return [value * (1 - 2 * env.mover(0)) for value in textbook(env, depth)]


@st.composite
def graphs(draw):
    """Cycles, transpositions and players who move twice, with or without rewards along the way."""
    size, win_lose_draw = draw(st.integers(2, 9)), draw(st.booleans())
    inner = st.tuples(st.integers(0, size - 1), st.sampled_from([0] if win_lose_draw else [0, 0, 1, -2, 0.3]))
    last = st.tuples(st.just(END), st.sampled_from([-1, 0, 1]))
    node = st.tuples(st.integers(0, 1), st.lists(inner | inner | last, min_size=1, max_size=3))
    return draw(st.sampled_from([Graph, Ordered]))(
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
    values = exact_values(env, depth)
    plain, pruned = (plan(name, env, depth=depth) for name in PLANNERS)
    assert plain.value == pruned.value == pytest.approx(max(values), abs=1e-8)
    assert values[plain.action] == pytest.approx(max(values))
    assert values[pruned.action] == pytest.approx(max(values))


@settings(max_examples=200)
@given(graphs(), st.integers(1, 12))
def test_a_solved_value_holds_at_any_depth(env, depth):
    decision = plan("alpha_beta", env, depth=depth)
    best = max(exact_values(env, env.move_limit))
    assert decision.solved or depth < env.move_limit
    assert not decision.solved or decision.value == pytest.approx(best, abs=1e-8)


@settings(max_examples=300)
@given(graphs(), st.none() | st.integers(1, 12))
def test_the_solver_gives_the_value_of_the_game_and_a_move_that_keeps_it(env, iterations):
    decision = plan("alpha_beta", env, solve=True, iterations=iterations and iterations**2)
    values = exact_values(env, env.move_limit)
    assert decision.solved or decision.iterations == iterations**2
    if decision.solved:
        assert (decision.value, values[decision.action]) == pytest.approx(
            (max(values), max(values)), abs=1e-8
        )
    for move in decision.moves:
        assert move.proof is None or move.proof == pytest.approx(values[move.action], abs=1e-8)
        assert not decision.solved or move.at_most is None or move.at_most >= values[move.action] - 1e-8


@settings(max_examples=200)
@given(graphs(), st.integers(1, 8), st.sampled_from(PLANNERS))
def test_moves_hold_true_values_and_bounds_and_the_variation_earns_the_value(env, depth, name):
    decision = plan(name, env, depth=depth)
    values, truths = exact_values(env, decision.depth), exact_values(env, env.move_limit)
    assert decision.moves[0].value == decision.value
    for move in decision.moves:
        assert move.value is None or move.value == pytest.approx(values[move.action], abs=1e-8)
        assert move.at_most is None or (move.value is None and move.at_most >= values[move.action] - 1e-8)
        assert move.proof is None or move.proof == pytest.approx(truths[move.action], abs=1e-8)
    position, earned, line = 0, 0.0, decision.variation
    for ply, action in enumerate(line):
        position, (reward, _) = env.apply(position, action, 0)
        earned += env.discount**ply * reward
    if position != END and len(line) < env.move_limit:
        assert len(line) == decision.depth
        earned += env.discount ** len(line) * env.heuristic(position, 0)
    assert earned * (1 - 2 * env.mover(0)) == pytest.approx(decision.value, abs=1e-8)


def test_the_solver_finds_a_short_win_beside_lines_without_end():
    maze = {number: (number % 2, [(1, 0), (2, 0)]) for number in (1, 2)}
    nodes = {0: (0, [(1, 0), (3, 0)]), 3: (1, [(4, 0)]), 4: (0, [(1, 0), (END, 1)]), **maze}
    decision = plan(
        "alpha_beta", Graph(nodes, {1: 0.5}, keyed=False, win_lose_draw=True), solve=True, iterations=500
    )
    assert (decision.variation, decision.value, decision.solved) == ((1, 0, 1), 1, True)


def test_a_search_that_is_cut_short_avoids_the_move_that_it_has_refuted():
    nodes = {0: (0, [(1, 0), (2, 0)]), 1: (1, [(END, -1)]), 2: (1, [(END, 0)])}
    decision = plan("alpha_beta", Graph(nodes, {1: 0.5}, win_lose_draw=True), iterations=4)
    assert (decision.action, decision.value, decision.moves[1].proof) == (1, None, -1)


def test_a_game_in_plain_python_is_solved_sooner_with_good_priorities():
    class Guided(Graph):
        def move_priority(self, position, action):
            return (position + action + 1) % 4 == 0

    # Whoever counts to 24 wins, so a multiple of 4 is the number to reach.
    nodes = {
        count + 24 * mover: (
            mover,
            [(count + step + 24 * (1 - mover), 0) for step in (1, 2, 3) if count + step < 24]
            + [(END, 1 - 2 * mover)] * (count > 20),
        )
        for count in range(24)
        for mover in (0, 1)
    }
    plain, guided = (
        plan("alpha_beta", kind(nodes, win_lose_draw=True), solve=True) for kind in (Graph, Guided)
    )
    assert plain.value == guided.value == -1
    assert guided.iterations < plain.iterations / 2


def test_a_priority_that_is_no_number_is_named():
    env = type("Faulty", (Graph,), {"move_priority": lambda *_: None})({0: (0, [(0, 0), (END, 0)])})
    with pytest.raises(UsageError, match="Faulty: the rule move_priority gives None"):
        plan("alpha_beta", env, depth=3)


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
