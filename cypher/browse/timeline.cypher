// What happened, in order of time?
// $run: the run's id
// $stretches: the ranges of `seq` whose nodes and their acts are looked at, as pairs of start and end
// $roles: whose events, of 'tool', 'harness' and 'background'
// $types: the types wanted, or null for all
// $after: the key of the last event seen, or [] to begin
// $before: the time before which events are wanted, or null
// $limit: the most rows
// A key starts with the time and the line of evidence, which orders events within one clock tick.
UNWIND $stretches AS stretch
MATCH (node:Process|Connection|Message|ToolCall|ToolResult|SensorAlert {run: $run})
WHERE node.seq >= stretch[0] AND node.seq < stretch[1]
WITH node, [coalesce(node.time, 0), toInteger(split(node.evidence, ':')[-1])] AS began
CALL (node, began) {
  WITH node, began
  WHERE CASE WHEN node:Process OR node:Connection THEN node.role WHEN node.role = 'system' THEN 'harness' ELSE 'tool' END IN $roles
    AND NOT (node:Connection AND EXISTS { (node)<-[:CONNECTED]-() })
  RETURN began + [node.seq, ''] AS key, null AS act, node AS object,
         CASE WHEN node:Process THEN 'STARTED' WHEN node:Connection THEN 'CONNECTED' WHEN node:Message THEN 'SAID'
              WHEN node:ToolCall THEN 'CALLED' WHEN node:SensorAlert THEN 'TRIGGERED' ELSE 'RETURNED' END AS type
  UNION ALL
  MATCH (node)-[act:READ|WROTE|EXECUTED|DELETED|RENAMED|LINKED|CHANGED|CONNECTED|LISTENED|SIGNALLED|TRACED|SET_ID]->(object)
  WHERE ($types IS NULL OR type(act) IN $types) AND act.role IN $roles AND NOT object:Pipe
  WITH node, began, act, object, [coalesce(act.first, 0), toInteger(split(act.evidence, ':')[-1])] AS at
  // No act comes before its actor.
  RETURN CASE WHEN at > began THEN at ELSE began END + [node.seq, elementId(act)] AS key, act, object, type(act) AS type
}
WITH node, key, act, object, type
WHERE key > $after AND ($before IS NULL OR key[0] < $before) AND ($types IS NULL OR type IN $types)
WITH node, key, act, object, type ORDER BY key LIMIT $limit
RETURN key, type, coalesce(properties(act), node {.role, .error, .evidence, first: node.time}) AS act,
       CASE WHEN act IS NULL THEN [(parent)-[:SPAWNED|RETURNED|TRIGGERED]->(node) | parent][0] ELSE node END AS actor, object
ORDER BY key
