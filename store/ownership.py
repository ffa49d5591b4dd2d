"""The data that graphfriends writes, and so the only data that it may remove unasked.

Each person lists the attributes that are ours, and each block or request of ours has the property
`graphfriends`. Every friendship and dismissal is ours, and a `since` that is a time with a zone.
"""

from graphfriends.cypher.writing import Owned
from graphfriends.model.attributes import OUR_ATTRIBUTES, RULES
from graphfriends.model.links import BLOCKED, DISMISSED, REQUESTED

OWNED = Owned(
    labels=["Person"],
    properties=["name", OUR_ATTRIBUTES],
    links=["FRIEND", DISMISSED],
    marked_links=[BLOCKED, REQUESTED],
)
MARK_LABEL, DATED_LABEL, FORGOTTEN_LABEL, GATE_LABEL, MODEL_LABEL = OTHER_LABELS = [
    "GraphfriendsLoad",
    "GraphfriendsDated",
    "GraphfriendsForgotten",
    "GraphfriendsGate",
    "GraphfriendsModel",
]
# Everything that a single edit can be the first to use, but for the names of attributes.
EDITS_WRITE = Owned(
    labels=[*OWNED.labels, FORGOTTEN_LABEL],
    properties=[*OWNED.properties, "graphfriends", "since", "shut", "salt", "hash", *RULES],
    links=[*OWNED.links, *OWNED.marked_links],
    marked_links=[],
)
CONSTRAINT = "graphfriends_person_name"
