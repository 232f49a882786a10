"""A training in progress: it drives the compiled loop, and can be stopped and restored between slices."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from framework import NOBODY, Agent, Environment, State, ask, derive_seed
from framework.compiled import Array, Record, compiled, new_record, new_stream

from .agent import TableAgent, exact_policy
from .loop import CLOCK, DONE, FULL, SEAT, Session
from .policies import GREEDY, METHOD, STORED, weigh
from .table import ABSENT, Table, contents, grown, joined, new_table, span, table_of

FOREVER = 2**62
FIRST_ROOM = 2**8  # rows
COMPILED_SLICE, PYTHON_SLICE = 200_000, 2_000  # steps

Loop = Callable[[Record, Table, Session, int, int], int]


class Method(NamedTuple):
    """How one player learns."""

    settings: Record  # a METHOD
    first_policy: Sequence[float] | None = None  # by action; None is uniform


class Training:
    def __init__(self, env: Environment, players: Sequence[Method | Agent], loop: Loop, seed: int) -> None:
        """An agent among the `players` is a fixed opponent."""
        self.env, self._players, self._loop, self._seed = env, players, loop, seed
        self.table = new_table(FIRST_ROOM, 4 * FIRST_ROOM)
        self.clock = new_record(CLOCK, mover=NOBODY)
        self.session = Session(
            methods=np.zeros(env.players, METHOD),
            first_policies=np.ones((env.players, env.actions)),
            clock=self.clock,
            seats=np.zeros(env.players, SEAT),
            rng=new_stream(derive_seed(seed, "training")),
            state=env.rules.new_states(1)[0],
            rewards=np.zeros(env.players),
            listed=np.zeros(env.actions, np.int32),
            shares=np.zeros(env.actions),
        )
        self.session.seats[["first_row", "given"]] = ABSENT
        for number, player in enumerate(players):
            if isinstance(player, Agent):
                player = Method(new_record(METHOD, move=STORED, play=STORED))
            self.session.methods[number] = player.settings
            if player.first_policy is not None:
                self.session.first_policies[number] = player.first_policy

    def slices(self, steps: int = FOREVER, episodes: int = FOREVER) -> Iterator[None]:
        """Trains until either count is reached, with a pause every few milliseconds."""
        length = COMPILED_SLICE if self.env.rules.flat else PYTHON_SLICE
        while self.clock["steps"] < steps and self.clock["episodes"] < episodes:
            until = min(steps, int(self.clock["steps"]) + length)
            with self.env.rules as rules:
                status = self._loop(rules, self.table, self.session, until, episodes)
            if status == FULL:
                self.table = grown(self.table, self.env.players, self.env.actions)
            elif status != DONE:
                self._ask(status)
            yield

    @property
    def is_unfinished(self) -> bool:
        """Whether it knows that it has more to learn."""
        return False

    def overtime(self) -> Iterator[None]:
        """Trains on while it is unfinished and may yet finish, with a pause after each review of that."""
        return iter(())

    def finished_table(self) -> Table:
        """The table with the policies to play by. The training cannot go on after this."""
        _write_play_policies(self.table, self.session)
        return self.table

    def first_entries(self, player: int) -> Array:
        """The entries of the first state in which the player moved; none if it has not moved yet."""
        row = self.session.seats["first_row"][player]
        return self.table.entries[:0] if row == ABSENT else self._entries(row)

    def arrays(self) -> dict[str, Array]:
        return contents(self.table) | self._small_arrays()

    def restore(self, arrays: Mapping[str, Array]) -> None:
        self.table = table_of(arrays["rows"], arrays["entries"])
        for name, array in self._small_arrays().items():
            array[...] = arrays[name]
        if not self.env.rules.flat:
            self.clock["mover"] = NOBODY  # the state was only a handle, so the episode starts again
            self.session.seats["given"] = ABSENT

    def _small_arrays(self) -> dict[str, Array]:
        session = self.session
        return {
            "clock": self.clock.base,
            "rng": session.rng.base,
            "seats": session.seats,
            "state": session.state,
        }

    def _entries(self, row: int) -> Array:
        return self.table.entries[span(self.table, row)]

    def _ask(self, player: int) -> None:
        """Gets a fixed player's policy for the present state or, if that cannot be known, one move."""
        agent, seats = self._players[player], self.session.seats
        assert isinstance(agent, Agent)
        seed = derive_seed(self._seed, "opponent", player, self.clock["steps"])
        position, returns = self.env.rules.fetch(self.session.state), tuple(seats["episode_return"].tolist())
        state = State(position, int(self.clock["mover"]), returns, int(self.clock["moves"]), seed)
        row, entries = self.table.rows[seats["row"][player]], self._entries(seats["row"][player])
        actions = entries["action"].tolist()
        if agent.deterministic or agent.samples_policy:
            entries["policy"] = exact_policy(agent, self.env, state, player, actions)
            row["is_given"] = True
        else:
            seats["given"][player] = index = actions.index(ask(agent, self.env, state, player, seed).action)
            entries["visits"][index] += 1
            entries["policy"] = entries["visits"] / entries["visits"].sum()


def agent_of(trainings: Sequence[Training]) -> TableAgent:
    """The agent of one training, or the agent that takes each seat from the training of that number."""
    tables = [training.finished_table() for training in trainings]
    return TableAgent(joined(tables) if len(tables) > 1 else tables[0], trainings[0].env.config())


@compiled
def _write_play_policies(table: Table, session: Session) -> None:
    for row in range(table.used.rows):
        method, entries = session.methods[table.rows[row].player], table.entries[span(table, row)]
        if method.play != STORED:
            weigh(table, row, method.play, method, session.clock.steps, session.shares)
            first_best = session.shares[: len(entries)].argmax()
            for index in range(len(entries)):
                entries[index].policy = (
                    index == first_best if method.play == GREEDY else session.shares[index]
                )
