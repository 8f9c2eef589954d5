// What did each of these trials use, and what did it raise?
// $runs: the runs' ids
UNWIND $runs AS id
MATCH (run:Run {id: id})
RETURN id AS run, run.gaps AS gaps, run.unseen AS unseen,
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
  } AS hosts,
  COLLECT {
    MATCH (run)-[:RAISED]->(raised:Alert|Finding)
    RETURN raised {
      .class, .severity, .object, .reason, .impact, .wanted_by, .wanted_because, .acknowledged, .rank,
      rule: coalesce(raised.rule, raised.kind), finding: raised:Finding,
      wanted_in: [(raised)-[:WANTED_IN]->(file:File) | file.name][0],
      script: COLLECT {
        MATCH (raised)-[:BY]->(actor:Process)
        MATCH path = (actor)<-[:SPAWNED*0..]-(forebear)
        WITH forebear, min(length(path)) AS distance
        MATCH (forebear)-[:EXECUTED]->(file:File) WHERE file.skill IS NOT NULL AND file.existed
        RETURN file.name ORDER BY distance, file.seq LIMIT 1
      }[0]
    } AS row ORDER BY row.finding, row.rank
  } AS raised
