"""Reads friend lists as people have them, in three stages.

1. Bytes: `folders` and `sources` find the files, and stream them.
2. Cells: `documents` gives each file as blocks of `Rows`. Text is cut by `scan`, at what
   `separators` finds; typed cells come uncut from `frames`, `json_shapes` and `graph_formats`.
3. Roles: `decide` lists the readings of the first block, tests each, and gives a `Dialect` if
   exactly one is left. `parser` applies it; `filters` and `flags` say which rows are friendships.
"""
