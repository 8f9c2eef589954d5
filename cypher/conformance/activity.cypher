// What was this run asked to do, and which processes did each tool call start?
// $run: the run's id
// $skills: words by which a call can name a skill; only such calls' results are returned
// $calls: the `seq` of the calls wanted, or null for all calls and the processes that failed
MATCH (run:Run {id: $run})
RETURN
  COLLECT {
    MATCH (call:ToolCall {run: $run} WHERE call.seq >= 0)
    WHERE $calls IS NULL OR call.seq IN $calls
    OPTIONAL MATCH (call)-[:RETURNED]->(result)
    WITH call, collect(result)[-1] AS result
    RETURN call {
      id: elementId(call), .seq, .name, .index, .tool, .command, .evidence,
      input: left(call.input, 100000),
      typed: [(poll)-[:CONTINUES]->(call) | left(poll.input, 100000)],
      continues: EXISTS { (call)-[:CONTINUES]->() },
      processes: COLLECT { MATCH (call)-[:LAUNCHED]->()-[:SPAWNED*0..]->(process) RETURN DISTINCT elementId(process) },
      result: result {
        .index, .failed, .rejected, .exit_code, .evidence,
        text: CASE WHEN any(skill IN $skills WHERE call.input CONTAINS skill) THEN left(result.text, 100000) END
      }
    } AS row ORDER BY call.seq
  } AS calls,
  COLLECT {
    MATCH (message:Message {run: $run} WHERE message.seq >= 0)
    WITH message, [(message)-[:LOADED]->(file) | file.skill][0] AS skill
    RETURN message {
      .index, .role, .evidence, skill: skill,
      text: CASE WHEN message.role = 'user' OR (message.role = 'system' AND size($skills) > 0) THEN left(message.text, 100000) END
    } AS row ORDER BY message.seq
  } AS messages,
  COLLECT {
    UNWIND CASE WHEN $calls IS NULL THEN [$run] END AS whole
    MATCH (process:Process {run: whole, role: 'tool'} WHERE process.seq >= 0)
    WHERE process.exit_code <> 0
    RETURN [elementId(process), process.exit_code]
  } AS failures,
  COLLECT { MATCH (run)-[:RAISED]->(alert:Alert) RETURN [alert.verb, alert.object] } AS alerts
