// What did each of these trials use, and what did it raise?
// $runs: the runs' ids
UNWIND $runs AS id
MATCH (run:Run {id: id})
CALL (run) {
  MATCH (run)-[:RAISED]->(each:Alert|Finding)
  // The target's script that is nearest to the act.
  CALL (each) {
    MATCH (each)-[:BY]->(actor:Process)
    MATCH path = (actor)<-[:SPAWNED*0..]-(forebear)
    WITH forebear, min(length(path)) AS distance
    MATCH (forebear)-[:EXECUTED]->(file:File) WHERE file.skill IS NOT NULL AND file.existed
    WITH file ORDER BY distance, file.seq
    RETURN collect(file.name)[0] AS script
  }
  WITH each {
    .class, .severity, .object, .reason, .impact, .wanted_by, .wanted_because, .acknowledged, .rank,
    rule: coalesce(each.rule, each.kind), finding: each:Finding, script: script,
    wanted_in: [(each)-[:WANTED_IN]->(file:File) | file.name][0]
  } AS row ORDER BY row.finding, row.rank, row.rule
  RETURN collect(row) AS raised
}
RETURN id AS run, run.gaps AS gaps, run.unseen AS unseen, raised,
  COLLECT { MATCH (run)-[:HAS]->(leaf:Resource {type: 'files'}) RETURN leaf.name } AS files,
  COLLECT {
    MATCH (process:Process {run: id, role: 'tool'} WHERE process.seq >= 0)-[act:EXECUTED]->(file:File)
    // The first process is the shell in which spoor starts the trial.
    WHERE act.error IS NULL AND EXISTS { (process)<-[:SPAWNED|LAUNCHED]-(parent WHERE parent:ToolCall OR parent.role = 'tool') }
    RETURN DISTINCT coalesce(act.spelled, file.name)
  } AS programs,
  COLLECT {
    MATCH (connection:Connection {run: id, role: 'tool', scope: 'remote'} WHERE connection.seq >= 0)
    WHERE NOT connection.inbound
    RETURN DISTINCT connection.name
  } AS hosts
