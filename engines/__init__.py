"""Answering one request: in Cypher, from a snapshot in memory, or on Spark."""
