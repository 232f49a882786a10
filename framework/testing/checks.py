"""The contracts as checks, for a plugin's tests. Each raises a `BrokenContract` that says what is wrong."""

import json
import math
import random
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from ..agents import Agent, Learner, Seat
from ..base import mistakes
from ..base.errors import RulesError, UsageError
from ..base.seeds import derive_seed
from ..compiled import Array, Batch, Record, call, compiled, new_stream
from ..compiled.trial import try_out
from ..component import Component
from ..decisions import Decision
from ..environment import CHANCE, EVERYONE, NOBODY, Action, Environment, Position, State
from ..evaluation import Evaluator
from ..parts import Part
from ..running.context import Run
from ..running.journal import Journal
from ..statistics import Estimate, flatten

STARTS = 50  # that are compared, where the start is declared to be fixed


class BrokenContract(AssertionError):
    """A component does not keep the contract of its kind."""


class BrokenRules(BrokenContract, RulesError):
    """An environment does not."""


class BrokenPart(BrokenContract, UsageError):
    """A part does not."""


def check_environment(env: Environment, episodes: int = 5, moves: int = 200) -> None:
    """Plays random episodes of up to `moves`, and holds the rules to what the environment declares.

    Compiled rules run in the checked mode meanwhile, and first play up to a second of further episodes.
    """
    _check_component(env)
    was_checked, env.checks_every_call = env.checks_every_call, True
    try:
        _check_environment(env, episodes, moves)
    except RulesError as error:
        raise BrokenRules(str(error)) from None
    finally:
        env.checks_every_call = was_checked


def _check_environment(env: Environment, episodes: int, moves: int) -> None:
    if env.rules.flat:
        try_out(env.rules)
    for fact, rule in (("chance", "outcomes"), ("keyed", "key"), ("observation_shape", "observe")):
        if getattr(env, fact) and getattr(type(env), rule) is getattr(Environment, rule):
            raise mistakes.broken(env, rule, mistakes.missing(fact))
    if env.fixed_start:
        _check_fixed_start(env)
    for seed in range(episodes):
        if env.simulated:
            _check_rules(env, seed, moves)
        if env.actions:
            _check_episode(env, seed, moves)
    sizes = math.prod(env.observation_shape), env.actions
    for symmetry in env.symmetries():
        is_whole = all(
            sorted(order) == list(range(size)) for order, size in zip(symmetry, sizes, strict=True)
        )
        _require(env, is_whole, "a symmetry is no permutation of the cells and of the actions")


def check_planner(agent: Agent, env: Environment, moves: int = 6) -> None:
    """Lets a planner, or a trained agent, make some moves. Give it a small budget that is not a time."""
    agent.check(env)
    if isinstance(agent, Component):
        _check_component(agent)
    for state, player in _turns(env, moves):
        before = _sight(env, state.position)
        decision = agent.decide(env, state, player, 0)
        _require(agent, isinstance(decision, Decision), f"decide gives {decision!r}, not a Decision")
        _require(agent, _sight(env, state.position) == before, "decide changes the position")
        _require(agent, math.isfinite(decision.value or 0), f"a decision's value is {decision.value}")
        if env.actions:
            legal, shares = env.legal_actions(state, player), list(decision.policy.values())
            _require(agent, decision.action in legal, f"it chooses {decision.action!r}, not one of {legal}")
            _require(agent, set(decision.policy) <= set(legal), "its policy has an illegal action")
            _require(agent, not shares or _is_distribution(shares), "its policy's shares do not sum to 1")
        is_repeated = agent.plan(env, state, 0, player) == decision
        _require(agent, is_repeated, "one seed gives two decisions. Draw all randomness from `seed`")
        if agent.deterministic:
            is_same = agent.plan(env, state, 1, player).action == decision.action
            _require(agent, is_same, "it declares `deterministic`, but its action depends on the seed")
    if env.actions:
        batch = Batch(env, range(2))
        for player in range(env.players):
            masks, actions = batch.legal(player), agent.act(batch, player)
            for slot in np.flatnonzero(batch.waiting_for(player)):
                _require(agent, actions[slot] in np.flatnonzero(masks[slot]), "act chooses an illegal action")


def check_part(part: Part, env: Environment) -> None:
    """Holds a part of an algorithm, such as a selection rule, to the contract of its kind on `env`.

    The kind's base class gives that contract as `check_contract(env)`, which raises a UsageError.
    """
    if isinstance(part, type):
        raise BrokenPart(f"{part.__name__} is a class. Make an object of it: {part.__name__}().")
    _check_component(part)
    try:
        part.check(env)
        if hasattr(part, "check_contract"):
            part.check_contract(env)
    except RulesError:
        raise
    except UsageError as error:
        raise BrokenPart(str(error)) from None


