// Let another transaction find this one.
// $mark: a random text
CALL tx.setMetaData({spoor: $mark})
