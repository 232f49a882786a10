"""Exploration by optimistic initial values, for one player in a world without chance.

Random moves seldom lead far, and near a hazard they cost SARSA more than a far goal pays. Here one try tells
what a move does. So the player learns at rate 1 and moves greedily, on values that start too high.
"""

import random
from collections.abc import Iterator, Mapping
from statistics import mode

import numpy as np

from framework import NOBODY, Environment
from framework.compiled import Array, Record, call, compiled, layout, new_record, new_stream

from .loop import learn_values
from .policies import NEXT_MOVE, best_value
from .schedules import Schedule
from .table import ABSENT, Table, contents, find, span, table_of
from .training import FOREVER, Method, Training

# A modest ceiling finds some path soon. One above every value that was seen then finds the best.
MODEST, RAISED, SETTLED, GIVEN_UP = range(4)
LEAST_CEILING = 1e-30  # where moves are free, it still makes an untried one the most attractive
LARGEST_CENTRED_DISCOUNT = 1 - 1e-6  # nearer to 1, the offset would drown the rewards
HASTE = 1e-9  # lowers a discount of 1 where moves are free, so that a loop never ties with the path
PROBES = 64  # random moves that show the usual reward
SHORTEST_PAUSE, LONGEST_PAUSE = 50, 200_000  # steps between reviews
ROUNDING = 1e-12
# With many goals there are too many orders to try, and the table would fill the memory.
SMALL_TABLE, MOST_GROWTH = 1_000_000, 8
# A value falls by one discount an update, so an entry needs about as many updates as the path has moves.
MOST_UPDATES, MOST_STEPS = 10_000, 500_000_000

SEARCH = layout(phase=np.int64, next_review=np.int64, is_hopeless=np.bool_, kept_rows=np.int64)


def suits_optimism(env: Environment) -> bool:
    is_certain = env.fixed_start and env.simulated and not (env.chance or env.noisy or env.hidden)
    return env.players == 1 and is_certain