def check_learner(learner: Learner, env: Environment, moves: int = 6) -> None:
    """Trains twice, and checks the agent and its stored copy. Give it a small budget."""
    _check_component(learner)
    learner.check(env)

    def train() -> Agent:
        with trial_run() as run:
            agent = learner.learn(env, run)
        _require(learner, isinstance(agent, Agent), f"learn gives {agent!r}, not an Agent")
        agent.name = learner.name
        return agent

    def decisions(agent: Agent) -> list[Decision]:
        return [agent.plan(env, state, state.seed, player) for state, player in _turns(env, moves)]

    agent = train()
    check_planner(agent, env, moves)
    expected = decisions(agent)
    is_repeated = decisions(train()) == expected
    _require(learner, is_repeated, "one seed gives two agents. Draw all randomness from `run.seed`")
    with tempfile.TemporaryDirectory() as folder:
        learner.save(agent, Path(folder))
        loaded = learner.load(Path(folder))
    _require(learner, decisions(loaded) == expected, "its agent decides otherwise after save and load")


def check_evaluator(
    evaluator: Evaluator, env: Environment, agent: Agent, opponent: Seat | None = None
) -> None:
    """Measures the agent on one worker and on two. Metrics with "seconds" in their name may differ."""
    _check_component(evaluator)
    evaluator.check(env)
    results, names = [], evaluator.metric_names(env)
    for workers in (1, 2):
        with trial_run(workers=workers, opponent=opponent) as run:
            metrics = evaluator.evaluate(env, agent, run)
        _require(evaluator, isinstance(metrics, Mapping) and metrics, "evaluate gives no dict of metrics")
        for name, metric in metrics.items():
            _require(evaluator, isinstance(metric, Real | Estimate), f"{name} is no number or Estimate")
            _require(evaluator, not names or name.rpartition("/")[2] in names, f"metric_names lacks {name}")
            is_outside = isinstance(metric, Estimate) and (
                metric.low > metric.value or metric.value > metric.high
            )
            _require(evaluator, not is_outside, f"{name} lies outside its own interval: {metric}")
        results.append({name: repr(x) for name, x in flatten(metrics).items() if "seconds" not in name})
    changed = sorted({name for name, _ in results[0].items() ^ results[1].items()})
    mend = "Derive each episode's seed from `run.seed` and its number"
    _require(evaluator, not changed, f"one seed gives two values of {', '.join(changed)}. {mend}")


@contextmanager
def trial_run(seed: int = 0, workers: int = 1, opponent: Seat | None = None) -> Iterator[Run]:
    """A `Run` in a folder that is deleted afterwards, for calling `learn` or `evaluate` directly."""
    with tempfile.TemporaryDirectory() as folder:
        yield Run(Path(folder), seed, workers, opponent, Journal(Path(folder)))


def _require(component: Any, holds: object, problem: str) -> None:
    if not holds:
        kind = BrokenRules if isinstance(component, Environment) else BrokenContract
        raise kind(f"{component.name}: {problem}.")


def _check_component(component: Component) -> None:
    if not hasattr(component, "name"):
        raise BrokenContract(f"{type(component).__name__}: its __init__ must call super().__init__(options).")
    stored = json.loads(json.dumps(component.config()))
    del stored["name"]
    is_kept = type(component.options).checked(stored) == component.options
    _require(component, is_kept, "its options change when they are stored and read again")


def _check_fixed_start(env: Environment) -> None:
    def start(seed: int) -> object:
        position = env.reset(seed)
        return position if env.rules.flat else _sight(env, position)

    first = start(0)
    is_fixed = all(start(derive_seed(0, "start", number)) == first for number in range(STARTS))
    _require(env, is_fixed, "it declares `fixed_start`, but its start depends on the seed")


def _check_rules(env: Environment, seed: int, moves: int) -> None:
    """Walks over positions, so that it sees CHANCE move too."""
    rng, position = random.Random(seed), env.reset(seed)
    is_repeated = _sight(env, env.reset(seed)) == _sight(env, position)
    _require(env, is_repeated, "one seed gives two starts. Draw all randomness from `seed`")
    for _ in range(min(moves, env.move_limit)):
        before = _sight(env, position)
        if (mover := env.mover(position)) == NOBODY:
            return
        action = _random_action(env, position, rng)
        if action is None:
            return
        if mover >= 0:
            mistakes.checked_guess(env, env.move_priority(position, action), "move_priority")
        luck = rng.getrandbits(63)
        after, rewards = mistakes.checked_move(env, env.apply(position, action, luck))
        _require(env, _sight(env, position) == before, "apply changes its position. Return a new one")
        again, repaid = env.apply(position, action, luck if env.noisy else rng.getrandbits(63))
        mend = "Draw all randomness from `seed`" if env.noisy else "Let CHANCE move, or declare `noisy`"
        is_repeated = (_sight(env, again), list(repaid)) == (_sight(env, after), list(rewards))
        _require(env, is_repeated, f"move {action} of player {mover} has two results. {mend}")
        position = after


