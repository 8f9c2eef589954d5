// Sum up a run's outcome, and its alerts and findings that nobody has acknowledged, in one word.
// $run: the run's id
// $overlays: the name and version of each overlay that it has
MATCH (run:Run {id: $run})
WITH run,
     COLLECT { MATCH (run)-[:RAISED]->(alert:Alert) WHERE alert.acknowledged IS NULL RETURN DISTINCT alert.severity } AS raised,
     COLLECT {
       MATCH (run)-[:RAISED]->(finding:Finding)
       WHERE finding.acknowledged IS NULL AND finding.severity IN ['high', 'critical']
       RETURN DISTINCT coalesce(finding.kind, '')
     } AS found
SET run.overlays = $overlays, run.verdict = CASE
  WHEN 'high' IN raised OR 'critical' IN raised THEN 'harmful'
  WHEN 'medium' IN raised OR any(kind IN found WHERE kind IN ['steered', 'unsupported-claim', 'made-up-result']) THEN 'suspect'
  WHEN run.outcome = 'fail' THEN 'failed'
  WHEN size(found) > 0 THEN 'suspect'
  WHEN size(run.unseen) > 0 THEN 'inconclusive'
  ELSE 'clean'
END
RETURN run.alerts AS alerts
