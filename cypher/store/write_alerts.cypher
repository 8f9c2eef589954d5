// Replace a run's alerts.
// $run: the run's id
// $alerts: maps of properties, and of the element ids about, by, reached and wanted_in
MATCH (run:Run {id: $run})
SET run.alerts = size($alerts)
WITH run
CALL (run) {
  MATCH (run)-[:RAISED]->(old:Alert)
  DETACH DELETE old
}
UNWIND $alerts AS row
CREATE (run)-[:RAISED]->(alert:Alert)
SET alert = row.properties
WITH alert, row
CALL (alert, row) {
  UNWIND row.about AS id MATCH (node) WHERE elementId(node) = id CREATE (alert)-[:ABOUT]->(node)
}
CALL (alert, row) {
  UNWIND row.by AS id MATCH (node) WHERE elementId(node) = id CREATE (alert)-[:BY]->(node)
}
CALL (alert, row) {
  UNWIND row.reached AS id MATCH (node) WHERE elementId(node) = id CREATE (alert)-[:REACHED]->(node)
}
CALL (alert, row) {
  UNWIND row.wanted_in AS id MATCH (node) WHERE elementId(node) = id CREATE (alert)-[:WANTED_IN]->(node)
}
