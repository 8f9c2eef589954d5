// What names each of a run's alerts and findings?
// $run: the run's id
MATCH (:Run {id: $run})-[:RAISED]->(raised)
RETURN elementId(raised) AS node, coalesce(raised.rule, raised.kind) AS kind, raised.object AS object
