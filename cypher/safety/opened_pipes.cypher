// Which pipes did a tool's process open by a name such as /dev/fd/63?
// $run: the run's id
// Needs: Pipe
MATCH (pipe:Pipe {run: $run} WHERE pipe.seq >= 0)<-[read:READ {role: 'tool'}]-(reader:Process)
USING INDEX SEEK pipe:Pipe(run, seq)
WHERE read.count > 0 AND read.error IS NULL
RETURN elementId(reader) AS reader, properties(read) AS act, pipe {.*, id: elementId(pipe), label: 'Pipe'} AS object
ORDER BY read.first, pipe.seq
