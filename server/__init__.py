"""The private local Neo4j, and connecting to any Neo4j."""
