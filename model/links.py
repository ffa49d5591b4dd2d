"""The types of relationship: friendship, and the links that every engine honours unasked."""

from typing import Literal

LinkKind = Literal["blocks", "requests", "dismissals"]

FRIEND = "FRIEND"
BLOCKED, REQUESTED, DISMISSED = LINK_TYPES = ("BLOCKED", "REQUESTED", "DISMISSED")
# These keep two people apart whichever of them made the link.
BOTH_WAYS = (BLOCKED, REQUESTED)
TYPE_OF = {"blocks": BLOCKED, "requests": REQUESTED, "dismissals": DISMISSED}
