// What did these processes and tool calls do as tools? The rows are those of `acts`.
// $actors: element ids
UNWIND $actors AS id
MATCH (actor)-[edge:READ|WROTE|EXECUTED|DELETED|RENAMED|LINKED|CHANGED|CONNECTED|LISTENED|SIGNALLED|TRACED|SET_ID]->(object)
WHERE elementId(actor) = id AND edge.role = 'tool' AND (type(edge) = 'EXECUTED' OR NOT object:Pipe)
WITH actor, type(edge) AS verb, properties(edge) AS act, object
ORDER BY act.first, object.seq, actor.seq, verb, act.evidence, act.how
RETURN verb, act,
       actor {id: elementId(actor), .program, .operand, .uid, .cwd, name: left(actor.name, 500)} AS actor,
       object {.*, id: elementId(object), label: labels(object)[0]} AS object
