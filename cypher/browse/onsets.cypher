// When does each stretch of this run's nodes begin, earliest first?
// $run: the run's id
// $length: how many values of `seq` make a stretch
MATCH (node:Process|Connection|Message|ToolCall|ToolResult|SensorAlert {run: $run} WHERE node.seq >= 0)
RETURN node.seq / $length * $length AS start, min(coalesce(node.time, 0)) AS time
ORDER BY time, start
