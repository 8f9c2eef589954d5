// Delete some hidden nodes, or some of their edges if they have many.
// $nodes: the most nodes to look at
// $edges: the most edges to delete
MATCH (node:Hidden)
WITH node LIMIT $nodes
WITH collect(node) AS nodes
CALL (nodes) {
  UNWIND nodes AS node
  MATCH (node)-[edge]-()
  WITH DISTINCT edge LIMIT $edges
  DELETE edge
  RETURN count(*) AS edges
}
FOREACH (node IN CASE WHEN edges < $edges THEN nodes ELSE [] END | DELETE node)
RETURN size(nodes) > 0 AS found
