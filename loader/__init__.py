"""Files to tables to a snapshot, and a snapshot into a store."""
