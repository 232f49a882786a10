"""An OpenSpiel game of perfect information as one of ours. A position is a `pyspiel.State`, never changed."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from framework import (
    CHANCE,
    EVERYONE,
    NOBODY,
    Action,
    Environment,
    Options,
    Position,
    State,
    UsageError,
    derive_seed,
)
from framework.errors import suggest

from . import check_joint_actions, from_extra

with from_extra("open_spiel"):
    import pyspiel

Kind = pyspiel.GameType
MOVERS = {
    int(pyspiel.PlayerId.CHANCE): CHANCE,
    int(pyspiel.PlayerId.SIMULTANEOUS): EVERYONE,
    int(pyspiel.PlayerId.TERMINAL): NOBODY,
}
WAIT = [0]  # of a player who has no move while others have; OpenSpiel ignores it


class OpenSpielOptions(Options):
    id: str
    arguments: dict[str, Any]


class OpenSpielGame(Environment):
    options: OpenSpielOptions
    keyed = True

    def __init__(self, options: OpenSpielOptions) -> None:
        super().__init__(options)
        self.game = game = _load(options)
        kind = game.get_type()
        if reason := _refusal(kind):
            raise UsageError(f"env.id={options.id} does not fit: {reason}.")
        self.players, self.move_limit = game.num_players(), game.max_game_length()
        self.actions = max(game.num_distinct_actions(), game.max_chance_outcomes())
        self.simultaneous = kind.dynamics == Kind.Dynamics.SIMULTANEOUS
        self.chance = kind.chance_mode != Kind.ChanceMode.DETERMINISTIC
        self._pays_at_the_end = kind.reward_model == Kind.RewardModel.TERMINAL
        self.win_lose_draw = (
            self._pays_at_the_end
            and kind.utility == Kind.Utility.ZERO_SUM
            and (self.players, game.min_utility(), game.max_utility()) == (2, -1, 1)
        )
        if kind.provides_observation_tensor:
            self.observation_shape = tuple(game.observation_tensor_shape())
        if self.simultaneous:
            check_joint_actions(options.id, self.actions, self.players)

    def reset(self, seed: int) -> Position:
        return self.game.new_initial_state()

    def mover(self, position: Position) -> int:
        player = position.current_player()
        return MOVERS.get(player, player)

    def legal(self, position: Position, player: int) -> Sequence[int]:
        return position.legal_actions(player) or WAIT

    def outcomes(self, position: Position) -> Mapping[int, float]:
        return dict(position.chance_outcomes())

    def apply(self, position: Position, action: Action, seed: int) -> tuple[Position, Sequence[float]]:
        after = position.clone()
        if isinstance(action, tuple):
            after.apply_actions(action)
        else:
            after.apply_action(action)
        return after, self._earned(position, after)

    def playout(self, position: Position, seed: int) -> tuple[Sequence[float], list[int], list[int]]:
        """One clone, changed in place."""
        state, rng, actions, movers = position.clone(), random.Random(seed), [], []
        mover, legal, move, draw = state.current_player, state.legal_actions, state.apply_action, rng.random
        while True:
            if (player := mover()) >= 0:
                listed = legal()
                move(action := listed[int(draw() * len(listed))])
                actions.append(action)
                movers.append(player)
            elif MOVERS[player] == CHANCE:
                move(rng.choices(*zip(*state.chance_outcomes(), strict=True))[0])
            elif MOVERS[player] == EVERYONE:
                joint = [rng.choice(self.legal(state, own)) for own in range(self.players)]
                state.apply_actions(joint)
                actions.append(sum(own * self.actions**digit for digit, own in enumerate(joint)))
                movers.append(EVERYONE)
            else:
                return self._earned(position, state), actions, movers

    def key(self, position: Position, player: int) -> int:
        """Some games print neither whose turn it is, nor that a piece must go on jumping."""
        return derive_seed(position.current_player(), str(position), *position.legal_actions(player))

    def observe(self, position: Position, player: int) -> NDArray[np.float32]:
        return np.array(position.observation_tensor(player), np.float32).reshape(self.observation_shape)

    def action_name(self, state: State, action: Action) -> str:
        # Where all move at once, a name would differ by player.
        return str(action) if self.simultaneous else state.position.action_to_string(state.mover, action)

    def render(self, state: State) -> str:
        return str(state.position).rstrip()

    def _earned(self, before: Position, after: Position) -> Sequence[float]:
        if self._pays_at_the_end:
            return after.returns()
        return [now - then for now, then in zip(after.returns(), before.returns(), strict=True)]


def _load(options: OpenSpielOptions) -> Any:
    name = options.id.partition("(")[0]
    if name not in pyspiel.registered_names():
        fitting = [kind.short_name for kind in pyspiel.registered_games() if not _refusal(kind)]
        raise UsageError(f"OpenSpiel has no game {name!r}. {suggest(name, fitting)}")
    try:
        parameters = pyspiel.game_parameters_from_string(options.id) | options.arguments
        return pyspiel.load_game(parameters.pop("name"), parameters)
    except Exception as error:  # a wrong argument can fail in any way
        cause = str(error).strip().partition("\n")[0]
        raise UsageError(f"OpenSpiel cannot make env.id={options.id}: {cause}") from None


def _refusal(kind: Any) -> str | None:
    if kind.information == Kind.Information.IMPERFECT_INFORMATION:
        return "it hides information from its players, and the adapter takes games of perfect information"
    if kind.dynamics == Kind.Dynamics.MEAN_FIELD:
        return "it is a mean-field game, which has a population in place of players"
    if kind.chance_mode == Kind.ChanceMode.SAMPLED_STOCHASTIC:
        return "it draws its own random numbers, which a search would foresee"
    if kind.short_name == "morpion_solitaire":
        return "a clone of its state corrupts memory in OpenSpiel 2.0.2"
    return None
