"""Ways to reach a position."""

import random
from dataclasses import replace
from functools import cache

import framework
from framework.plugins.board_games import playout_environments

GAMES = sorted(playout_environments())


@cache
def game(name, **options):
    return framework.make("env", name, **options)


def played(env, moves, state=None):
    """The state after moves that are separated by spaces."""
    state = state or env.initial_state()
    for move in moves.split():
        state = env.step(state, env.parse_action(state, move))
    return state


def in_turns(first, second):
    """Two players' moves as one game."""
    first, second = first.split(), second.split()
    return " ".join((first, second)[index % 2][index // 2] for index in range(len(first) + len(second)))


def arranged(env, mover=0, turns=0, **boards):
    """A state whose bitboards hold the named cells."""
    state = env.initial_state()
    fields = env.view(state.position)
    fields["mover"] = fields["colour"] = mover
    fields["turns"] = turns
    for field, cells in boards.items():
        fields[field] = env.grid.named(cells)
    return replace(state, position=env.position_of(fields), mover=mover)


def random_game(env, seed):
    """Every state of a game of uniformly random moves."""
    rng, states = random.Random(seed), [env.initial_state()]
    while not env.is_over(states[-1]):
        states.append(env.step(states[-1], rng.choice(env.legal_actions(states[-1]))))
    return states


def legal_names(env, state):
    return {env.action_name(state, action) for action in env.legal_actions(state)}


def cells_showing(env, state, symbol):
    return {
        env.grid.names[cell] for cell, own in env.pieces(env.view(state.position)).items() if own == symbol
    }
