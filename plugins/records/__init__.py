"""Game records: read for training, and written as SGF after a match of Go."""

from framework import Result, hookimpl


@hookimpl
def playout_finish(result: Result) -> None:
    if result.config["env"]["name"] == "go":
        from .writing import write_sgf_files

        write_sgf_files(result)
