"""What the searches and their parts ask of an environment, beyond `framework.needs`."""

from framework import Environment, Need


def _has_heuristic(env: Environment) -> bool:
    with env.rules as rules:
        return bool(rules["heuristic"])


DUEL = Need("two players who win, lose or draw", lambda env: env.players == 2 and env.win_lose_draw)
HEURISTIC = Need("a heuristic", _has_heuristic)
