// What was said in this run, and what did these tool calls do? The rows are those of `whole`, without flows.
// $run: the run's id
// $calls: the `seq` of the calls wanted, or null for all
// A node that is only the object of an edge comes without its own.
CALL () {
  MATCH (node:Message {run: $run} WHERE node.seq >= 0)
  RETURN node
  UNION
  MATCH (call:ToolCall {run: $run} WHERE call.seq >= 0)
  WHERE $calls IS NULL OR call.seq IN $calls
  UNWIND [call] + [(poll)-[:CONTINUES]->(call) | poll]
         + COLLECT { MATCH (call)-[:LAUNCHED]->()-[:SPAWNED*0..]->(process) RETURN DISTINCT process } AS node
  RETURN node
}
WITH node, [(node)-[edge]->(to) WHERE NOT type(edge) IN ['FLOWS', 'REUSES'] | edge] AS leaving
UNWIND [[node, leaving]] + [edge IN leaving | [endNode(edge), []]] AS each
WITH each[0] AS node, collect(each[1]) AS lists
RETURN labels(node)[0] AS label,
       node {.*, text: CASE WHEN node.role = 'assistant' THEN '' ELSE left(node.text, 100000) END} AS properties,
       [edge IN coalesce([own IN lists WHERE own <> []][0], []) | [type(edge), endNode(edge).seq, properties(edge)]] AS edges
