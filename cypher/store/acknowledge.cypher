// Mark which of a run's alerts and findings are acknowledged, and no others.
// $run: the run's id
// $reasons: the reason for each, by its element id
MATCH (run:Run {id: $run})
CALL (run) {
  MATCH (run)-[:RAISED]->(raised)
  SET raised.acknowledged = $reasons[elementId(raised)]
}
RETURN run.overlays AS overlays
