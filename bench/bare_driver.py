"""The same nodes and edges, written by the driver alone, as a floor for the loader."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from agentspoor.graph.rows import edge_rows, node_row

BATCH = 10_000


def _batches(rows):
    return (rows[at : at + BATCH] for at in range(0, len(rows), BATCH))


def _as_lists(type, rows):
    """A statement for these edges, the positions of their ends, and their values as lists."""
    ends = list(dict.fromkeys(end for row in rows for end in row[:2]))
    place = {end: n for n, end in enumerate(ends)}
    names = sorted({name for row in rows for name in row[2]})
    properties = ", ".join(f"{name}: row[{n}]" for n, name in enumerate(names, 2))
    statement = (
        "UNWIND $ids AS id MATCH (n) WHERE elementId(n) = id WITH collect(n) AS nodes "
        "UNWIND $rows AS row WITH nodes[row[0]] AS a, nodes[row[1]] AS b, row "
        f"CREATE (a)-[:{type} {{{properties}}}]->(b)"
    )
    return statement, ends, [[place[a], place[b], *map(p.get, names)] for a, b, p in rows]


class BareWrite:
    """The rows are made ready beforehand, so that only the writing is timed."""

    def __init__(self, graph, run):
        self.run = run
        self.nodes, self.edges, self.edges_by_order = (defaultdict(list) for _ in range(3))
        self.positions = defaultdict(list)
        for position, (label, properties) in enumerate(map(node_row, graph.nodes)):
            self.nodes[label].append(properties | {"run": run, "seq": position})
            self.positions[label].append(position)
        order = {p: n for n, p in enumerate(p for ps in self.positions.values() for p in ps)}
        for type, source, target, properties in edge_rows(graph):
            self.edges[type].append((source, target, properties))
            self.edges_by_order[type].append([order[source], order[target], properties])
        self.parts = [
            _as_lists(t, part) for t, rows in self.edges.items() for part in _batches(rows)
        ]

    @staticmethod
    def _pattern(label):
        return "(n:Version)" if label == "Version" else f"(run)-[:CONTAINS]->(n:{label})"

    def by_position(self, tx):
        """One statement, in which edges find their ends in a list."""
        lines = ["CREATE (run:Run {id: $run}) WITH run"]
        for label in self.nodes:
            lines.append(
                f"CALL (run) {{ UNWIND $nodes.{label} AS row CREATE {self._pattern(label)} "
                f"SET n = row RETURN collect(n) AS {label} }}"
            )
        lines.append(f"WITH {' + '.join(self.nodes)} AS nodes")
        for type in self.edges:
            lines.append(
                f"CALL (nodes) {{ UNWIND $edges.{type} AS row WITH nodes[row[0]] AS a, "
                f"nodes[row[1]] AS b, row CREATE (a)-[e:{type}]->(b) SET e = row[2] }}"
            )
        tx.run(
            "\n".join(lines), run=self.run, nodes=self.nodes, edges=self.edges_by_order
        ).consume()

    def _write_nodes(self, tx):
        tx.run("CREATE (:Run {id: $run})", run=self.run).consume()
        ids = {}
        for label, rows in self.nodes.items():
            create = (
                f"MATCH (run:Run {{id: $run}}) UNWIND $rows AS row CREATE {self._pattern(label)} "
                "SET n = row RETURN collect(elementId(n))"
            )
            made = (
                id
                for part in _batches(rows)
                for id in tx.run(create, run=self.run, rows=part).single()[0]
            )
            ids.update(zip(self.positions[label], made, strict=True))
        return ids

    def side_by_side(self, database):
        """The edges in small transactions from three threads. Readers would see half a run."""
        ids = database.write(self._write_nodes)

        def write(part):
            statement, ends, rows = part
            known = [ids[end] for end in ends]
            database.write(lambda tx: tx.run(statement, ids=known, rows=rows).consume())

        with ThreadPoolExecutor(3) as pool:
            list(pool.map(write, self.parts))

    def by_element_id(self, tx):
        ids = self._write_nodes(tx)
        for type, rows in self.edges.items():
            relate = (
                "UNWIND $rows AS row MATCH (a) WHERE elementId(a) = row[0] "
                f"MATCH (b) WHERE elementId(b) = row[1] CREATE (a)-[e:{type}]->(b) SET e = row[2]"
            )
            for part in _batches(rows):
                tx.run(relate, rows=[[ids[a], ids[b], each] for a, b, each in part]).consume()
