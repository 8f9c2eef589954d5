"""Resources by runs, with the scores."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ...queries.answers import ByType, Comparison, ResourceUse
from ...queries.comparison.groups import Distinction, GroupComparison, GroupUse
from ...queries.comparison.similar import Similar
from .parts import cell, counted, percent, score, table

MAX_COLUMNS = 8
MAX_PAIRS = 15
ROWS_PER_TYPE = 8
MAX_DISTINCTIONS = 20


def show(console: Console, comparison: Comparison, everything: bool = False) -> None:
    runs = list(comparison.coverage)
    console.print(
        f"Similarity of {counted(len(runs), 'run')}: {score(comparison.similarity)}", style="bold"
    )
    if comparison.outlier:
        console.print(cell(f"The odd run out is {comparison.outlier}."))
    console.print()
    _scores(console, comparison, everything)
    console.print()
    # With many runs, the odd one keeps its column.
    columns = sorted(runs, key=lambda run: run != comparison.outlier)[:MAX_COLUMNS]
    _resources(console, comparison, [run for run in runs if run in columns], everything)


def _scores(console: Console, comparison: Comparison, everything: bool) -> None:
    scores = table("pair", "similarity", "commands", "files", "hosts", right=range(1, 5))
    pairs = comparison.pairs
    if len(pairs) > MAX_PAIRS and not everything:
        pairs = sorted(pairs, key=lambda pair: pair.similarity or 0)[:MAX_PAIRS]
        scores.caption = f"the {MAX_PAIRS} least alike of {len(comparison.pairs)} pairs"
    for pair in pairs:
        scores.add_row(cell(f"{pair.a} ~ {pair.b}"), score(pair.similarity), *_each(pair.by_type))
    if len(pairs) > 1:
        scores.add_row(
            "all", score(comparison.similarity), *_each(comparison.by_type), style="bold"
        )
    console.print(scores)


def _each(by_type: ByType) -> list[str]:
    return [score(value) for value in (by_type.commands, by_type.files, by_type.hosts)]


def _resources(console: Console, comparison: Comparison, runs: list[str], everything: bool) -> None:
    grid = table("", "type", "resource", *runs, right=range(3, 3 + len(runs)))
    uses = [*comparison.differences, *comparison.common]
    shown = 0
    for type in ("hosts", "commands", "files"):
        for use in [use for use in uses if use.type == type][
            : None if everything else ROWS_PER_TYPE
        ]:
            counts = (str(use.counts[run] or "·") for run in runs)
            grid.add_row(_mark(use), type, cell(use.name), *counts)
            shown += 1
    grid.add_row(
        "", "", "skill coverage", *(percent(comparison.coverage[run]) for run in runs), style="bold"
    )
    console.print(grid)
    notes = ["! not in every run", "~ counts differ"]
    if shown < len(uses):
        notes.append(f"{len(uses) - shown} more with --all")
    if len(runs) < len(comparison.coverage):
        notes.append(f"{len(comparison.coverage) - len(runs)} more runs with --json")
    console.print("   ".join(notes), style="dim")


def _mark(use: ResourceUse) -> Text:
    counts = set(use.counts.values())
    return Text("!", style="bold red") if 0 in counts else Text("~" if len(counts) > 1 else "")


def show_similar(console: Console, answer: Similar) -> None:
    if not answer.runs:
        console.print(cell(f"No other run shares a command, file or host with {answer.run}."))
        return
    nearest = table("run", "task", "similarity", "commands", "files", "hosts", right=range(2, 6))
    for run in answer.runs:
        nearest.add_row(cell(run.run), cell(run.task), score(run.similarity), *_each(run.by_type))
    console.print(nearest)
    console.print(cell(f"Next: spoor compare {answer.run} {answer.runs[0].run}", "dim"))


def show_groups(console: Console, answer: GroupComparison, everything: bool = False) -> None:
    groups = table("", "group", "runs", "similarity within", right=(2, 3))
    for side, group in (("A", answer.a), ("B", answer.b)):
        groups.add_row(side, cell(group.name), f"{len(group.runs):,}", score(group.similarity))
    console.print(groups)
    console.print(f"Similarity across the groups: {score(answer.similarity)}\n", style="bold")
    if not answer.differences:
        console.print("No command, file or host tells them apart.")
        return
    shown = answer.differences[: None if everything else MAX_DISTINCTIONS]
    console.print(distinctions_table(shown, ("A", len(answer.a.runs)), ("B", len(answer.b.runs))))
    more = len(answer.differences) - len(shown)
    notes = "+1: each run of B used it more than each of A; -1: less"
    console.print(notes + f"   {more} more with --all" * bool(more), style="dim")


def distinctions_table(found: list[Distinction], a: tuple[str, int], b: tuple[str, int]) -> Table:
    """`a` and `b` are each group's heading and size."""
    grid = table("separation", "type", "resource", a[0], b[0], right=[0])
    for each in found:
        uses = _use(each.a, a[1]), _use(each.b, b[1])
        grid.add_row(f"{each.separation:+.2f}", each.type, cell(each.name), *uses)
    return grid


def _use(use: GroupUse, size: int) -> str:
    return f"{use.runs} of {size}, mean {use.mean:.1f}" if use.runs else "·"
