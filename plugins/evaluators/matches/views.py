"""A match as people see it: in tables and words, and in the terminal while a human plays."""

from collections.abc import Sequence

from framework import EVERYONE, Environment, Estimate, Table, Text

from .games import Game, Pairing
from .steps import Step

SEAT_NAMES = ("first", "second")
OUTCOMES = {"wins": 1.0, "draws": 0.5, "losses": 0.0}


def tally(games: Sequence[Game]) -> dict[str, int]:
    return {name: sum(game.score == score for game in games) for name, score in OUTCOMES.items()}


def truncated(games: Sequence[Game]) -> int:
    return sum(bool(game.truncated) for game in games)


def truncation_notes(env: Environment, games: Sequence[Game]) -> list[Text]:
    """A note if any game was cut, since its rules did not decide its result."""
    cut = [game for game in games if game.truncated]
    text = (
        f"{len(cut)} of {len(games)} games were cut at {_limit(env, cut)}, before the rules ended them.\n"
        f"They are scored by the returns so far, which makes {tally(cut)['draws']} of them draws."
    )
    return [Text("Truncated games", text)] if cut else []


def seat_table(pairing: Pairing, rows: dict[str, tuple[Sequence[Game], Estimate]]) -> Table:
    return Table(
        f"{' against '.join(pairing.names)}, by seat",
        ("seat", *OUTCOMES, "truncated", "score", "95% interval"),
        [
            (seat, *map(str, tally(games).values()), str(truncated(games)), *score.formatted())
            for seat, (games, score) in rows.items()
        ],
    )


def play_aloud(pairing: Pairing, number: int, total: int) -> Game:
    """Plays a game, telling whoever is at the terminal what the others do, and how it ends."""
    env, seats = pairing.env, pairing.seats(number)
    first, second = pairing.players(number)
    labels = seat_labels((first, second))
    print(f"\nGame {number + 1} of {total}: {first} has the first seat, {second} the second.")
    steps = []

    def tell(step: Step) -> None:
        steps.append(step)
        was_typed = step.mover != EVERYONE and seats[step.mover].interactive and not step.is_opening
        if not (was_typed or env.hidden):
            print(f"{describe(step, labels)}.", flush=True)

    game = pairing.play(number, tell)
    end = steps[-1].state if steps else env.initial_state(game.seed)
    print(f"\n{env.render(end)}\n{verdict(env, game)}", flush=True)
    return game


def seat_labels(players: Sequence[str]) -> Sequence[str]:
    if players[0] != players[1]:
        return players
    return [f"{name} ({seat})" for name, seat in zip(players, SEAT_NAMES, strict=True)]


def describe(step: Step, labels: Sequence[str]) -> str:
    moves = enumerate(step.move) if step.mover == EVERYONE else [(step.mover, step.move)]
    verb = "is dealt" if step.is_opening else "plays"
    return ", ".join(f"{labels[seat]} {verb} {name}" for seat, name in moves)


def _limit(env: Environment, cut: Sequence[Game]) -> str:
    is_ours = all(len(game.moves) >= env.move_limit for game in cut)
    return f"the move limit of {env.move_limit:,}" if is_ours else f"the limit of {env.name}"


def verdict(env: Environment, game: Game) -> str:
    first, second = game.returns
    cut = f"The game is cut at {_limit(env, [game])}. " if game.truncated else ""
    if first == second:
        return f"{cut}It counts as a draw." if cut else "The game is drawn."
    labels = seat_labels(game.players)
    if game.resigned is not None:
        return f"{labels[game.resigned]} resigns, so the winner is {labels[1 - game.resigned]}."
    margin = "" if {first, second} == {1, -1} else f", {max(first, second):g} to {min(first, second):g}"
    return f"{cut}The winner is {labels[second > first]}{margin}."
