"""Tells the driver's failures apart, and turns each into an error that says what to do."""

import ssl
from collections.abc import Iterator

from neo4j import exceptions

from graphfriends.model.errors import (
    DatabaseError,
    Forbidden,
    GraphFriendsError,
    QueryTimeout,
    WrongType,
    stored,
)
from graphfriends.server import private
from graphfriends.server.home import Home

LOST = (
    exceptions.ServiceUnavailable,
    exceptions.SessionExpired,
    exceptions.DatabaseUnavailable,
    exceptions.ConnectionAcquisitionTimeoutError,
    exceptions.ResultFailedError,  # the connection was lost while a failure was being cleared
    exceptions.NotALeader,
    exceptions.ForbiddenOnReadOnlyDatabase,  # what a cluster's former leader answers
)
FAILURES = (exceptions.Neo4jError, exceptions.DriverError, OSError)


def code_of(error: Exception) -> str:
    return (error.code or "") if isinstance(error, exceptions.Neo4jError) else ""


def is_deadlock(error: Exception) -> bool:
    return code_of(error).endswith("DeadlockDetected")


def timed_out(error: Exception, is_overdue: bool = False) -> bool:
    """A statement that is ended while it waits for a lock is not told why."""
    code = code_of(error)
    was_ended = code.endswith(("LockClientStopped", "Terminated"))
    return (
        "TransactionTimedOut" in code
        or "LockAcquisitionTimeout" in code
        or (was_ended and is_overdue)
    )


def explained(error: Exception, where: str, home: Home | None) -> GraphFriendsError:
    code = code_of(error)
    if timed_out(error):
        return timeout_in(where)
    if code.startswith("Neo.ClientError.Security.") and "Forbidden" not in code:
        return DatabaseError(_why_not_signed_in(code, where, home))
    if code.endswith("DatabaseNotFound"):
        return DatabaseError(f"There is no {where}. Check --database or NEO4J_DATABASE.")
    if "Memory" in code:
        advice = "Give it more heap"
        if home:
            advice = f"Run `graphfriends server stop{home.as_option}`, raise GRAPHFRIENDS_HEAP"
        return DatabaseError(
            f"Out of memory in {where}; what was stored is whole. {advice}, and try again."
        )
    if home and (isinstance(error, LOST) or code.startswith("Neo.DatabaseError")):
        return DatabaseError(
            f"Lost {where}: {private.trouble(home)}. What was stored is whole.\n"
            f"Fix that, run `graphfriends server stop{home.as_option}`, and try again."
        )
    if not code:
        return DatabaseError(f"Cannot reach {where}. {_why_unreachable(error)}")
    detail = " ".join(str(getattr(error, "message", None) or error).split())[:300]
    detail = stored(detail, "the server's own log has the details.")
    if code.endswith("Statement.TypeError"):
        return WrongType(f"A value in {where} is of the wrong type: {detail}")
    if "Forbidden" in code or "ReadOnly" in code:
        return Forbidden(f"That is not allowed in {where}: {detail}")
    return DatabaseError(f"Neo4j failed ({code}) in {where}: {detail}")


def timeout_in(where: str) -> QueryTimeout:
    return QueryTimeout(f"The query ran past its timeout, and {where} ended it.")


def _why_not_signed_in(code: str, where: str, home: Home | None) -> str:
    if code.endswith("CredentialsExpired"):
        place = home.neo4j / "password" if home else "NEO4J_PASSWORD"
        return (
            f"The password for {where} is right, but must be changed before it is used. Sign in "
            f"with Neo4j Browser or cypher-shell to choose a new one, and put that in {place}."
        )
    if code.endswith("AuthenticationRateLimit"):
        return f"There were too many wrong passwords for {where}. Wait a little, and try again."
    advice = "Check NEO4J_USERNAME and NEO4J_PASSWORD."
    if home:
        advice = f"If you changed it, put the new one in {home.neo4j / 'password'}."
    return f"Wrong user or password for {where}. {advice}"


def _why_unreachable(error: Exception) -> str:
    causes = list(_causes(error))
    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return (
                f"Its certificate is not trusted: {cause.verify_message.rstrip('.')}. Use the host "
                "name that it is for, and set SSL_CERT_FILE to its signer's certificate."
            )
    if any(isinstance(cause, ssl.SSLError) for cause in causes):
        return "No encrypted connection could be made. Check that this port serves Bolt with TLS."
    slow = (TimeoutError, exceptions.ConnectionAcquisitionTimeoutError)
    if any(isinstance(cause, slow) for cause in causes):
        return "It did not answer in time: the link is slow or blocked, or that is no Bolt port."
    return "Is Neo4j running there?"


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    if error is not None:
        yield error
        for member in error.exceptions if isinstance(error, BaseExceptionGroup) else ():
            yield from _causes(member)
        yield from _causes(error.__cause__ or error.__context__)
