"""Files to clean friendships, and those into Neo4j."""
