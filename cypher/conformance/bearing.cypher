// Which tool calls bear on whether these declared their effects?
// $run: the run's id
// $names: the calls' names
// $skills: words by which a call can name a skill
// Besides themselves: those that can have read a skill, and those that took over their processes.
MATCH (call:ToolCall {run: $run} WHERE call.seq >= 0)
WHERE call.name IN $names OR toLower(call.tool) = 'skill' OR any(skill IN $skills WHERE call.input CONTAINS skill)
WITH call, COLLECT {
  MATCH (call)-[:LAUNCHED]->()-[:SPAWNED*0..]->(process)
  WITH DISTINCT process
  MATCH (process)<-[:LAUNCHED]-(other)
  RETURN other.seq
} AS others
UNWIND [call.seq] + others AS seq
RETURN DISTINCT seq
