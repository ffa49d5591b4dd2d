// The transactions that are ending. One may be in the log already, and not yet show in the graph.
// :param {}
SHOW TRANSACTIONS YIELD transactionId, status
WHERE status = 'Closing'
RETURN collect(transactionId) AS ids
