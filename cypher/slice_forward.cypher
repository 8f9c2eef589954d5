// What can this file, host, process or message have flowed into?
// $run: the run's id
// $name: an absolute path, a host, a command line or message:N
MATCH (:Run {id: $run})-[:CONTAINS]->(named)
WHERE named.name = $name OR $name IN named.aliases OR named.address = $name
MATCH (named)-[:FLOWS*0..]->(state)
WITH DISTINCT state
MATCH (state)-[:VERSION_OF*0..1]->(node) WHERE NOT node:Version
OPTIONAL MATCH (state)-[flow:FLOWS]->()-[:VERSION_OF*0..1]->(other)
WHERE NOT other:Version AND other <> node
WITH node, other, flow ORDER BY other.seq, flow.held, flow.kind, flow.evidence
RETURN node {.run, .seq, .name, .aliases, .role, .command, .tool, .address, .directory, .skill, .existed, label: labels(node)[0]} AS node,
       collect(DISTINCT flow {.kind, .grade, .held, .evidence, run: other.run, seq: other.seq}) AS neighbours
ORDER BY node.run, node.seq
