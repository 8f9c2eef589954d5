// Wait until nobody else writes hidden nodes, and hold others off until this transaction ends.
// The lock on the unique key outlasts the node.
CREATE (turn:Store {id: 'hidden'})
DELETE turn
