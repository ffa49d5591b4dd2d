"""Pictures for people who do not write Cypher.

`gathering` asks an engine for a `Scene`, `layout` places its people, and `rendering` fills the
templates. Only what is in the scene can reach the file.
"""
