"""The policy step of PHC and WoLF-PHC (Bowling and Veloso 2002), which follows each update of a value."""

from framework.compiled import Record, compiled, inline

from ..tabular import Session, Table, best_value, experience, rate, span


@inline
def climb(table: Table, row: int, method: Record, steps: int) -> None:
    entries, visits = table.entries[span(table, row)], table.rows[row].visits

    # The player is winning if its policy is worth more than the average of its policies so far.
    lead = 0.0
    for entry in entries:
        entry.average += (entry.policy - entry.average) / visits
        lead += (entry.policy - entry.average) * entry.value
    delta = rate(method.delta_win if lead > 0 else method.delta_lose, steps, visits)

    # Every other action hands probability to the greedy one, or in equal parts to several.
    best, ties = best_value(entries)
    handed = 0.0
    for entry in entries:
        if entry.value < best:
            part = min(entry.policy, delta / (len(entries) - 1))
            entry.policy -= part
            handed += part
    for entry in entries:
        if entry.value == best:
            entry.policy = min(1.0, entry.policy + handed / ties)


@compiled
def learn_policies(rules: Record, table: Table, session: Session, steps: int, episodes: int) -> int:
    return experience(rules, table, session, steps, episodes, climb)
