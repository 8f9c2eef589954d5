// What can have flowed into this file, host, process or message?
// $run: the run's id
// $name: an absolute path, a host, a command line or message:N
// A file is taken as it was last; a host stands for all connections to it.
MATCH (:Run {id: $run})-[:CONTAINS]->(named)
WHERE named.name = $name OR $name IN named.aliases OR named.address = $name
WITH named ORDER BY named.seq
WITH collect(named) AS found
UNWIND CASE WHEN last(found):File THEN [last(found)] ELSE found END AS start
CALL (start) {
  MATCH (start)<-[:VERSION_OF*0..1]-(state)
  RETURN state AS newest ORDER BY state.seq DESC LIMIT 1
}
MATCH (newest)<-[:FLOWS*0..]-(state)
WITH DISTINCT state
MATCH (state)-[:VERSION_OF*0..1]->(node) WHERE NOT node:Version
OPTIONAL MATCH (state)<-[flow:FLOWS]-()-[:VERSION_OF*0..1]->(other)
WHERE NOT other:Version AND other <> node
WITH node, other, flow ORDER BY other.seq, flow.held, flow.kind, flow.evidence
RETURN node {.run, .seq, .name, .aliases, .role, .command, .tool, .address, .directory, .skill, .existed, label: labels(node)[0]} AS node,
       collect(DISTINCT flow {.kind, .grade, .held, .evidence, run: other.run, seq: other.seq}) AS neighbours
ORDER BY node.run, node.seq
