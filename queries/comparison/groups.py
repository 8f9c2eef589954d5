"""Two groups of runs, and the resources that tell them apart."""

from bisect import bisect_left, bisect_right

from neo4j import ManagedTransaction

from ...core.errors import InputError
from ...graph.procedures import Row, call
from ..answers import Answer, Pair
from ..reader import StoreReader
from .compare import MAX_RUNS, mean, score_pairs
from .selection import profiles, select, two_values

Selector = str | list[str]


class Group(Answer):
    """One side of a comparison of groups."""

    name: str
    """The selector that chose it."""
    runs: list[str]
    similarity: float | None
    """The mean over the pairs within it."""


class GroupUse(Answer):
    """How one group used one resource."""

    runs: int
    """How many of its runs used it."""
    mean: float
    """The mean count over all its runs."""


class Distinction(Answer):
    """A resource that one group used more than the other."""

    type: str
    name: str
    separation: float
    """Cliff's delta of the counts: 1 if each run of b used it more than each of a, -1 if less."""
    a: GroupUse
    b: GroupUse


class GroupComparison(Answer):
    """What tells two groups of runs apart."""

    a: Group
    b: Group
    similarity: float | None
    """The mean over the pairs that have a run from each group. Null past 1,000 runs."""
    differences: list[Distinction]
    """The most telling first."""


def compare_groups(
    store: StoreReader, a: Selector, b: Selector, task: str | None = None
) -> GroupComparison:
    """Each group is a list of runs, or a selector such as `outcome=pass,model=m`."""

    def work(tx: ManagedTransaction) -> GroupComparison:
        among = profiles(tx, task)
        return _compare(tx, _group(a, select(among, a)), _group(b, select(among, b)))

    return store.read(work)


def compare_by(store: StoreReader, key: str, task: str | None = None) -> GroupComparison:
    """Compares the two groups into which `key`, such as `outcome` or `skill`, parts the runs."""
    a, b = store.read(lambda tx: two_values(profiles(tx, task), key))
    return compare_groups(store, a, b, task)


def distinctions(tx: ManagedTransaction, a: list[str], b: list[str]) -> list[Distinction]:
    sides = set(a), set(b)
    found = (_distinction(row, *sides) for row in call(tx, "differences", runs=a + b))
    return sorted(
        (each for each in found if each.separation or each.a.mean != each.b.mean),
        key=lambda each: (
            -abs(each.separation),
            -abs(each.a.runs / len(a) - each.b.runs / len(b)),
            each.type != "hosts",
            -abs(each.a.mean - each.b.mean),
            each.type,
            each.name,
        ),
    )


def _group(selector: Selector, runs: list[str]) -> Group:
    name = selector if isinstance(selector, str) else ",".join(selector)
    return Group(name=name, runs=runs, similarity=None)


def _compare(tx: ManagedTransaction, a: Group, b: Group) -> GroupComparison:
    first = set(a.runs)
    if both := [run for run in b.runs if run in first]:
        raise InputError(f"{both[0]} is in both groups, {a.name} and {b.name}")
    runs = a.runs + b.runs
    by_members: list[list[Pair]] = [[], [], []]
    for pair in score_pairs(tx, runs) if len(runs) <= MAX_RUNS else ():
        by_members[(pair.a in first) + (pair.b in first)].append(pair)
    b.similarity, across, a.similarity = (mean([p.similarity for p in ps]) for ps in by_members)
    differences = distinctions(tx, a.runs, b.runs)
    return GroupComparison(a=a, b=b, similarity=across, differences=differences)


def _distinction(row: Row, a: set[str], b: set[str]) -> Distinction:
    """Works from the runs that used it, since most resources are used by few."""
    x, y = (sorted(n for run, n in row["counts"] if run in side) for side in (a, b))
    # Over all pairs of a run from each group: those where b's count is higher, less the lower.
    lead = sum(bisect_left(x, n) - (len(x) - bisect_right(x, n)) for n in y)
    lead += len(y) * (len(a) - len(x)) - len(x) * (len(b) - len(y))
    return Distinction(
        type=row["type"],
        name=row["name"],
        separation=lead / (len(a) * len(b)),
        a=GroupUse(runs=len(x), mean=sum(x) / len(a)),
        b=GroupUse(runs=len(y), mean=sum(y) / len(b)),
    )
