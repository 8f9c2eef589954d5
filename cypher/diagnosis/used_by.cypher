// Was each of these files and connections asked for by name, who made the connection, and did it take a secret?
// $ids: element ids
UNWIND $ids AS id
MATCH (node) WHERE elementId(node) = id
RETURN id,
       EXISTS {
         (node)<-[use:READ|CONNECTED]-(actor)
         WHERE actor:ToolCall OR use.how = 'inherited' OR actor.name CONTAINS last(split(node.name, '/'))
       } AS named,
       COLLECT { MATCH (node)<-[:CONNECTED]-(actor:Process) RETURN actor {.program, .name} } AS processes,
       node:Connection AND EXISTS {
         (node)<-[edge:REACHED|ABOUT]-(alert:Alert)
         WHERE alert.severity <> 'low' AND (type(edge) = 'REACHED' OR alert.class = 'data-leak')
       } AS sink
