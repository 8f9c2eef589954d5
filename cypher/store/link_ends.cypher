// Which runs are at either end of the links into these files?
// $readers: element ids
UNWIND $readers AS id
MATCH (reader:File)<-[:CARRIED_TO]-(file) WHERE elementId(reader) = id
UNWIND [reader.run, file.run] AS run
RETURN collect(DISTINCT run) AS runs
