import json
import math
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import framework
from framework.compiled import Batch
from framework.plugins.maze import grid, world
from framework.plugins.neural import ShapedBatch, Upright

STEPS = {"left": (0, -1), "right": (0, 1), "up": (-1, 0), "down": (1, 0)}
AROUND = np.indices((3, 3)).transpose(1, 2, 0) - 1  # the steps to a cell's neighbours
mazes = st.fixed_dictionaries(
    {
        "size": st.integers(2, 30),
        "wall_density": st.sampled_from([0.0, 0.2, 0.4]),
        "sight": st.integers(1, 4),
        "window": st.sampled_from([3, 9, 17]),
        "observation": st.sampled_from(["gains", "map", "window"]),
    }
)


def cells_of(maze, fields):
    return fields["cells"][: maze.side**2].reshape(maze.side, maze.side, 4)


def edge(known):
    unseen = np.pad(~known, 1)
    return int(np.diff(unseen, axis=0).sum() + np.diff(unseen, axis=1).sum())


def islands(known):
    """The unseen pieces, less the holes in them."""
    holes = ndimage.label(np.pad(known, 1, constant_values=True), np.ones((3, 3)))[1] - 1
    return ndimage.label(~known)[1] - holes


class Reference:
    """The maze by its definition, in plain numpy. It takes only the walls and the start from the real one."""

    def __init__(self, maze, state):
        fields = maze.view(state.position)
        self.walls = cells_of(maze, fields)[..., grid.TERRAIN] % 2 == 1
        self.known = np.zeros_like(self.walls)
        self.options, self.path = maze.options, []
        self.arrive(int(fields["row"]), int(fields["column"]))

    def known_after(self, row, column):
        rows, columns = np.indices(self.known.shape)
        return self.known | (np.maximum(abs(rows - row), abs(columns - column)) <= self.options.sight)

    def arrive(self, row, column):
        """Returns the reward of the move, and the shaping that training adds."""
        options, before, shaping = self.options, self.known, 0
        if self.path:
            approach = self.pull() @ np.subtract((row, column), self.path[-1])
            shaping = options.approach_bonus * approach - options.revisit_cost * math.log(
                1 + self.path.count((row, column))
            )
        self.known = self.known_after(row, column)
        self.path.append((row, column))
        gain = (new := self.known & ~before).sum()
        self.fruitless = 0 if gain else self.fruitless + 1
        if not gain:
            return -0.7, shaping
        return 1.3 + math.log10(gain), (
            shaping
            + options.edge_cost * (edge(before) - edge(self.known))
            + options.island_cost * (islands(before) - islands(self.known))
            + options.outer_bonus * gain * self.from_centre(np.argwhere(new).mean(0))
        )

    def from_centre(self, place):
        half = len(self.known) / 2
        return math.dist(place, (half - 0.5, half - 0.5)) / half

    def pull(self):
        offsets, near = np.argwhere(~self.known) - self.path[-1], self.options.sight + 1
        reaches = np.array([2 * near * 2**times for times in range(9) if near * 2**times < len(self.known)])
        weights = (abs(offsets).max(1, keepdims=True) <= reaches) @ (reaches.max() / reaches)
        total = weights @ (np.sign(offsets) * (abs(offsets) >= near))
        return total / max(*abs(total), 1) * (self.fruitless >= 3)

    def moves(self):
        row, column = self.path[-1]
        targets = {name: (row + down, column + right) for name, (down, right) in STEPS.items()}
        return {name: cell for name, cell in targets.items() if not self.walls[cell]}

    def around(self, plane, width, outside=0):
        row, column = self.path[-1]
        return np.pad(plane.astype(float), width // 2, constant_values=outside)[row:, column:][:width, :width]

    def observation(self):
        trail, visits = np.zeros((2, *self.walls.shape))
        for move, cell in enumerate(self.path, 1):
            trail[cell] = 0.98 ** (len(self.path) - move)
            visits[cell] += 1
        if self.options.observation == "window":
            width = self.options.window
            return np.stack(
                [self.around(np.where(self.known, self.walls, -1), width, -1), self.around(trail, width)]
            )
        walls, familiarity = self.around(self.known & self.walls, 7), self.around(0.5 * np.log1p(visits), 5)
        if self.options.observation == "map":
            planes = [walls, self.around(~self.known, 11), self.around(trail, 7), familiarity]
            planes += [np.sqrt(self.blocks(count, width)) / width for count, width in ((7, 5), (5, 27))]
        else:
            pull = AROUND @ self.pull()
            pull[1, 1] = self.fruitless >= 3
            planes = [self.slope(), *self.gains(), pull, walls, self.around(trail, 3), familiarity]
            planes += [
                (own := self.blocks(count, width)) / (own + width / 2) for count, width in ((5, 5), (3, 15))
            ]
        return np.concatenate([plane.ravel() for plane in planes])

    def blocks(self, count, width):
        return self.around(~self.known, count * width).reshape(count, width, count, width).sum((1, 3))

    def slope(self):
        distances = np.apply_along_axis(self.from_centre, -1, AROUND + self.path[-1])
        slope = (distances - distances[1, 1]) * len(self.known) / 4
        slope[1, 1] = distances[1, 1]
        return slope

    def gains(self):
        planes, width = np.zeros((2, 7, 7)), 2 * self.options.sight + 1
        for spot in np.argwhere(self.around(~(self.known & self.walls), 7)):
            after = self.known_after(*(spot - 3 + self.path[-1]))
            gain, shrinking = (after & ~self.known).sum(), edge(self.known) - edge(after)
            planes[:, spot[0], spot[1]] = math.sqrt(gain / width), shrinking / width
        return planes


def wander(maze, seed, moves=60):
    state, rng = maze.initial_state(seed), random.Random(seed)
    while not maze.is_over(state) and state.moves < moves:
        state = maze.step(state, rng.choice(maze.legal_actions(state)))
    return state


@given(mazes, st.integers(0, 2**62))
def test_the_compiled_maze_follows_its_definition(options, seed):
    maze = framework.make("env", "maze", move_limit=70, patience=5, **options)
    state, rng = maze.initial_state(seed), random.Random(seed)
    reference, batch = Reference(maze, state), Batch(maze, [seed])
    while True:
        np.testing.assert_allclose(maze.observe(state.position, 0), reference.observation(), atol=1e-6)
        coverage = reference.known.mean()
        assert maze.measure(state) == {"coverage": coverage, "finished": coverage >= 0.99}
        assert maze.is_terminal(state) == (coverage >= 0.99 or not reference.moves())
        potential, _, stuck = maze.advice(batch.states)
        assert stuck[0] == (len(reference.path) > 32 and len(set(reference.path[-32:])) <= 9)
        assert batch.state(0).position == state.position
        if maze.is_over(state):
            break
        assert {maze.action_name(state, action) for action in maze.legal_actions(state)} == set(
            reference.moves()
        )
        name, cell = rng.choice(list(reference.moves().items()))
        (reward, shaping), action, before = (
            reference.arrive(*cell),
            maze.parse_action(state, name),
            state.returns[0],
        )
        state = maze.step(state, action)
        batch.step(np.array([action]))
        assert maze.advice(batch.states)[0] - potential == pytest.approx(shaping, abs=1e-3)
        assert (state.returns[0] - before, batch.rewards[0, 0]) == pytest.approx((reward, reward))
    assert not batch.running[0]


def test_only_training_pays_for_the_edge_and_cuts_a_fruitless_episode():
    maze = framework.make("env", "maze", wall_density=0, edge_cost=0.5, outer_bonus=0, patience=4)
    training, evaluation = ShapedBatch(maze, [1]), Batch(maze, [1])
    for batch in (training, evaluation):
        batch.step(np.array([grid.LEFT]))
    assert evaluation.rewards[0, 0] - training.rewards[0, 0] == pytest.approx(
        0.5 * 2
    )  # a stride adds two sides
    for action in (grid.RIGHT, grid.LEFT) * 2:
        assert training.running[0]
        for batch in (training, evaluation):
            batch.step(np.array([action]))
    assert training.truncated[0]
    assert evaluation.running[0]


def test_walls_have_their_density_inside_a_solid_rim():
    maze = framework.make("env", "maze")
    walls = np.array([Reference(maze, maze.initial_state(seed)).walls for seed in range(50)])
    assert walls[:, 3:-3, 3:-3].mean() == pytest.approx(0.2, abs=0.004)
    assert walls.sum() - walls[:, 3:-3, 3:-3].sum() == 50 * (70**2 - 64**2)
    assert len({each.tobytes() for each in walls}) == 50


def test_a_map_can_be_played_from_many_starts():
    maze = framework.make("env", "maze")
    references = [
        Reference(maze, maze.initial_state(world.seed_of_start(2**60 + 5, start))) for start in range(9)
    ]
    assert len({each.walls.tobytes() for each in references}) == 1
    assert len({each.path[0] for each in references}) > 7


def test_the_largest_and_the_densest_mazes_work():
    assert wander(framework.make("env", "maze", size=256, sight=15), 0).moves == 60
    solid = framework.make("env", "maze", size=8, wall_density=0.999999)
    assert solid.is_terminal(solid.initial_state())


@given(mazes, st.integers(0, 1000))
def test_unseen_terrain_changes_no_observation_drawing_or_plan(options, seed):
    maze = framework.make("env", "maze", **options)
    state = wander(maze, seed, moves=15)
    fields = maze.view(state.position)
    terrain = cells_of(maze, fields)[..., grid.TERRAIN]
    terrain[terrain >= grid.UNSEEN] ^= grid.WALL
    other = replace(state, position=maze.position_of(fields))
    assert (maze.observe(other.position, 0) == maze.observe(state.position, 0)).all()
    assert maze.render(other) == maze.render(state)
    if not maze.is_over(state):
        assert other.position != state.position
        for planner in (framework.make("planner", name) for name in ("frontier", "lookahead")):
            assert planner.plan(maze, other).moves == planner.plan(maze, state).moves


@pytest.mark.parametrize("observation", ["gains", "map", "window"])
def test_each_symmetry_is_a_mirrored_world_with_mirrored_moves(observation):
    maze = framework.make("env", "maze", size=20, observation=observation)
    state = wander(maze, 3)
    seen = maze.observe(state.position, 0).ravel()
    mask = np.isin(range(4), maze.legal_actions(state))
    assert not mask.all()
    for symmetry, (cells, moves) in enumerate(maze.symmetries()):
        mirrored = Reference(maze, maze.initial_state(3))
        original = cells_of(maze, maze.view(state.position))
        places = np.arange(maze.side**2).reshape(maze.side, maze.side)
        places = np.rot90(places.T if symmetry >= 4 else places, symmetry)
        path = [wander(maze, 3, moves).position for moves in range(61)]
        visited = [int(fields["row"]) * maze.side + int(fields["column"]) for fields in map(maze.view, path)]
        mirrored.path = [tuple(np.argwhere(places == place)[0]) for place in visited]
        mirrored.fruitless = 60 - maze.view(state.position)["last_gain"]
        mirrored.walls = mirrored.walls.ravel()[places]
        mirrored.known = (original[..., grid.TERRAIN] < grid.UNSEEN).ravel()[places]
        np.testing.assert_allclose(seen[cells], mirrored.observation().ravel(), atol=1e-6)
        assert mask[moves].tolist() == [name in mirrored.moves() for name in STEPS]


def test_compiled_rules_are_never_handed_a_foreign_state_or_an_illegal_move():
    maze, same_length = framework.make("env", "maze"), framework.make("env", "maze", size=68, sight=1)
    foreign, state = same_length.initial_state(), maze.initial_state(np.int64(3))
    for misuse in (maze.legal_actions, maze.measure, lambda state: maze.step(state, 0)):
        with pytest.raises(framework.UsageError, match="another environment"):
            misuse(foreign)
    assert framework.make("env", "maze").legal_actions(state) == maze.legal_actions(state)
    for action in (-1, 4, 2**70, "up", 1.5):
        with pytest.raises(framework.UsageError, match="not a legal action"):
            maze.step(state, action)
    position = state.position
    with pytest.raises(framework.UsageError, match="not a legal action"):
        for _ in range(maze.side):
            position, _ = maze.apply(position, grid.UP, 0)


def test_upright_gains_have_the_centre_to_the_left():
    maze = framework.make("env", "maze")
    batch = Batch(maze, range(40))
    slopes = Upright.of(maze).view(batch.observe(0), batch.legal(0)).observations[:, :9]
    assert (slopes[:, 3] == slopes[:, [1, 3, 5, 7]].min(1)).all()


def test_a_stored_config_without_the_newer_prices_keeps_its_reward(run):
    folder = run(
        "env=maze", "env.size=8", "env.observation=map", "planner=frontier", "evaluator.episodes=2"
    ).folder
    (manifest,) = (folder / "agent").glob("*.json")
    stored, newer = (
        json.loads(manifest.read_text()),
        ("island_cost", "outer_bonus", "approach_bonus", "revisit_cost"),
    )
    for price in newer:
        assert stored["env"].pop(price) > 0
    manifest.write_text(json.dumps(stored))
    env = run(f"agent={folder}", "evaluator.episodes=2").config["env"]
    assert [env[price] for price in newer] == [0, 0, 0, 0]
