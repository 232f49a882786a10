"""When the server passes or resigns in place of its agent's move. Both need a verdict on the stones."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from framework import Decision, State

from ..board_games import BLACK, Go
from .verdict import Judge, verdict_on

SURE = 0.9  # a value, from -1 to 1, at which a game counts as decided
HANDICAP_PATIENCE = 1 / 3  # of the board's points; a handicap game looks lost for so many moves


@dataclass(frozen=True)
class Manners:
    captures_all_dead: bool = False  # before it passes, for those who count the board as it stands
    resigns: bool = True

    def decide(self, go: Go, state: State, judge: Judge, search: Callable[[State], Decision]) -> Decision:
        """What to answer in `state`. `search` gives the agent's decision."""
        colour, history = state.mover, go.history(state)
        follows_pass = history.moves[-1:] == [(1 - colour, go.pass_action)]
        if follows_pass and not self.captures_all_dead:
            # The search would take a second pass as the end, with the dead stones counted as alive.
            state = go.handed_to(go.handed_to(state, 1 - colour), colour)
        decision = search(state)
        value = decision.value or 0.0
        if abs(value) < SURE and not follows_pass:
            return decision
        verdict, sign = verdict_on(go, state, judge), 1 if colour == BLACK else -1
        is_won = value >= SURE and sign * (verdict.lead - go.options.komi) > 0
        is_lost = value <= -SURE and sign * (verdict.expected_lead - go.options.komi) < 0
        reasons_to_pass = is_won + follows_pass + verdict.is_settled  # any one alone may be premature
        if reasons_to_pass >= 2 and not self.captures_all_dead:
            return Decision(go.pass_action)
        is_early = (
            bool(history.black) and not history.white and state.moves < HANDICAP_PATIENCE * go.grid.size
        )
        return replace(decision, resigns=True) if is_lost and self.resigns and not is_early else decision
