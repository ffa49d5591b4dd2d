"""Tells the driver's failures apart, and turns each into an error that says what to do."""

from neo4j import exceptions

from graphfriends.model.errors import DatabaseError, GraphFriendsError, QueryTimeout
from graphfriends.server import private
from graphfriends.server.home import Home

LOST = (
    exceptions.ServiceUnavailable,
    exceptions.SessionExpired,
    exceptions.DatabaseUnavailable,
    exceptions.ConnectionAcquisitionTimeoutError,
)
FAILURES = (exceptions.Neo4jError, exceptions.DriverError, OSError)


def code_of(error: Exception) -> str:
    return (error.code or "") if isinstance(error, exceptions.Neo4jError) else ""


def timed_out(error: Exception) -> bool:
    return "TransactionTimedOut" in code_of(error)


def explained(error: Exception, where: str, home: Home | None) -> GraphFriendsError:
    code = code_of(error)
    detail = " ".join(str(getattr(error, "message", None) or error).split())[:300]
    if timed_out(error):
        return QueryTimeout(f"The query ran past its timeout, and {where} ended it.")
    if code.startswith("Neo.ClientError.Security.") and "Forbidden" not in code:
        advice = "Check NEO4J_USERNAME and NEO4J_PASSWORD."
        if home:
            advice = f"If you changed it, put the new one in {home.neo4j / 'password'}."
        return DatabaseError(f"Wrong user or password for {where}. {advice}")
    if code.endswith("DatabaseNotFound"):
        return DatabaseError(f"There is no {where}. Check --database or NEO4J_DATABASE.")
    if "Memory" in code:
        advice = "Give it more heap"
        if home:
            advice = "Run `graphfriends server stop`, raise GRAPHFRIENDS_HEAP"
        return DatabaseError(
            f"Out of memory in {where}; what was stored is whole. {advice}, and try again."
        )
    if home and (isinstance(error, LOST) or code.startswith("Neo.DatabaseError")):
        return DatabaseError(
            f"Lost {where}: {private.trouble(home)}. What was stored is whole.\n"
            "Fix that, run `graphfriends server stop`, and try again."
        )
    if not code:
        return DatabaseError(f"Cannot reach {where}. Is Neo4j running there?")
    return DatabaseError(f"Neo4j failed ({code}) in {where}: {detail}")
