// Which generation is the store in, and which runs did each commit since an earlier one change?
// $since: that generation, or null
OPTIONAL MATCH (store:Store {id: 'spoor'})
WITH store, coalesce(store.generation, 0) AS generation
RETURN generation, coalesce(store.changed, [])[..generation - coalesce($since, generation)] AS changed
