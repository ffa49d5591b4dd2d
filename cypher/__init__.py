"""Every Cypher statement, one a `.cypher` file, with a typed function each.

Each folder has a module of the same name, except `explore` and `whole_graph`, whose files are for
pasting into Neo4j Browser. A file's header gives its purpose and a `:param` line to try it with.
"""
