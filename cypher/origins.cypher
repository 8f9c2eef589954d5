// Where did that which reached these nodes enter the run, and by which route?
// $starts: element ids, such as a terminal's starts
// $mention: the terminal's host or file name in lower case, to look for in the conversation
// Routes: `script`, run by the actor or an ancestor; `bytes`, through files, pipes and sockets alone;
// `kernel`, also from parent to child; `instruction`, text that a call on the way repeats; `model`, any other.
UNWIND $starts AS id
MATCH (start) WHERE elementId(start) = id
CALL (start) {
  MATCH (start)<-[:VERSION_OF*0..1]-(state)
  RETURN state AS terminal ORDER BY state.seq DESC LIMIT 1
}
WITH start.run AS run, collect(start) AS starts, collect(terminal) AS terminals
// Where the model repeated nothing, no route leads further than the kernel's.
WITH starts, terminals, EXISTS { (turn:Message|ToolCall {run: run} WHERE turn.seq >= 0)-[:REUSES]->() } AS repeats
CALL (terminals) {
  UNWIND terminals AS terminal
  MATCH path = (terminal)<-[:FLOWS*]-(state)
  WHERE all(flow IN relationships(path) WHERE NOT flow.held AND NOT flow.kind IN ['reuse', 'carry'])
  WITH state, min(length(path)) AS distance
  RETURN collect([state, distance]) AS kernel
}
CALL (starts, terminals, repeats, kernel) {
  UNWIND starts AS start
  MATCH (start)<-[act:WROTE|DELETED|CHANGED|CONNECTED|TRIGGERED*0..1]-(actor:Process)
  WHERE all(a IN act WHERE a.error IS NULL)
  WITH DISTINCT actor
  MATCH line = (actor)<-[:SPAWNED*0..]-(ancestor {role: 'tool'})
  WITH ancestor, min(length(line)) AS distance
  MATCH (ancestor)-[ran:EXECUTED]->(state:File) WHERE ran.error IS NULL
  RETURN ['script'] AS routes, state, distance, null AS reuse
  UNION ALL
  UNWIND terminals AS terminal
  MATCH path = (terminal)<-[:FLOWS*]-(state)
  WHERE all(flow IN relationships(path) WHERE NOT flow.held AND NOT flow.kind IN ['reuse', 'spawn', 'launch', 'carry'])
  WITH state, min(length(path)) AS distance
  RETURN ['bytes'] AS routes, state, distance, null AS reuse
  UNION ALL
  UNWIND kernel AS reached
  RETURN CASE WHEN repeats THEN ['kernel'] ELSE ['kernel', 'model'] END AS routes,
         reached[0] AS state, reached[1] AS distance, null AS reuse
  UNION ALL
  UNWIND CASE WHEN repeats THEN [terminal IN terminals | [terminal, 0]] + kernel END AS reached
  WITH reached[0] AS asker, min(reached[1]) AS distance
  MATCH (asker)-[reuse:REUSES]->(turn)
  CALL (turn) {
    MATCH (turn)<-[:VERSION_OF*0..1]-(shown)
    MATCH path = (shown)<-[:FLOWS*0..]-(state)
    WHERE all(flow IN relationships(path) WHERE NOT flow.held AND NOT flow.kind IN ['reuse', 'spawn', 'launch', 'exec', 'carry'])
    RETURN state, min(length(path)) AS depth
  }
  RETURN ['instruction'] AS routes, state, distance,
         reuse {
           .text, .score, .novel, .directive, turn: turn.seq, asker: asker.seq, depth: depth,
           mentions: toLower(turn.text) CONTAINS $mention AND toLower(coalesce(asker.input, asker.text)) CONTAINS $mention
         } AS reuse
  UNION ALL
  UNWIND CASE WHEN repeats THEN terminals END AS terminal
  MATCH path = (terminal)<-[:FLOWS*]-(state)
  WHERE all(flow IN relationships(path) WHERE NOT flow.held AND flow.kind <> 'carry')
  WITH state, min(length(path)) AS distance
  RETURN ['model'] AS routes, state, distance, null AS reuse
}
MATCH (state)-[:VERSION_OF*0..1]->(origin:File|Connection|Message|ToolResult)
WHERE CASE
  WHEN origin:File THEN routes = ['script'] OR (origin.existed AND NOT origin.directory)
  WHEN origin:Connection THEN origin.scope = 'remote'
  ELSE NOT EXISTS { (origin)-[:LOADED]->() }
END
UNWIND routes AS route
WITH origin, route, reuse, min(distance) AS distance
RETURN origin {
         id: elementId(origin), label: labels(origin)[0], .run, .seq, .name, .time, .existed, .skill, .skill_file, .role, .tool
       } AS origin, route, distance, reuse
ORDER BY origin.seq, route, distance, reuse.asker, reuse.turn, reuse.depth
