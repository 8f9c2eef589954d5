// What were these calls given, what had the user and the harness written, and which results came before?
// $run: the run's id
// $calls: element ids
// $limit: the most results, from the latest
// Needs: ToolResult
UNWIND $calls AS id
MATCH (call:ToolCall) WHERE elementId(call) = id AND call.command IS NULL
WITH collect(call.input) AS inputs, min(call.seq) AS seq WHERE size(inputs) > 0
RETURN inputs, COLLECT {
  MATCH (message:Message {run: $run} WHERE message.seq < seq)
  WHERE message.role <> 'assistant' AND NOT EXISTS { (message)-[:LOADED]->() }
  RETURN message.text
} AS given, COLLECT {
  MATCH (result:ToolResult {run: $run} WHERE result.seq < seq)
  RETURN result {
    id: elementId(result), label: 'ToolResult', .run, .seq, .name, .tool, .role, .skill, .text,
    asked: [(result)<-[:RETURNED]-(call) | call.input][0]
  } ORDER BY result.seq DESC LIMIT $limit
} AS results
