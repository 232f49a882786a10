"""The agent that every tabular learner returns, and its file."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from framework import Agent, Decision, Environment, Learner, State, UsageError, ask
from framework.compiled import Array, Batch, Record, call, compiled, inline, new_stream
from framework.needs import KEYS, LISTED_ACTIONS
from framework.running import NUMPY, load_checked
from framework.storage import check_format

from .policies import sample
from .table import ABSENT, Table, contents, find, span, table_of

FORMAT, FILE = 1, "table.npz"
FREE_OPTIONS = ("move_limit",)  # of an environment: they leave the meaning of its states alone


class TableAgent(Agent):
    """Plays its table's policy. In a state that it never met, it has no preference."""

    needs = (KEYS, LISTED_ACTIONS)
    samples_policy = True
    name = "table"

    def __init__(self, table: Table, env_config: dict[str, Any]) -> None:
        self.table, self.env_config = table, env_config
        policy = contents(table)["entries"]["policy"]
        self.deterministic = bool(((policy == 0) | (policy == 1)).all())

    def check(self, env: Environment) -> None:
        own, given = self.env_config, env.config()
        if own["name"] != given["name"]:
            raise UsageError(f"{self.name} was trained on {own['name']}, so it cannot play {env.name}.")
        if changed := [
            key for key in own | given if own.get(key) != given.get(key) and key not in FREE_OPTIONS
        ]:
            raise UsageError(
                f"{self.name} was trained on {env.name} with another env.{' and env.'.join(changed)}, and "
                "its table holds for that alone. Use the options in its run's config.yaml, or train again."
            )

    def decide(self, env: Environment, state: State, player: int, seed: int) -> Decision:
        flat, listed, shares = (
            env.rules.new_states(1)[0],
            np.empty(env.actions, np.int32),
            np.empty(env.actions),
        )
        env.rules.store(state.position, flat)
        with env.rules as rules:
            action, count, value = _decide_one(
                rules, self.table, self.deterministic, flat, player, new_stream(seed), listed, shares
            )
        policy = dict(zip(listed[:count].tolist(), shares[:count].tolist(), strict=True))
        return Decision(action, policy, None if np.isnan(value) else value)

    def act(self, batch: Batch, player: int) -> NDArray[np.int64]:
        actions = np.zeros(len(batch), np.int64)
        slots = np.flatnonzero(batch.waiting_for(player))
        scratch = np.empty(batch.env.actions, np.int32), np.empty(batch.env.actions)
        with batch.env.rules as rules:
            _decide_each(
                rules,
                self.table,
                self.deterministic,
                batch.states,
                player,
                batch.agent_streams,
                *scratch,
                slots,
                actions,
            )
        return actions


class TableLearner(Learner):
    """A learner whose agent is a table."""

    @classmethod
    def save(cls, agent: Agent, folder: Path) -> None:
        assert isinstance(agent, TableAgent)
        with (folder / FILE).open("wb") as file:
            NUMPY.dump({"format": FORMAT, "env": json.dumps(agent.env_config), **contents(agent.table)}, file)

    @classmethod
    def load(cls, folder: Path) -> Agent:
        stored = load_checked(folder / FILE, NUMPY)
        check_format(stored.get("format"), FORMAT, folder / FILE)
        return TableAgent(table_of(stored["rows"], stored["entries"]), json.loads(str(stored["env"])))


def exact_policy(
    agent: Agent, env: Environment, state: State, player: int, actions: Sequence[int]
) -> list[float]:
    """The probability of each action, for an agent that is deterministic or samples its policy."""
    decision = ask(agent, env, state, player, 0)
    policy = {decision.action: 1.0} if agent.deterministic else decision.policy
    return [policy.get(action, 0.0) for action in actions]


@inline
def _decide(
    rules: Record,
    table: Table,
    deterministic: bool,
    state: Array,
    player: int,
    rng: Record,
    listed: Array,
    shares: Array,
) -> tuple[int, int, float]:
    """Writes the legal actions and their shares. Returns the choice, their count, and the value or NaN."""
    row = find(rules, table, state, player, listed, False)
    if row == ABSENT:
        count, value = call.legal(rules, state, player, listed), np.nan
        for index in range(count):
            shares[index] = index == 0 if deterministic else 1.0 / count
    else:
        entries = table.entries[span(table, row)]
        count, value = len(entries), 0.0 if table.rows[row].visits else np.nan
        for index in range(count):
            listed[index], shares[index] = entries[index].action, entries[index].policy
            value += entries[index].policy * entries[index].value
    return listed[sample(shares, count, rng)], count, value


_decide_one = compiled(_decide)


@compiled
def _decide_each(
    rules: Record,
    table: Table,
    deterministic: bool,
    states: Array,
    player: int,
    streams: Array,
    listed: Array,
    shares: Array,
    slots: Array,
    actions: Array,
) -> None:
    for slot in slots:
        actions[slot] = _decide(
            rules, table, deterministic, states[slot], player, streams[slot], listed, shares
        )[0]
