// What are these nodes, and which tool call acted on each, or started it?
// $ids: element ids
// Of several calls the latest is given.
UNWIND $ids AS id
MATCH (node) WHERE elementId(node) = id
CALL (node) {
  MATCH (node)<-[:WROTE|DELETED|CHANGED|CONNECTED|TRIGGERED*0..1]-(actor:Process|ToolCall)
  MATCH path = (actor)<-[:SPAWNED|LAUNCHED*0..]-(call:ToolCall)
  WITH call, min(length(path)) AS distance ORDER BY call.seq DESC
  RETURN collect(call)[0] AS call
}
RETURN node {
         id: id, label: labels(node)[0], .run, .seq, .name, .time, .existed, .skill, .skill_file, .role, .tool,
         .program, .forked, .command, .evidence
       } AS node,
       call {
         id: elementId(call), label: 'ToolCall', .run, .seq, .name, .skill, .role, .tool, .program, .forked, .command, .evidence
       } AS call
