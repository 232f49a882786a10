"""The match evaluator: the agent against an opponent, in both seats."""

from contextlib import closing, suppress

from pydantic import Field

from framework import Agent, Environment, Estimate, Evaluator, Metrics, Options, Run, UsageError, make, notify
from framework.needs import TWO_PLAYERS

from .match_games import Game, Pairing, random_opening
from .match_records import Records
from .match_scores import count_copies, elo, score, seconds_per_move
from .match_views import SEAT_NAMES, game_replay, play_aloud, seat_table, tally

RECORDS = "games.jsonl"
GAMES, GAMES_WITH_A_HUMAN = 100, 2


class MatchOptions(Options):
    games: int | None = Field(ge=1, le=1_000_000)
    openings: int | None = Field(ge=0, le=1000)


class Match(Evaluator):
    options: MatchOptions
    needs = (TWO_PLAYERS,)
    takes_opponent = True

    @classmethod
    def preference(cls, env: Environment) -> int:
        return 0 if env.simultaneous else 2

    def check(self, env: Environment) -> None:
        super().check(env)
        if self.options.openings:
            if not env.actions:
                raise UsageError(f"{env.name} lists no actions to open with. Set evaluator.openings=0.")
            random_opening(env, self.options.openings, seed=0)

    def evaluate(self, env: Environment, agent: Agent, run: Run) -> Metrics:
        pairing = Pairing(env, agent, _opponent(env, agent, run), run.seed, self.options.openings)
        pairing.warm_up()
        with closing(Records(run.folder / RECORDS)) as records:
            if agent.interactive or pairing.opponent.interactive:
                _play_at_the_terminal(pairing, self.options.games or GAMES_WITH_A_HUMAN, records)
            else:
                _play_on_workers(pairing, self.options.games or GAMES, records, run)
        return _summarise(records.games, pairing, run) if records.games else {"games": 0}


def _opponent(env: Environment, agent: Agent, run: Run) -> Agent:
    if run.opponent is not None:
        return run.train(run.opponent, env, "opponent")
    if not env.actions:
        raise UsageError(f"A match of {env.name} needs an opponent. Add +planner@opponent=NAME.")
    notify(f"{agent.name} plays against random. Name another opponent with +planner@opponent=NAME.")
    return make("planner", "random")


def _play_at_the_terminal(pairing: Pairing, total: int, records: Records) -> None:
    with suppress(EOFError):  # the human has quit
        for number in records.missing(total):
            records.add(play_aloud(pairing, number, total))
    print()


def _play_on_workers(pairing: Pairing, total: int, records: Records, run: Run) -> None:
    def play(number: int) -> None:
        records.add(pairing.play(number))

    label = f"{pairing.agent.name} against {pairing.opponent.name}"
    try:
        with (
            run.progress(label, total, "game", done=len(records.games)) as bar,
            closing(run.map(play, records.missing(total))) as finished,
        ):
            for _ in finished:
                bar.update()
    finally:
        if 0 < len(records.games) < total:
            notify(f"{len(records.games)} of {total} games were finished. They are in {records.path}")


def _summarise(games: list[Game], pairing: Pairing, run: Run) -> Metrics:
    if copies := count_copies(games, pairing):
        notify(
            f"{copies} of {len(games)} games are copies, so they do not narrow the intervals. "
            "A larger evaluator.openings gives more varied games."
        )
    overall = score(games, pairing)
    by_seat = {
        name: (own, score(own, pairing))
        for seat, name in enumerate(SEAT_NAMES)
        if (own := [game for game in games if game.agent_seat == seat])
    }
    run.show(seat_table(pairing, by_seat | {"both": (games, overall)}))
    run.show(game_replay(pairing.env, games[0]))
    metrics: dict[str, float | Estimate] = {"score": overall, "elo": elo(overall), **tally(games)}
    metrics["games"] = len(games)
    metrics |= {f"score_as_{name}": estimate for name, (_, estimate) in by_seat.items()}
    metrics["seconds_per_move"] = seconds_per_move(games, of_agent=True)
    metrics["opponent_seconds_per_move"] = seconds_per_move(games, of_agent=False)
    return metrics
