// Are there hidden nodes?
MATCH (node:Hidden)
RETURN count(node) > 0 AS found
