// Mark the files that a run's tools left behind, and find the files whose links that may change.
// $run: the run's id
// $empty: the hash of no bytes, which every run can make
MATCH (run:Run {id: $run})
WITH run, COLLECT {
  MATCH (own:File {run: $run} WHERE own.seq >= 0)-[:HAD_CONTENT {when: 'before'}]->(content) RETURN content
} AS found
CALL (run, found) {
  MATCH (file:File {run: $run, deleted: false, directory: false} WHERE file.seq >= 0)
  // What a trial of `spoor vet` wrote went with its environment.
  WHERE run.trial IS NULL AND EXISTS { (file)<-[wrote:WROTE {role: 'tool'}]-() WHERE wrote.error IS NULL }
    AND (NOT file.name =~ '(?s)/(dev|proc|sys)/.*' OR file.name STARTS WITH '/dev/shm/')
  OPTIONAL MATCH (file)-[:HAD_CONTENT {when: 'after'}]->(content)
  // Bytes that the run itself found lying about are common, not its work.
  WITH run, file, content WHERE content IS NULL OR NOT EXISTS { (file)-[:HAD_CONTENT {when: 'before'}]->(content) }
  SET file.left_at = run.machine + ':' + file.name,
      file.left_content = CASE WHEN NOT content IN found AND content.sha256 <> $empty THEN content.sha256 END
  RETURN collect(file) AS left
}
RETURN COLLECT {
  MATCH (file:File {run: $run, existed: true} WHERE file.seq >= 0)
  WHERE run.machine IS NOT NULL OR EXISTS { (file)-[:HAD_CONTENT]->() }
  RETURN elementId(file) AS id
  UNION
  UNWIND left AS file
  MATCH (:Content {sha256: file.left_content})<-[:HAD_CONTENT {when: 'before'}]-(reader)
  RETURN elementId(reader) AS id
  UNION
  UNWIND [file IN left WHERE file.left_at IS NOT NULL] AS file
  MATCH (reader:File {name: file.name, existed: true})
  RETURN elementId(reader) AS id
} AS readers
