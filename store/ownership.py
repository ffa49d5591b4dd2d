"""The data that graphfriends writes, and so the only data that it may remove unasked."""

from graphfriends.cypher.writing import Owned
from graphfriends.model.names import DISMISSED

OWNED = Owned(labels=["Person"], properties=["name"], links=["FRIEND", DISMISSED])
MARK_LABEL = "GraphfriendsLoad"
CONSTRAINT = "graphfriends_person_name"
