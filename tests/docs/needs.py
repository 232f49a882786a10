"""What the examples in the docs need in order to run here. A new page usually adds nothing."""

# The most that an option of this name may be, in any component. One that is null gets this value too.
SMALL = {
    "iterations": 16,
    "steps": 64,
    "episodes": 4,
    "games": 2,
    "problems": 4,
    "positions": 4,
    "move_limit": 50,
    "maps": 2,
    "starts": 2,
    "worlds": 4,
    "warmup_steps": 16,
    "round_moves": 4,
    "round_updates": 1,
    "batch_size": 8,
    "curve_points": 0,
}

# A command or a Python block that matches needs something from outside, so it does not run. The command is
# composed and its options are checked against their schemas; the block is compiled and its imports are made.
OUTSIDE = {
    r"hydra/launcher=slurm": "a cluster",
    r"=gtp\b": "GNU Go",
    r"framework gtp\b": "a Go program",
    r"framework play\b|= serve\(": "a browser",
    r"planner\.model=\w+/|planner\.server=": "a language model",
}

# Commands that start with these are not Playout's, and are left alone.
OTHER_PROGRAMS = {"cd", "export", "git", "pip", "source"}

# Files that the examples take for granted.
FILES = {
    "my_map.txt": "S.#\n..G\n",
}
