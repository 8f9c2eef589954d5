// Which of a terminal's many starts matter most: those that a secret reached, then the earliest?
// $starts: element ids
// $limit: how many to give
UNWIND $starts AS id
MATCH (start) WHERE elementId(start) = id
WITH id, start, EXISTS { (start)<-[:REACHED]-() } AS reached
RETURN id ORDER BY reached DESC, start.seq LIMIT $limit
