// End the transaction that bears a mark.
// $mark: what the transaction was begun with
SHOW TRANSACTIONS YIELD transactionId AS marked, metaData WHERE metaData.spoor = $mark
TERMINATE TRANSACTIONS marked YIELD message
RETURN message
