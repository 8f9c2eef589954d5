"""A store of many runs that are only star graphs, and the questions that span them.

Each run has 53 resources: 14 that all runs use, and 39 from its task's pool of 60.
"""

import random
from statistics import median

from agentspoor.core.vocabulary import RESOURCE_TYPES
from agentspoor.graph.procedures import execute
from agentspoor.queries.comparison.similar import similar
from harness import Figure, timed

RUNS, TASKS, COMPARED = 10_000, 100, 231
PLAIN = """
MATCH (a:Run {id: $id})-[x:HAS]->(leaf)<-[y:HAS]-(b:Run)
WITH b, leaf.type AS type, sum(CASE WHEN x.share < y.share THEN x.share ELSE y.share END) AS overlap
WITH b, sum(overlap / (2 - overlap)) / 3 AS similarity
RETURN b.id AS run, similarity ORDER BY similarity DESC LIMIT 10
"""
WRITE = """
UNWIND $runs AS row
CREATE (run:Run {id: row.id, task: row.task, star_types: $types})
WITH run, row UNWIND row.leaves AS use
MERGE (leaf:Resource {key: use.type + '/' + use.name})
  ON CREATE SET leaf.type = use.type, leaf.name = use.name
CREATE (run)-[:HAS {count: use.count, share: use.share}]->(leaf)
"""


def made_up(number):
    chance, task = random.Random(number), f"task-{number % TASKS}"
    used = [("common", n) for n in range(14)] + [(task, n) for n in chance.sample(range(60), 39)]
    leaves = [
        {"type": RESOURCE_TYPES[n % 3], "name": f"{pool}:{n}", "count": chance.randint(1, 5)}
        for pool, n in used
    ]
    totals = {type: sum(x["count"] for x in leaves if x["type"] == type) for type in RESOURCE_TYPES}
    shared = [leaf | {"share": leaf["count"] / totals[leaf["type"]]} for leaf in leaves]
    return {"id": f"run-{number}", "task": task, "leaves": shared}


def fill(database):
    for start in range(0, RUNS, 500):
        batch = {"runs": [made_up(n) for n in range(start, start + 500)]}
        database.write(
            lambda tx, batch=batch: execute(tx, WRITE, batch | {"types": RESOURCE_TYPES})
        )


def nearest(store, rounds=30):
    def plain(run):
        return store.database.read(lambda tx: execute(tx, PLAIN, {"id": run}))

    times = []
    for run in (f"run-{n}" for n in random.Random(0).choices(range(RUNS), k=rounds)):
        scores = zip(plain(run), similar(store, run).runs, strict=True)
        if any(abs(a["similarity"] - b.similarity) > 1e-9 for a, b in scores):
            raise RuntimeError(f"the nearest runs to {run} are not exact")
        times.append((timed(plain, run), timed(similar, store, run)))
    slow, quick = map(median, zip(*times[rounds // 3 :], strict=True))
    figure = f"{slow / quick:.1f} times as fast ({quick * 1e3:.0f} ms against {slow * 1e3:.0f} ms)"
    return Figure(
        f"the ten nearest of {RUNS:,} runs, against the plain query", figure, "at least 3"
    )


def all_pairs(store, trivial):
    names = [f"run-{number}" for number in range(COMPARED)]
    took = median(timed(store.compare, names) for _ in range(9))
    figure = f"{took / trivial:.0f} ({took * 1e3:.0f} ms against {trivial * 1e3:.1f} ms)"
    return Figure(f"all pairs of {COMPARED} runs, against a trivial query", figure, "at most 100")
