"""Answers from a copy of a stored graph, which follows the database.

`copy` answers what it can prove to be exact, `follower` keeps it current, and `engine` has Cypher
answer the rest.
"""
