// Count a commit, and note the runs that it changes.
// $runs: their ids, one to a line
// $kept: how many commits are remembered
MATCH (store:Store {id: 'spoor'})
SET store.generation = coalesce(store.generation, 0) + 1,
    store.changed = ([$runs] + coalesce(store.changed, []))[..$kept]
