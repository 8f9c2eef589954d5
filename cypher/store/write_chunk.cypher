// Create some of a run's nodes, and edges among them and to nodes that are there already.
// $run: what the known nodes have as `run`, if they have one. Unless all of them fit, there is no row.
// $known: the element ids of nodes that are there already
// $nodes: lists of a label and properties
// $edges: lists of two positions among the new and then the known nodes, a type, and properties
// $acts: the same, with the values of an act's properties in place of a map
// $flows: the same for FLOWS, without the type
// Edges find their ends by position in a list, which is far quicker than by any index.
UNWIND $known AS id
MATCH (node) WHERE elementId(node) = id AND coalesce(node.run, $run) = $run
WITH collect(node) AS known WHERE size(known) = size($known)
CALL () {
  UNWIND $nodes AS row
  CREATE (node:$(row[0]))
  SET node = row[1]
  RETURN collect(node) AS created
}
WITH created, created + known AS nodes
CALL (nodes) {
  UNWIND $flows AS row
  WITH nodes[row[0]] AS source, nodes[row[1]] AS target, row
  CREATE (source)-[:FLOWS {kind: row[2], grade: row[3], held: row[4], evidence: row[5]}]->(target)
}
CALL (nodes) {
  UNWIND $acts AS row
  WITH nodes[row[0]] AS source, nodes[row[1]] AS target, row
  CREATE (source)-[:$(row[2]) {count: row[3], first: row[4], last: row[5], syscall: row[6], error: row[7],
    spelled: row[8], how: row[9], value: row[10], role: row[11], grade: row[12], evidence: row[13]}]->(target)
}
CALL (nodes) {
  UNWIND $edges AS row
  WITH nodes[row[0]] AS source, nodes[row[1]] AS target, row
  CREATE (source)-[edge:$(row[2])]->(target)
  SET edge = row[3]
}
RETURN [node IN created | elementId(node)] AS created
