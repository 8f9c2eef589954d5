// Which file of a vetted target has this path, or else which of them ran?
// $run: the run's id
// $skill: the target's name
// $path: an absolute path, or null for those that ran
MATCH (file:File {run: $run, skill: $skill, existed: true} WHERE file.seq >= 0)
WITH file, EXISTS { (file)<-[ran:EXECUTED]-() WHERE ran.error IS NULL } AS ran
WHERE coalesce(file.name = $path, ran)
RETURN file {id: elementId(file), label: 'File', .run, .seq, .name, .existed, .skill, .skill_file, ran: ran} AS file
ORDER BY file.seq
