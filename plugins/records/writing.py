"""The games of a run as SGF files, for Go programs."""

from itertools import chain, count

from sgfmill.common import move_from_vertex
from sgfmill.sgf import Sgf_game

from framework import Result, make, notify
from framework.storage import replacing

from ..board_games import Go
from ..evaluators import RECORDS, Game, read_games
from .sgf import OPENING_NOTE, SGF_COLOURS, SGF_FOLDER, action_of, describe_lead


def write_sgf_files(result: Result) -> None:
    """One file a game, since many programs show only the first of a collection."""
    if not (games := read_games(result.folder / RECORDS)):
        return
    options = dict(result.config["env"])
    go = make("env", options.pop("name"), **options)
    digits = len(str(max(game.number for game in games)))
    files = {f"{game.number:0{digits}}.sgf": _record(go, game).serialise() for game in games}
    names = chain([SGF_FOLDER], (f"{SGF_FOLDER}_{number}" for number in count(2)))
    for folder in (result.folder / name for name in names):
        if not folder.exists():
            break
        if all((folder / name).is_file() and (folder / name).read_bytes() == files[name] for name in files):
            return  # the run was stopped just after it had written them
    if folder.name != SGF_FOLDER:
        notify(f"The run's folder had its own {SGF_FOLDER} already, so these games go to {folder}")
    with replacing(folder) as draft:
        draft.mkdir()
        for name, content in files.items():
            (draft / name).write_bytes(content)


def _record(go: Go, game: Game) -> Sgf_game:
    size, state = go.options.size, go.initial_state()
    record = Sgf_game(size)
    node = root = record.get_root()
    for vertex in game.moves:
        point = move_from_vertex(vertex, size)
        node = node.new_child()
        node.set_move(SGF_COLOURS[state.mover], point)
        state = go.step(state, action_of(point, size))
    root.set("PB", game.players[0])
    root.set("PW", game.players[1])
    root.set("KM", go.options.komi)
    root.set("RU", "Chinese")  # the name that Go programs know for area scoring, superko and no suicide
    if game.resigned is None:
        root.set("RE", describe_lead(go.score(state)))
    else:
        root.set("RE", f"{SGF_COLOURS[1 - game.resigned].upper()}+R")
    if game.opening:
        root.set("GC", f"{OPENING_NOTE}{game.opening}")
    return record