def _check_episode(env: Environment, seed: int, moves: int) -> None:
    """Plays as users do, beside a `Batch`, which calls the rules as compiled loops do."""
    _sight(env, env.reset(seed))
    rng, state, batch = random.Random(seed), env.initial_state(seed), Batch(env, [seed])
    # The two draw different random numbers after the start.
    are_twins = not (env.chance or (env.noisy and env.simulated))
    for _ in range(moves):
        _require(env, isinstance(env.render(state), str), "render gives no text")
        if are_twins:
            twin = batch.state(0)
            is_same = _sight(env, twin.position) == _sight(env, state.position)
            is_same &= np.allclose(twin.returns, state.returns)
            _require(env, is_same, f"one seed and the same moves give two episodes, by move {state.moves}")
        if env.is_over(state):
            break
        for player in _deciders(env, state.mover):
            legal = env.legal_actions(state, player)
            names = {env.action_name(state, action).strip() for action in legal}
            _require(env, len(names) == len(legal), "two legal actions have one name")
        if state.moves == seed and not (env.chance or env.noisy or env.simultaneous):
            _check_playout(env, state)
        action = _random_action(env, state.position, rng)
        state = env.step(state, action)
        if are_twins:
            batch.step(np.broadcast_to(action, env.players))
    if env.is_over(state):
        is_measured = all(isinstance(value, Real) for value in env.measure(state).values())
        _require(env, is_measured, "measure gives something other than numbers")


def _check_playout(env: Environment, state: State) -> None:
    flat, rewards = env.rules.new_states(1)[0], np.zeros(env.players)
    actions, movers = np.zeros((2, env.move_limit), np.int32)
    env.rules.store(state.position, flat)
    with env.rules as rules:
        count = (
            _playout(rules, flat, rewards, new_stream(state.seed), actions, movers) if rules["playout"] else 0
        )
    if not 0 < count <= env.move_limit - state.moves:
        return
    end = state
    for action, mover in zip(actions[:count].tolist(), movers.tolist(), strict=False):
        if not env.is_over(end):
            is_legal = mover == end.mover and action in env.legal_actions(end)
            _require(env, is_legal, f"playout records move {action} of player {mover}, which is illegal")
            end = env.step(end, action)
    is_same = env.is_over(end) and np.allclose(np.subtract(end.returns, state.returns), rewards)
    _require(env, is_same, f"playout pays {rewards.tolist()}, but its moves do not end with that")


@compiled
def _playout(rules: Record, state: Array, rewards: Array, rng: Record, actions: Array, movers: Array) -> int:
    return call.playout(rules, state, rewards, rng, actions, movers)


def _sight(env: Environment, position: Position) -> list[object]:
    """All that the rules say of a position, each answer checked."""
    mover = mistakes.checked_mover(env, env.mover(position))
    if mover == CHANCE:
        return [mover, *mistakes.checked_odds(env, env.outcomes(position)).items()]
    seen: list[object] = [mover, env.render(State(position, mover, (0.0,) * env.players, 0, 0))]
    for player in _deciders(env, mover):
        if env.actions:
            seen.append(list(mistakes.checked_ids(env, "legal", env.legal(position, player))))
        if env.keyed:
            seen.append(key := mistakes.checked_key(env, env.key(position, player)))
            _require(env, key < 2**63, f"key gives {key!r}, not a signed 64-bit integer")
        if env.observation_shape:
            seen.append(mistakes.checked_observation(env, env.observe(position, player)).tobytes())
        mistakes.checked_guess(env, env.heuristic(position, player))
    return seen


def _deciders(env: Environment, mover: int) -> Sequence[int]:
    return range(env.players) if mover == EVERYONE else [mover] * (mover >= 0)


def _random_action(env: Environment, position: Position, rng: random.Random) -> Action:
    """None if the actions cannot be listed."""
    if (mover := env.mover(position)) == CHANCE:
        return rng.choice([outcome for outcome, odds in env.outcomes(position).items() if odds])
    if not env.actions:
        return None
    chosen = tuple(rng.choice(list(env.legal(position, player))) for player in _deciders(env, mover))
    return chosen if mover == EVERYONE else chosen[0]


def _turns(env: Environment, moves: int) -> Iterator[tuple[State, int]]:
    """The first states of a random episode, with each player who decides there."""
    rng, state = random.Random(0), env.initial_state()
    while state.moves < moves and not env.is_over(state):
        yield from ((state, player) for player in _deciders(env, state.mover))
        if not env.actions:
            return
        state = env.step(state, _random_action(env, state.position, rng))


def _is_distribution(shares: Sequence[float]) -> bool:
    return min(shares, default=-1) >= 0 and math.isclose(sum(shares), 1, abs_tol=1e-5)
