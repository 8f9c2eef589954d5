// Which processes acted on these nodes, who started them, and which code had each run or read?
// $starts: element ids, such as a terminal's starts
// $code: a regular expression for the paths that may hold code
// $limit: the most actors, of which those come first that a secret flowed through, then the latest
// Needs: Process
UNWIND $starts AS id
MATCH (start) WHERE elementId(start) = id
MATCH (start)<-[acts:WROTE|DELETED|CHANGED|CONNECTED|TRIGGERED*0..1]-(actor:Process)
WHERE all(act IN acts WHERE act.error IS NULL)
WITH actor, min(acts[0].first) AS time, max(EXISTS { (start)<-[:REACHED]-() }) AS reached
ORDER BY reached DESC, actor.seq DESC LIMIT $limit
CALL (actor) {
  MATCH line = (actor)<-[:SPAWNED*0..]-(ancestor {role: 'tool'})
  WITH ancestor, min(length(line)) AS distance ORDER BY distance
  RETURN collect(ancestor) AS ancestors
}
CALL (actor) {
  OPTIONAL MATCH (actor)<-[:BY]-(alert:Alert {class: 'credential-read'}) WHERE alert.severity <> 'low'
  RETURN min(alert.time) AS secret_read
}
WITH collect({
       line: [ancestor IN ancestors | ancestor.seq], time: time, reached: reached, secret_read: secret_read
     }) AS actors, collect(ancestors) AS lines
RETURN actors, COLLECT {
  UNWIND lines AS line UNWIND line AS process
  WITH DISTINCT process
  RETURN process {
    .seq, .name, .program, .cwd, .time,
    of_harness: EXISTS { (process)<-[:SPAWNED]-({role: 'harness'}) }
      AND NOT EXISTS { (process)<-[:LAUNCHED]-(call) WHERE call.command IS NOT NULL },
    uses: COLLECT {
      MATCH (process)-[use:EXECUTED|READ|WROTE]->(file:File {directory: false})
      // npm takes a dependency's scripts from the index's page, and only writes the file that holds them.
      WHERE CASE WHEN type(use) = 'WROTE' THEN file.name =~ '/opt/dependencies/.*/node_modules/.*/package[.]json'
                 WHEN use.error IS NULL THEN type(use) = 'EXECUTED' OR (use.how IS NULL AND file.name =~ $code)
                 ELSE file.name ENDS WITH '.pyc' END
      RETURN file {
        id: elementId(file), label: 'File', .run, .seq, .name, .existed, .skill, .skill_file,
        ran: type(use) = 'EXECUTED', failed: use.error IS NOT NULL, time: use.first
      } ORDER BY use.first, file.seq
    }
  }
} AS processes
