// By which shortest chain of flows did this node reach one of those?
// $origin: an element id
// $starts: element ids, such as a terminal's starts
// $without: the kinds of flow to leave out
// $held: whether a descriptor that was merely held counts
MATCH (origin) WHERE elementId(origin) = $origin
UNWIND $starts AS id
MATCH (start) WHERE elementId(start) = id
CALL (start) {
  MATCH (start)<-[:VERSION_OF*0..1]-(state)
  RETURN state AS terminal ORDER BY state.seq DESC LIMIT 1
}
WITH origin, terminal WHERE origin <> terminal
WITH origin, collect(terminal) AS terminals
// One short walk from the origin picks the nearest of many. If it is not short, each is tried.
CALL (origin, terminals) {
  WITH origin WHERE size(terminals) > 4
  CALL (origin) {
    MATCH path = (origin)-[:FLOWS*]->(state)
    WHERE all(flow IN relationships(path) WHERE ($held OR NOT flow.held) AND NOT flow.kind IN $without)
    RETURN state, min(length(path)) AS distance LIMIT 2000
  }
  WITH state, CASE WHEN state IN terminals THEN distance END AS distance
  ORDER BY distance, CASE WHEN distance IS NOT NULL THEN state.seq END
  RETURN count(*) AS walked, collect(CASE WHEN distance IS NOT NULL THEN state END)[..1] AS nearest
}
UNWIND CASE WHEN size(terminals) > 4 AND walked < 2000 THEN nearest ELSE terminals END AS terminal
MATCH path = shortestPath((origin)-[:FLOWS*]->(terminal))
WHERE all(flow IN relationships(path) WHERE ($held OR NOT flow.held) AND NOT flow.kind IN $without)
WITH path ORDER BY length(path), terminal.seq LIMIT 1
UNWIND range(0, length(path)) AS step
WITH step, nodes(path)[step] AS state, CASE WHEN step > 0 THEN relationships(path)[step - 1] END AS flow
MATCH (state)-[:VERSION_OF*0..1]->(node) WHERE NOT node:Version
RETURN node {.run, .seq, .name, .program, .forked, .command, .tool, .role, .skill, .skill_file, label: labels(node)[0]} AS node,
       flow {.kind, .grade, .evidence} AS flow
ORDER BY step
