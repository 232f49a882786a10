"""The main table of a study, with a row for each config, and the runs that it leaves out."""

from collections import defaultdict
from collections.abc import Sequence

from framework import Text

from .factors import NAMES, text_of
from .findings import Findings
from .over_seeds import SEEDS_FOR_IQM
from .study import Study

FOLDERS_NAMED = 5


def overview(study: Study, metrics: Sequence[str]) -> Findings:
    columns, (first, *others) = [*study.factors, *study.measured], metrics
    counts = {len(row.runs) for row in study.rows}
    with_iqm = max(counts) >= SEEDS_FOR_IQM
    runs = sum(len(cell.runs) for cell in study.cells)
    return Findings(
        f"Means of {runs} run{'s' * (runs > 1)}, with 95% intervals",
        [*(column.label for column in columns), "seeds", first, *["its IQM"] * with_iqm, *others],
        [
            [
                *(text_of(column.of(row.settings)) for column in columns),
                str(len(row.runs)),
                row.mean(first),
                *[row.iqm(first)] * with_iqm,
                *map(row.mean, others),
            ]
            for row in study.rows
        ],
        _notes(study, counts),
    )


def left_out(study: Study) -> Text:
    by_problem = defaultdict(list)
    for folder, problem in study.left_out.items():
        by_problem[problem].append(str(folder))
    lines = []
    for problem, folders in by_problem.items():
        rest = f" and {len(folders) - FOLDERS_NAMED} more" * (len(folders) > FOLDERS_NAMED)
        lines.append(f"{', '.join(folders[:FOLDERS_NAMED])}{rest}  {problem}")
    return Text("Left out", "\n".join(lines))


def _notes(study: Study, seed_counts: set[int]) -> list[str]:
    notes = []
    if shared := [f"{key}={study.common[key]}" for key in NAMES if key in study.common]:
        notes.append(f"Every run has {' '.join(shared)}.")
    if 1 in seed_counts:
        notes.append("With one seed, the interval is the run's own, and leaves out how seeds differ.")
    if seed_counts & {2, 3}:
        notes.append("Two or three seeds say little about their spread, so those intervals are wide.")
    if study.notes:
        notes += [
            "These options differ too, each with its component:",
            *(f"  {note}" for note in study.notes),
        ]
    return notes
