"""An OpenSpiel game of perfect information as one of ours. A position is a `pyspiel.State`, never changed."""

import random
from collections.abc import Callable, Mapping, Sequence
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
    suggest,
)

from .extras import from_extra
from .limits import check_joint_actions

with from_extra("open_spiel"):
    import pyspiel

Kind = pyspiel.GameType
MOVERS = {
    int(pyspiel.PlayerId.CHANCE): CHANCE,
    int(pyspiel.PlayerId.SIMULTANEOUS): EVERYONE,
    int(pyspiel.PlayerId.TERMINAL): NOBODY,
}
WAIT = [0]  # of a player who has no move while others have; OpenSpiel ignores it

# What a table must know of the past, beyond a state's text. In a game that is not listed here, such as
# chess with its repetitions or Go with its passes, that is every move.
NO_PAST = {
    *("2048", "breakthrough", "catch", "clobber", "connect_four", "dots_and_boxes"),
    *("einstein_wurfelt_nicht", "gomoku", "goofspiel", "havannah", "hex", "maedn", "mancala", "mnk", "nim"),
    *("nine_mens_morris", "othello", "pentago", "tic_tac_toe", "ultimate_tic_tac_toe", "y"),
}
# These end after `horizon` moves. By default that is a safeguard, but a shorter one shapes the play.
HORIZON = {"cliff_walking", "laser_tag", "markov_soccer", "oshi_zumo", "pathfinding", "pig"}
MOVE_COUNT = {"quoridor"}


class OpenSpielOptions(Options):
    id: str
    arguments: dict[str, Any]
    history: bool | None = None  # as in a stored config that lacks it, whose tables know only the text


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
        self._past = _past_that_counts(game) if options.history else None
        if not self._past:  # the option changes no key, so it must not set two equal games apart
            self.options = options.model_copy(update={"history": None})
        self._named: tuple[Position, dict[int, str]] = None, {}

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
        past = [self._past(position)] if self._past else []
        return derive_seed(position.current_player(), str(position), *position.legal_actions(player), *past)

    def observe(self, position: Position, player: int) -> NDArray[np.float32]:
        return np.array(position.observation_tensor(player), np.float32).reshape(self.observation_shape)

    def action_name(self, state: State, action: Action) -> str:
        if self.simultaneous:  # a name would differ by player
            return str(action)
        position, names = self._named
        if position is not state.position:
            self._named = _, names = state.position, _distinct_names(state.position)
        return names.get(action) or state.position.action_to_string(state.mover, action)

    def render(self, state: State) -> str:
        return str(state.position).rstrip()

    def _earned(self, before: Position, after: Position) -> Sequence[float]:
        if self._pays_at_the_end:
            return after.returns()
        return [now - then for now, then in zip(after.returns(), before.returns(), strict=True)]


def _distinct_names(position: Position) -> dict[int, str]:
    """Of the legal actions that share a name, the last keeps it and the others add their ids."""
    player = position.current_player()
    names = {own: position.action_to_string(player, own).strip() for own in position.legal_actions()}
    keepers = {name: own for own, name in names.items()}
    return {own: name if name and keepers[name] == own else f"{name}#{own}" for own, name in names.items()}


def _past_that_counts(game: Any) -> Callable[[Position], str] | None:
    kind, parameters = game.get_type(), game.get_parameters()
    name = kind.short_name
    if name in NO_PAST or kind.information == Kind.Information.ONE_SHOT:
        return None
    if name in HORIZON and parameters["horizon"] >= kind.parameter_specification["horizon"]:
        return None
    return _move_count if name in HORIZON | MOVE_COUNT else _every_move


def _move_count(position: Position) -> str:
    return f"after {sum(move.player >= 0 for move in position.full_history())} moves"


def _every_move(position: Position) -> str:
    return f"after {position.history_str()}"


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
