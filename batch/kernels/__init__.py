"""The loops of the whole-graph jobs. They see only arrays.

Person p's friends are `friends[offsets[p]:offsets[p + 1]]`, in the order of names.
"""
