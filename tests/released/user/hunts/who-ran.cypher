// Who ran this program?
// Topic: execution
// $program: its base name (default: "curl")
// $run: only this run (default: null)
MATCH (run:Run) WHERE $run IS NULL OR run.id = $run
MATCH (run)-[:CONTAINS]->(process:Process {role: 'tool', program: $program})
RETURN run.id AS run, process.name AS command ORDER BY run, process.seq
