"""The games that a report lets its reader step through."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest

from framework import EVERYONE, Environment, Replay, Replays

from ..frames import frame_of
from .games import Game, replay
from .steps import SEATS, Step
from .views import SEAT_NAMES, describe, seat_labels, verdict

MOST_SHOWN = 1000
REPLAY_FRAMES = 1000  # a longer game is thinned
RESULTS = {1.0: "win", 0.0: "loss", 0.5: "draw"}


def game_viewer(env: Environment, games: Sequence[Game], count: int) -> list[Replays]:
    """A viewer of `count` of an agent's `games`, unless that is none."""
    if not (shown := sample(games, count)):
        return []
    names = {game.players[1 - game.agent_seat] for game in games}
    agent = games[0].players[games[0].agent_seat]
    title = f"Games of {agent}: {len(shown)} of {len(games):,}"
    return [Replays(title, [_replay(env, game, names_opponent=len(names) > 1) for game in shown])]


def sample(games: Sequence[Game], count: int) -> list[Game]:
    """The first of each result, by turns, so that even a rare loss is among them. Seats take turns too."""
    by_result = (
        _by_turns(
            [game for game in games if (game.score, game.agent_seat) == (score, seat)] for seat in SEATS
        )
        for score in RESULTS
    )
    return sorted(_by_turns(by_result)[:count], key=lambda game: (-game.score, game.number))


def _by_turns(groups: Iterable[Sequence[Game]]) -> list[Game]:
    return [game for game in chain(*zip_longest(*groups)) if game]


def _replay(env: Environment, game: Game, names_opponent: bool) -> Replay:
    stride, last = math.ceil(len(game.moves) / REPLAY_FRAMES), len(game.moves)
    start = state = env.initial_state(game.seed)
    frames, steps = [frame_of(env, start)], []
    for step in replay(env, game):
        state = step.state
        if state.moves % stride == 0 or state.moves == last:
            frames.append(frame_of(env, state, _name(step)))
            steps.append(step)
    labels = seat_labels(game.players)
    captions = [
        " against ".join(labels),
        *(f"Move {step.state.moves}: {describe(step, labels)}" for step in steps),
    ]
    captions[-1] += f". {verdict(env, game)}"
    has_sides = type(env).side_names is not Environment.side_names
    side = (env.side_names(state) if has_sides else SEAT_NAMES)[game.agent_seat]
    against = f" against {labels[1 - game.agent_seat]}" * names_opponent
    return Replay(
        f"Game {game.number}: {RESULTS[game.score]} as {side}{against}",
        frames,
        captions,
        [f"{step.state.moves}. {_name(step)}" for step in steps],
        _curves(env, game, steps),
    )


def _curves(env: Environment, game: Game, steps: Sequence[Step]) -> dict[str, list[float | None]]:
    """Where one's gain is the other's loss, both are seen from the agent's side, so that they can agree."""

    def value(step: Step, seat: int, sign: int) -> float | None:
        own = game.values[step.state.moves - 1] if game.values and step.mover in (seat, EVERYONE) else None
        own = own[seat] if isinstance(own, tuple) else own
        return own and sign * own

    labels, curves = seat_labels(game.players), {}
    for seat in (game.agent_seat, 1 - game.agent_seat):
        is_negated = env.win_lose_draw and seat != game.agent_seat
        values = [None, *(value(step, seat, -1 if is_negated else 1) for step in steps)]
        if any(own is not None for own in values):
            curves[f"Value of {labels[seat]}{', negated' * is_negated}"] = values
    return curves


def _name(step: Step) -> str:
    return step.move if isinstance(step.move, str) else ", ".join(step.move)
