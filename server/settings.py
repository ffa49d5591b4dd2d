"""The private server's configuration."""

import os
import re
from pathlib import Path

from graphfriends.model.errors import BadUsage
from graphfriends.native import machine
from graphfriends.server.home import LOOPBACK, Instance

MEBIBYTE = 2**20


def heap_size() -> str:
    return _memory_size("GRAPHFRIENDS_HEAP", most=8192)


def page_cache_size() -> str:
    return _memory_size("GRAPHFRIENDS_PAGECACHE", most=32_768)


def _memory_size(variable: str, most: int) -> str:
    """Return the size that a variable sets, or else a quarter of the memory that we may use."""
    size = os.environ.get(variable)
    if not size:
        return f"{max(256, min(machine.memory_bytes() // 4 // MEBIBYTE, most))}m"
    if not re.fullmatch(r"\d+[kmgKMG]", size):
        raise BadUsage(f"{variable} must be a size such as 512m or 2g, not {size!r}.")
    return size


def write_settings(neo4j_home: Path, instance: Instance | None = None) -> None:
    settings = {
        "server.default_listen_address": LOOPBACK,
        "server.default_advertised_address": LOOPBACK,
        "server.memory.pagecache.size": page_cache_size(),
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        # Unset, LOAD CSV would read any file that the user can.
        "server.directories.import": "import",
        # Otherwise an empty graph takes 256 MB, and old logs up to 2 GB.
        "db.tx_log.preallocate": "false",
        "db.tx_log.rotation.retention_policy": "keep_none",
        # Timeouts are noticed this often.
        "db.transaction.monitor.check.interval": "100ms",
        # Otherwise a stop takes ten seconds.
        "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
    }
    if instance:
        for connector, port in (("bolt", instance.bolt_port), ("http", instance.http_port)):
            settings[f"server.{connector}.listen_address"] = f"{LOOPBACK}:{port}"
            settings[f"server.{connector}.advertised_address"] = f"{LOOPBACK}:{port}"
        # Even without telemetry, Browser would ask outside sites for scripts and fonts.
        settings["dbms.security.http_static_content_security_policy_header"] = (
            "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
            "base-uri 'none'; object-src 'none'; frame-ancestors 'none'; connect-src 'self' "
            f"ws://localhost:{instance.bolt_port} ws://{LOOPBACK}:{instance.bolt_port}"
        )
    for folder in ("conf", "import", "logs"):
        (neo4j_home / folder).mkdir(parents=True, exist_ok=True)
    lines = [f"{name}={value}\n" for name, value in settings.items()]
    notice = "# Written anew at every start.\n"
    (neo4j_home / "conf" / "neo4j.conf").write_text(notice + "".join(lines))
