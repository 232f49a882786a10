"""The match evaluator: the agent against an opponent, in both seats."""

from contextlib import closing, suppress
from typing import Annotated

from pydantic import Field, field_validator

from framework import Agent, Environment, Estimate, Evaluator, Metrics, Options, Run, UsageError, make, notify
from framework.needs import TWO_PLAYERS

from .batches import LARGEST_BATCH
from .games import MOST_GAMES, Game, Pairing, with_truncation
from .openings import LONGEST_OPENING, check_openings
from .records import RECORDS, Records
from .scores import Repeats, elo, mention_copies, score, seconds_per_move
from .sprt import STOPPING_DISCOUNT, Referee, Sprt
from .viewer import MOST_SHOWN, game_viewer
from .views import (
    OUTCOMES,
    SEAT_NAMES,
    play_aloud,
    seat_table,
    tally,
    truncated,
    truncation_notes,
)

GAMES, GAMES_WITH_A_HUMAN, GAMES_WITH_SPRT = 100, 2, 100_000

Lead = Annotated[float, Field(ge=-1000, le=1000)]


class MatchOptions(Options):
    games: int | None = Field(ge=1, le=MOST_GAMES)
    openings: int | None = Field(ge=0, le=LONGEST_OPENING)
    batch: int = Field(ge=1, le=LARGEST_BATCH)
    sprt: tuple[Lead, Lead] | None
    sprt_error: float = Field(gt=0, le=0.25)
    default_opponent: str
    shown: int = Field(ge=0, le=MOST_SHOWN)

    @field_validator("sprt", mode="before")
    @classmethod
    def _is_a_rising_pair(cls, leads: object) -> object:
        match leads:
            case None:
                return leads
            case [int() | float() as low, int() | float() as high] if low < high:
                return leads
        raise ValueError("Give two Elo leads, the smaller first, as in evaluator.sprt=[0,20]")


class Match(Evaluator):
    options: MatchOptions
    needs = (TWO_PLAYERS,)
    takes_opponent = True

    def __init__(self, options: MatchOptions) -> None:
        super().__init__(options)
        self.against = options.default_opponent
        self._default_opponent: Agent = make("planner", options.default_opponent)

    @classmethod
    def preference(cls, env: Environment) -> int:
        return 0 if env.simultaneous else 2

    def metric_names(self, env: Environment) -> list[str]:
        scores = [
            "score",
            "elo",
            *OUTCOMES,
            "games",
            "truncated",
            *(f"score_as_{name}" for name in SEAT_NAMES),
        ]
        return [*scores, "seconds_per_move", "opponent_seconds_per_move", "sprt", "sprt_llr"]

    def check(self, env: Environment) -> None:
        super().check(env)
        check_openings(env, self.options.openings)

    def evaluate(self, env: Environment, agent: Agent, run: Run) -> Metrics:
        options = self.options
        pairing = Pairing(env, agent, self._opponent(env, agent, run), run.seed, options.openings)
        referee = Referee(Sprt(*options.sprt, options.sprt_error), pairing) if options.sprt else None
        with closing(agent), closing(pairing.opponent), closing(Records(run.folder / RECORDS)) as records:
            pairing.warm_up(pairing.seats(0))
            if agent.interactive or pairing.opponent.interactive:
                _play_at_the_terminal(pairing, options.games or GAMES_WITH_A_HUMAN, records, referee)
            else:
                total = options.games or (GAMES_WITH_SPRT if referee else GAMES)
                _play_on_workers(pairing, total, options.batch, records, referee, run)
        if not records.games:
            return {"games": 0}
        games = [with_truncation(env, game) for game in records.games]
        for viewer in game_viewer(env, games, options.shown):
            run.show(viewer)
        metrics = _summarise(games, pairing, STOPPING_DISCOUNT if referee else 1.0, run)
        return metrics | referee.report(run) if referee else metrics

    def _opponent(self, env: Environment, agent: Agent, run: Run) -> Agent:
        if run.opponent is not None:
            return run.train(run.opponent, env, "opponent")
        try:
            self._default_opponent.check(env)
        except UsageError as error:
            raise UsageError(f"{error} This match needs an opponent. Add +planner@opponent=NAME.") from None
        notify(
            f"{agent.name} plays against {self.against}. Name another opponent with +planner@opponent=NAME."
        )
        return self._default_opponent


def _play_at_the_terminal(pairing: Pairing, total: int, records: Records, referee: Referee | None) -> None:
    known = {game.number: game for game in records.games}
    with suppress(EOFError):  # the human has quit
        for number in range(total):
            if number not in known:
                known[number] = play_aloud(pairing, number, total)
                records.add(known[number])
            if referee and referee.stops_after(known[number]):
                break
    print()


def _play_on_workers(
    pairing: Pairing, total: int, batch: int, records: Records, referee: Referee | None, run: Run
) -> None:
    label = f"{' against '.join(pairing.names)}{', until decided' if referee else ''}"
    with closing(records.complete([pairing], total, batch, run, label)) as games:
        last = next((game for game in games if referee and referee.stops_after(game)), None)
    if last:
        records.keep_first(last.number + 1)


def _summarise(games: list[Game], pairing: Pairing, discount: float, run: Run) -> dict[str, float | Estimate]:
    mention_copies(Repeats(pairing, games).copies, len(games))
    overall = score(games, pairing, discount)
    by_seat = {
        name: (own, score(own, pairing, discount))
        for seat, name in enumerate(SEAT_NAMES)
        if (own := [game for game in games if game.agent_seat == seat])
    }
    run.show(seat_table(pairing, by_seat | {"both": (games, overall)}))
    for note in truncation_notes(pairing.env, games):
        run.show(note)
    metrics: dict[str, float | Estimate] = {"score": overall, "elo": elo(overall), **tally(games)}
    metrics |= {"games": len(games), "truncated": truncated(games)}
    metrics |= {f"score_as_{name}": estimate for name, (_, estimate) in by_seat.items()}
    metrics["seconds_per_move"] = seconds_per_move(games)
    metrics["opponent_seconds_per_move"] = seconds_per_move([game.for_opponent() for game in games])
    return metrics
