"""The separation study: each task's margin, then the shares by type of resource."""

from rich.console import Console

from ...queries.comparison.separation import MEASURES, Contrast, Separation
from .parts import cell, counted, percent, score, table

CAVEAT = (
    "AgentSpy reports 92.2% on runs of real models, against the most distant task. "
    "Figures from scripted runs do not compare with it."
)


def show(console: Console, answer: Separation) -> None:
    which = "nearest" if answer.against == "nearest" else "most distant"
    title = f"{counted(len(answer.tasks), 'task')}, each against the {which} by {answer.by}"
    console.print(cell(title, "bold"))
    tasks = table(
        "task", "against", "runs", "pure wins", "margin", *MEASURES[1:], right=range(2, 8)
    )
    for task in answer.tasks:
        margins = (score(getattr(task, measure).margin) for measure in MEASURES)
        row = task.task, task.other, len(task.runs), percent(task.overall.share), *margins
        tasks.add_row(*map(cell, row))
    console.print(tasks, "")
    headings = "pure", "1 foreign", "2 foreign", "margin", "wins over 1", "wins over 2", "pure wins"
    means = table("mean", *headings, right=range(1, 8))
    for measure in MEASURES:
        c: Contrast = getattr(answer, measure)
        scores = map(score, (c.pure, c.one_foreign, c.two_foreign, c.margin))
        shares = map(percent, (c.share_one_foreign, c.share_two_foreign, c.share))
        means.add_row(*map(cell, (measure, *scores, *shares)))
    console.print(means, "")
    if answer.skipped:
        console.print(cell(f"Fewer than three runs: {', '.join(answer.skipped)}", "dim"))
    console.print(cell(CAVEAT, "dim"))
