// Which of a terminal's many starts matter most?
// $starts: element ids
// $limit: how many to give
// Those that a secret reached come first. Then each program gets its turn, with its earliest.
UNWIND $starts AS id
MATCH (start) WHERE elementId(start) = id
WITH start ORDER BY start.seq
WITH EXISTS { (start)<-[:REACHED]-() } AS reached,
     COLLECT { MATCH (start)<-[:CONNECTED]-(actor) RETURN actor.program ORDER BY actor.seq LIMIT 1 } AS program, start
WITH reached, program, collect(start) AS alike
UNWIND range(0, size(alike) - 1) AS turn
WITH reached, turn, alike[turn] AS start
RETURN elementId(start) AS id ORDER BY reached DESC, turn, start.seq LIMIT $limit
