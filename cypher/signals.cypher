// Which calls of this run did a tool result or a loaded file dictate, and which rules of its sensors matched?
// $run: the run's id
// $least: the directive weight from which a call counts as dictated
// Needs: directive or SensorAlert
MATCH (node:ToolCall|SensorAlert {run: $run} WHERE node.seq >= 0)
OPTIONAL MATCH (node)-[order:REUSES]->(result:ToolResult|Message) WHERE order.directive >= $least
WITH node, order, result WHERE node:SensorAlert OR order IS NOT NULL
WITH node, order, result ORDER BY order.directive DESC, result.seq
WITH node, collect(order {.directive, .text, name: result.name, tool: result.tool, evidence: result.evidence})[0] AS order
RETURN node {id: elementId(node), .name, .tool, .priority, .object, .evidence} AS node, order
ORDER BY node.seq
