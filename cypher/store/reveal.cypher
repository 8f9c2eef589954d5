// Make hidden nodes a run's own. Returns how many they are, and how many edges leave them.
// $run: the run's id
// $mark: what they have as `run` while they are hidden
// $label: their label
// $nodes: their element ids
MATCH (run:Run {id: $run})
UNWIND $nodes AS id
MATCH (node) WHERE elementId(node) = id AND node.run = $mark
REMOVE node:Hidden
SET node:$($label), node.run = $run
FOREACH (_ IN CASE $label WHEN 'Version' THEN [] ELSE [1] END | CREATE (run)-[:CONTAINS]->(node))
RETURN count(*) AS revealed, sum(COUNT { (node)-->() }) AS edges
