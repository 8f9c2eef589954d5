// What does this run hold? A row for each node, with the edges that leave it within the run.
// $run: the run's id
// $flows: false leaves out the flows
MATCH (:Run {id: $run})-[:CONTAINS]->()<-[:VERSION_OF*0..1]-(node)
RETURN labels(node)[0] AS label, properties(node) AS properties,
       [(node)-[edge]->(to {run: $run}) WHERE $flows OR type(edge) <> 'FLOWS' | [type(edge), to.seq, properties(edge)]] AS edges
