import framework
from framework import Decision, Options, Planner
from framework.plugins.gtp.protocol import converse
from framework.plugins.gtp.session import Session


class TimedOptions(Options):
    seconds: float | None = None


class Lowest(Planner):
    """Plays the first legal action, and notes the seconds that it was given."""

    options: TimedOptions

    def decide(self, env, state, player, seed):
        self.given = self.options.seconds
        return Decision(env.legal_actions(state)[0])


def session(agent=None):
    """A function from commands, with semicolons between them, to their answers."""
    handlers = Session(agent or Lowest(TimedOptions()), framework.make("env", "go", size=5), 0).handlers()
    return lambda text: [answer.strip() for answer in converse(text.split(";"), handlers)]
