"""Starts, finds and stops the private server."""

import logging
import os
import re
import shutil
import socket
import time
from contextlib import ExitStack, suppress
from dataclasses import replace

from graphfriends.formats.progress import progress
from graphfriends.model.errors import DatabaseError
from graphfriends.server import java, staging
from graphfriends.server.home import LOOPBACK, Home, Instance
from graphfriends.server.settings import write_settings
from graphfriends.server.swap import finish_swap

START_SECONDS = 180
STOP_SECONDS = 120
# A port can be taken between choosing it and binding it.
START_ATTEMPTS = 3


def running(home: Home) -> Instance | None:
    instance = home.last_instance()
    if instance is None:
        return None
    # A command that failed or was killed just after the launch has not recorded the pid.
    for process in java.processes(instance.token, home.neo4j, instance.pid):
        return replace(instance, pid=process.pid)
    return None


def has_crashed(home: Home) -> bool:
    """Did the last server end without `stop`?"""
    instance = home.last_instance()
    return instance is not None and instance.ready and running(home) is None


def ensure_running(home: Home) -> Instance:
    home.check_version()
    instance = running(home)
    if instance and instance.ready and home.is_current():
        if staging.leftovers(home):
            with suppress(DatabaseError), home.locked(wait=False):  # held while a load lives
                staging.discard_leftovers(home)
        return instance
    with home.locked():
        return start(home)


def start(home: Home, announce: bool = True) -> Instance:
    """Start the server unless it runs. The caller holds the home's lock."""
    instance = running(home)
    if instance and instance.ready:
        return instance
    if instance is None:
        finish_swap(home)
        staging.discard_leftovers(home)
        ensure_password(home)
    with progress("Starting Neo4j"):
        for _ in range(START_ATTEMPTS):
            instance = instance or _launch(home)
            if _came_up(home, instance):
                break
            instance = None
            if "already in use" not in home.log.read_text("utf-8", "replace"):
                break
    if instance is None:
        raise DatabaseError(
            f"The private Neo4j did not start: {java.cause_in(home.log)}\n"
            f"`graphfriends server logs{home.as_option}` shows more."
        )
    instance = replace(instance, ready=True)
    home.save_instance(instance)
    java.archive_classes()
    if announce:
        logging.getLogger("graphfriends").warning(
            f"Started a private Neo4j at {instance.uri}. It keeps running; stop it with "
            f"`graphfriends server stop{home.as_option}`."
        )
    return instance


def ensure_password(home: Home) -> None:
    if home.password():
        return
    if (home.data / "databases" / "system").exists():
        # Only accounts live there, and without the password nobody could sign in.
        for folder in ("databases", "transactions"):
            shutil.rmtree(home.data / folder / "system", ignore_errors=True)
    password = os.urandom(16).hex()
    write_settings(home.neo4j)
    java.run_admin(home.neo4j, ["dbms", "set-initial-password", password])
    home.save_password(password)


def stop(home: Home) -> bool:
    """Stop the server, and return whether it ran. The caller holds the home's lock."""
    instance = running(home)
    if instance is None:
        return False
    with suppress(OSError):  # a full disk is a reason to stop
        home.save_instance(replace(instance, ready=False))
    for process in java.processes(instance.token, home.neo4j, instance.pid):
        java.end(process, STOP_SECONDS)  # if it is killed, the next start recovers from the log
    return True


def await_end(home: Home) -> None:
    """Return once the server has been stopped, or raise if it crashes."""
    while True:
        time.sleep(0.5)
        if running(home) is None:
            with home.locked():  # a first load restarts it, and holds this meanwhile
                if has_crashed(home):
                    raise DatabaseError(f"The private Neo4j has ended: {trouble(home)}.")
                if running(home) is None:
                    return


def trouble(home: Home) -> str:
    """Say why a server that was running has stopped answering."""
    with suppress(OSError):
        recent = home.log.with_name("debug.log").read_text("utf-8", "replace")[-100_000:]
        recent = recent.rpartition("VM Arguments")[2]  # not what earlier runs logged
        recent += home.log.read_text("utf-8", "replace")
        if re.search(r"\.OutOf\w*MemoryError", recent):
            return "it ran out of memory (GRAPHFRIENDS_HEAP sets how much it has)"
        if java.disk_is_full(home.neo4j):
            return "the disk is full"
        if running(home) and (failures := re.findall(r"IOException: (.+)", recent)):
            return f"it cannot write to the disk ({failures[-1]})"
    has_failed = running(home) or has_crashed(home)
    return (
        f"it failed (see `graphfriends server logs{home.as_option}`)"
        if has_failed
        else "it was stopped"
    )


def _free_ports(*preferred: int) -> list[int]:
    """Keep the ports of last time where they are free, so that saved addresses stay right."""
    with ExitStack() as held:
        ports = []
        for port in preferred:
            probe = held.enter_context(socket.socket())
            if os.name == "posix":  # as Java does; on Windows it would take a port in use
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind((LOOPBACK, port))
            except OSError:
                probe.bind((LOOPBACK, 0))
            probe.listen()
            ports.append(probe.getsockname()[1])
        return ports


def _launch(home: Home) -> Instance:
    last, folder = home.last_instance(), str(home.neo4j.resolve())
    # A copy has the original's password, so on its ports it would get the original's clients.
    is_same_home = last and last.folder in ("", folder)
    ports = (last.bolt_port, last.http_port) if last and is_same_home else (0, 0)
    bolt_port, http_port = _free_ports(*ports)
    instance = Instance(0, os.urandom(8).hex(), bolt_port, http_port, folder=folder)
    write_settings(home.neo4j, instance)
    if home.log.exists():
        home.log.replace(home.log.with_suffix(".previous.log"))
    home.save_instance(instance)
    process = java.launch_server(home.neo4j, instance.token, home.log)
    instance = replace(instance, pid=process.pid)
    home.save_instance(instance)
    return instance


def _came_up(home: Home, instance: Instance) -> bool:
    started = time.monotonic()
    # For a moment after its launch, a process may show no command line.
    while running(home) or time.monotonic() < started + 0.2:
        log = home.log.read_text("utf-8", "replace")
        if " Started." in log and "shutdown initiated" not in log:
            if all(f":{port}" in log for port in (instance.bolt_port, instance.http_port)):
                return True
            stop(home)
            raise DatabaseError("The private Neo4j ignored its settings, so it was stopped.")
        if time.monotonic() > started + START_SECONDS:
            # It is left to go on: a recovery that is cut short would only begin again.
            raise DatabaseError(
                f"The private Neo4j is still starting after {START_SECONDS} seconds: "
                f"{java.cause_in(home.log)}\nTry again, or end it with "
                f"`graphfriends server stop{home.as_option}`."
            )
        time.sleep(0.02)
    return False
