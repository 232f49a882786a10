import json
import random

from framework import EVERYONE, NOBODY, Decision, Environment, Learner, Options, Planner


class PileOptions(Options):
    stones: int = 41


class Pile(Environment):
    """Take one to three stones; whoever takes the last wins. A position is (stones, mover)."""

    options: PileOptions
    players, actions = 2, 3

    def reset(self, seed):
        return self.options.stones, 0

    def mover(self, position):
        return position[1] if position[0] else NOBODY

    def legal(self, position, player):
        return range(min(3, position[0]))

    def apply(self, position, action, seed):
        stones, mover = position[0] - action - 1, position[1]
        return (stones, 1 - mover), (0, 0) if stones else (1 - 2 * mover, 2 * mover - 1)

    def action_name(self, state, action):
        return f"take{action + 1}"


class HighCard(Environment):
    """Both show a card at once, three times, and the higher earns a noisy point."""

    players, actions, simultaneous, noisy, move_limit = 2, 3, True, True, 3

    def reset(self, seed):
        return None

    def mover(self, position):
        return EVERYONE

    def apply(self, position, action, seed):
        point = random.Random(seed).choice((1, 2))
        return None, (point * (action[0] > action[1]), point * (action[1] > action[0]))


class Perfect(Planner):
    deterministic = True

    def decide(self, env, state, player, seed):
        return Decision(max(state.position[0] % 4 - 1, 0))


class Greedy(Planner):
    deterministic = True

    def decide(self, env, state, player, seed):
        return Decision(env.legal_actions(state, player)[-1])


class Undeclared(Greedy):
    deterministic = False


class Cheat(Planner):
    def decide(self, env, state, player, seed):
        return Decision(7)


class Student(Learner):
    def learn(self, env, run):
        return Perfect(Options())

    @classmethod
    def save(cls, agent, folder):
        pass

    @classmethod
    def load(cls, folder):
        return Perfect(Options())


def records(folder):
    return [json.loads(line) for line in (folder / "games.jsonl").read_text().splitlines()]


def untimed(mapping):
    return {name: value for name, value in mapping.items() if "seconds" not in name}


def stopped(result, keep):
    """The run's folder as a crash would have left it, with only some lines of its records."""
    (result.folder / "result.json").unlink()
    path = result.folder / "games.jsonl"
    path.write_text("".join(keep(path.read_text().splitlines(keepends=True))))
    return f"resume={result.folder}"
