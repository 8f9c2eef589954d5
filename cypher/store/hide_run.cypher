// Hide a run's nodes, cut off from all others, and delete the rest of it. Returns the shared nodes that it used.
// $run: the run's id
MATCH (run:Run {id: $run})
CALL (run) {
  MATCH (run)-[:RAISED]->(raised)
  DETACH DELETE raised
}
WITH run, COLLECT { MATCH (run)-[:CONTAINS]->()<-[:VERSION_OF*0..1]-(node) RETURN node } AS nodes
CALL (run, nodes) {
  UNWIND nodes + run AS node
  MATCH (node)-[tie:OF_TASK|HAS_SKILL|HAS|TO|HAD_CONTENT]->(shared)
  DELETE tie
  RETURN collect(DISTINCT elementId(shared)) AS shared
}
CALL (nodes) {
  UNWIND nodes AS node
  MATCH (node:File)-[link:CARRIED_TO]-()
  WITH collect(DISTINCT link) AS links
  UNWIND links AS link
  WITH link, endNode(link) AS reader
  MATCH (reader)<-[flow:FLOWS {kind: 'carry'}]-()
  DELETE link, flow
}
CALL (nodes) {
  UNWIND nodes AS node
  REMOVE node:$(labels(node))
  SET node:Hidden, node.run = ''
}
DETACH DELETE run
RETURN shared
