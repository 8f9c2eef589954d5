// End the transaction that bears a mark.
// $mark: see `mark_transaction`
SHOW TRANSACTIONS YIELD transactionId AS marked, metaData WHERE metaData.spoor = $mark
TERMINATE TRANSACTIONS marked YIELD message
RETURN message
