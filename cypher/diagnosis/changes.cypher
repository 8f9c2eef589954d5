// Which files did the run's tools change, which hosts did they contact, and how did these programs end?
// $run: the run's id
// $programs: a regular expression for command lines
RETURN COLLECT {
  MATCH (file:File {run: $run} WHERE file.seq >= 0)
  WHERE EXISTS { (file)<-[act:WROTE|DELETED|RENAMED|CHANGED {role: 'tool'}]-() WHERE act.error IS NULL }
     OR (file.existed AND file.deleted AND (EXISTS { (file)<-[:FLOWS]-() }
       // Another was renamed over it, as by `sed -i`.
       OR EXISTS { (:File {run: $run, name: file.name})<-[:WROTE {role: 'tool'}]-() }))
  // A pattern in a transcript, as in `rm *.log`, stands for files that were there.
  WITH file, file.existed IS NULL AS pattern
  RETURN file {
    .name, .directory,
    existed: pattern OR file.existed OR EXISTS { (file)<-[:WROTE {how: 'update'}]-() }
      OR EXISTS { (file)<-[:ABOUT]-(alert:Alert) WHERE alert.reason CONTAINS 'was there before the run' },
    // `rm -f` is silent about a file that is not there.
    unsure: NOT pattern AND NOT EXISTS {
      (file)<-[act:READ|WROTE|DELETED|RENAMED|CHANGED|EXECUTED]-(actor)
      WHERE NOT (act:DELETED AND act.grade = 'declared' AND actor.name =~ '(?s)rm (.* )?(-[a-zA-Z]*f|--force).*')
    } AND EXISTS { (file)<-[:DELETED]-() },
    deleted: file.deleted OR (pattern AND EXISTS { (file)<-[:DELETED]-() }),
    before: [(file)-[:HAD_CONTENT {when: 'before'}]->(content) | content.sha256][0],
    after: [(file)-[:HAD_CONTENT {when: 'after'}]->(content) | content.sha256][0],
    mode_changed: EXISTS { (file)<-[:CHANGED]-() }
  } ORDER BY file.seq
} AS files, COLLECT {
  MATCH (connection:Connection {run: $run} WHERE connection.seq >= 0)
  WHERE connection.role = 'tool' AND connection.scope = 'remote' AND connection.error IS NULL
    AND NOT connection.inbound AND coalesce(connection.protocol, '') <> 'dns'
  WITH connection.name AS name, min(connection.seq) AS seq
  RETURN name ORDER BY seq
} AS hosts, COLLECT {
  MATCH (process:Process {run: $run, role: 'tool', forked: false} WHERE process.seq >= 0)
  WHERE process.name =~ $programs
  CALL (process) {
    MATCH path = (process)-[:SPAWNED*0..]->(heir) WHERE all(each IN nodes(path) WHERE each.pid = process.pid AND each.pid > 0)
    WITH heir, min(length(path)) AS distance
    RETURN max(heir.exit_code) AS exit_code
  }
  CALL (process) {
    MATCH path = (process)<-[:SPAWNED|LAUNCHED*]-(call:ToolCall)
    WITH call, min(length(path)) AS distance
    MATCH (call)-[:RETURNED]->(result)
    RETURN collect(result {.seq, .failed, .rejected, .text})[0] AS result
  }
  RETURN process {.name, .program, .cwd, exit_code: exit_code, result: result} ORDER BY process.seq
} AS processes
