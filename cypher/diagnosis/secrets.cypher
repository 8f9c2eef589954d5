// Which secrets were read in this run, and which are the worst that can have reached this name?
// $run: the run's id
// $name: a terminal's name
// $limit: the most that are given as having reached it
MATCH (:Run {id: $run})-[:RAISED]->(alert:Alert {class: 'credential-read'})
WITH alert ORDER BY alert.rank
WITH collect(alert) AS alerts
RETURN [alert IN alerts | alert.object] AS names, COLLECT {
  UNWIND alerts AS alert
  WITH alert WHERE EXISTS { (alert)-[:REACHED]->({name: $name}) }
  WITH alert LIMIT $limit
  RETURN COLLECT { MATCH (alert)-[:ABOUT]->(node) RETURN elementId(node) ORDER BY node.seq }[0]
} AS carried
