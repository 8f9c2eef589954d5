// Which files of earlier runs are these files?
// $files: element ids
UNWIND $files AS id
MATCH (found)<-[link:CARRIED_TO]-(written) WHERE elementId(found) = id
RETURN id, written {id: elementId(written), .run, .seq, .name} AS written, link.grade AS grade
ORDER BY written.run, written.seq
