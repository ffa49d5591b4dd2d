"""The graph in Neo4j: which data is ours, reading it, and the one writer."""