class OptimisticTraining(Training):
    """The table holds each value less `offset`, the worth of the usual reward for ever.

    Beside that worth, a far goal's would be lost in rounding.
    """

    def __init__(self, env: Environment, method: Method, seed: int) -> None:
        super().__init__(env, [method], learn_values, seed)
        own = self._method = self.session.methods[0]
        usual = _usual_reward(env)
        if own["discount"] == 1 and not usual:
            own["discount"] -= HASTE
        self._is_centred = own["discount"] <= LARGEST_CENTRED_DISCOUNT
        own["baseline"] = usual if self._is_centred else 0.0
        self._offset = own["baseline"] / (1 - own["discount"]) if self._is_centred else 0.0
        self._epsilon = own["epsilon"].item()
        own["end_value"], own["initial_value"] = -self._offset, max(-self._offset, LEAST_CEILING)
        own["learning_rate"], own["epsilon"] = Schedule(start=1).fields(), Schedule(start=0).fields()
        self._search = new_record(SEARCH, next_review=SHORTEST_PAUSE)
        self._kept = np.zeros(0)  # the values when the path was last settled

    @property
    def is_unfinished(self) -> bool:
        return bool(self._search["phase"] != SETTLED)

    def slices(self, steps: int = FOREVER, episodes: int = FOREVER) -> Iterator[None]:
        while self.clock["steps"] < steps and self.clock["episodes"] < episodes:
            for _ in super().slices(min(steps, self._search["next_review"]), episodes):
                if self.clock["steps"] == self._search["next_review"]:
                    self._review()
                yield

    def overtime(self) -> Iterator[None]:
        while self._search["phase"] in (MODEST, RAISED) and not self._search["is_hopeless"]:
            for _ in self.slices(self._search["next_review"]):
                pass  # these pauses move with the table's room, which a resume changes
            yield

    def arrays(self) -> dict[str, Array]:
        return super().arrays() | {"kept": self._kept}

    def restore(self, arrays: Mapping[str, Array]) -> None:
        super().restore(arrays)
        self._kept = arrays["kept"]

    def finished_table(self) -> Table:
        if len(self._kept) and not self._is_settled():
            self._fall_back()
        table = super().finished_table()
        table.entries["value"][: table.used["entries"]] += self._offset
        return table

    def _small_arrays(self) -> dict[str, Array]:
        return super()._small_arrays() | {"search": self._search.base, "methods": self.session.methods}

    def _review(self) -> None:
        search, steps, (rows, entries) = self._search, self.clock["steps"], contents(self.table).values()
        search["next_review"] += min(max(steps // 16, SHORTEST_PAUSE), LONGEST_PAUSE)
        search["is_hopeless"] = steps >= min(len(entries) * min(2 * len(rows), MOST_UPDATES), MOST_STEPS)
        if self._is_settled():
            self._kept, search["kept_rows"] = entries["value"].copy(), len(rows)
            if search["phase"] == MODEST and self._raise_ceiling(entries["value"]):
                search["phase"] = RAISED
            elif search["phase"] in (MODEST, RAISED):
                search["phase"] = SETTLED
                if self._method["target"] != NEXT_MOVE:  # off the path, only random moves make values exact
                    self._method["epsilon"] = self._epsilon
        elif search["phase"] == RAISED and len(entries) > max(SMALL_TABLE, MOST_GROWTH * len(self._kept)):
            self._fall_back()
            search["phase"] = GIVEN_UP

    def _raise_ceiling(self, values: Array) -> bool:
        """Lifts the values to what a higher start would have left. False if none has passed the ceiling."""
        old = self._method["initial_value"]
        if (excess := values.max(initial=old) - old) <= ROUNDING * old:
            return False
        new = self._method["initial_value"] = old + 2 * excess
        lifted = np.where(values > 0, values * (new / old), new) if self._is_centred else values + (new - old)
        values[:] = np.minimum(lifted, new)
        return True

    def _fall_back(self) -> None:
        """Returns to the last settled table. It was the start of this one, since tables only grow."""
        self.table = table_of(
            self.table.rows[: self._search["kept_rows"]], self.table.entries[: len(self._kept)]
        )
        self.table.entries["value"] = self._kept
        self.clock["mover"] = NOBODY

    def _is_settled(self) -> bool:
        scratch = self.env.rules.new_states(1)[0], new_stream(0), np.zeros(1), self.session.listed
        with self.env.rules as rules:
            return _path_is_settled(rules, self.table, self._method, *scratch)


def _usual_reward(env: Environment) -> float:
    """The commonest reward of a random move that does not end the episode."""
    rng, rewards = random.Random(0), []
    position = env.reset(0)
    for _ in range(PROBES if env.mover(position) != NOBODY else 0):
        following, (reward,) = env.apply(position, rng.choice(env.legal(position, 0)), 0)
        if env.mover(following) != NOBODY:
            position = following
            rewards.append(reward)
    return mode(rewards or [0.0])


@compiled
def _path_is_settled(
    rules: Record, table: Table, method: Record, state: Array, rng: Record, rewards: Array, listed: Array
) -> bool:
    """Whether a greedy episode would change no value."""
    call.reset(rules, state, rng)
    promised = 0.0
    for moves in range(rules.move_limit + 1):
        is_over = call.player(rules, state) == NOBODY
        row = ABSENT if is_over else find(rules, table, state, 0, listed, False)
        if row == ABSENT and not is_over:
            return False
        value = method.end_value if is_over else best_value(table.entries[span(table, row)])[0]
        reward, onward = rewards[0] - method.baseline, method.discount * value
        if moves and abs(reward + onward - promised) > ROUNDING * (abs(reward) + abs(onward)):
            return False
        if is_over:
            break
        promised, rewards[0] = value, 0.0
        for entry in table.entries[span(table, row)]:
            if entry.value == value:
                call.apply(rules, state, entry.action, rewards, rng)
                break
    return True
