// Which processes of the tool calls wrote into which pipe?
// $run: the run's id
// Needs: Pipe
MATCH (pipe:Pipe {run: $run} WHERE pipe.seq >= 0)<-[:VERSION_OF*0..1]-()<-[:FLOWS {kind: 'write', held: false}]-(state)
USING INDEX SEEK pipe:Pipe(run, seq)
MATCH (state)-[:VERSION_OF*0..1]->(writer:Process {role: 'tool'})
RETURN elementId(pipe) AS pipe, collect(DISTINCT elementId(writer)) AS writers
