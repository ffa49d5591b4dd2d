"""Every Cypher statement, one a `.cypher` file, with a typed function each.

`asking`, `scanning`, `writing` and `marking` hold the functions. The files in `explore` and
`whole_graph` are for pasting into Neo4j Browser. A file's header gives its purpose and a `:param`
line to try it with.
"""
