"""A person at the terminal."""

import sys
import textwrap

from tqdm import tqdm

from framework import Decision, Environment, Planner, State, UsageError

QUIT, HELP = "quit", "?"
MOVES_SHOWN = 12  # more are listed on request


class Human(Planner):
    """Raises EOFError when the person quits, as `input` does when the input ends."""

    interactive = True

    def decide(self, env: Environment, state: State, player: int, seed: int) -> Decision:
        legal = env.legal_actions(state, player) if env.actions else []
        names = [env.action_name(state, action) for action in legal]
        with tqdm.external_write_mode(file=sys.stderr):  # progress bars stay off the screen meanwhile
            print(f"\n{env.render(state)}")
            while True:
                text = _ask(f"Your move ({_hint(names)}): ")
                try:
                    action = env.parse_action(state, text, player)
                except UsageError as mistake:
                    print(textwrap.fill(", ".join(names), 100) if names and text == HELP else mistake)
                else:
                    return Decision(action, {own: float(own == action) for own in legal})


def _hint(names: list[str]) -> str:
    if len(names) > MOVES_SHOWN:
        return f"such as {names[len(names) // 2]}; {HELP} lists all; or {QUIT}"
    return f"{', '.join(names) or 'any text'}; or {QUIT}"


def _ask(prompt: str) -> str:
    """The next line that is not blank."""
    try:
        while not (text := input(prompt).strip()):
            pass
    except (EOFError, KeyboardInterrupt):
        print()  # nobody pressed Enter
        raise
    if text.lower() == QUIT:
        raise EOFError("The human quit.")
    return text
