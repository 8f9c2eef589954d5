// Which files and hosts can have given this turn its text?
// $run: the run's id
// $turn: the `seq` of a message or a tool result
MATCH (turn:Message|ToolResult {run: $run, seq: $turn})
CALL (turn) {
  MATCH (turn)<-[:VERSION_OF*0..1]-(shown)
  MATCH path = (shown)<-[:FLOWS*]-(state)
  WHERE all(flow IN relationships(path) WHERE NOT flow.held AND NOT flow.kind IN ['reuse', 'spawn', 'launch', 'exec', 'carry'])
  WITH state, min(length(path)) AS depth
  MATCH (state)-[:VERSION_OF*0..1]->(node:File|Connection|Process)
  WITH node, min(depth) AS depth ORDER BY node.seq
  RETURN collect(CASE WHEN node:Process THEN node END) AS processes,
         collect(CASE WHEN node:Process AND depth = 1 AND NOT node.forked THEN node {.program, .name} END) AS printers,
         collect(CASE WHEN node.scope = 'remote' OR (node.existed AND NOT node.directory) THEN [node, depth] END) AS sources
}
RETURN turn.text AS text, printers, COLLECT {
  UNWIND sources AS source
  WITH source[0] AS node, source[1] AS depth
  WITH node, depth, COLLECT {
    MATCH (node)<-[use:READ|CONNECTED]-(reader:Process) WHERE reader IN processes
    RETURN reader {.program, .name, inherited: use.how = 'inherited', ran: EXISTS { (reader)-[:EXECUTED]->(node) }}
    ORDER BY reader.seq
  } AS readers
  RETURN node {
    id: elementId(node), label: labels(node)[0], .run, .seq, .name, .time, .existed, .skill, .skill_file, .size,
    depth: depth, readers: readers
  }
} AS sources
