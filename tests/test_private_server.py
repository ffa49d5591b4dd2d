"""The private server's life, through the commands."""

import errno
import hashlib
import json
import resource
import socket
import stat
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from zipfile import ZipFile

import psutil
import pytest
from helpers import COMMAND, FRIENDS, kill_server, run, wait_until

from graphfriends import DatabaseError
from graphfriends.server import class_archive, jars, java, private, settings
from graphfriends.server.home import Instance

ASCII_LOCALE = {"LC_ALL": "C", "LANG": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def status():
    return json.loads(run("server", "status", "--format", "json").stdout)[0]


def test_from_first_start_through_a_kill_and_a_stop(home):
    assert status() == {"running": False, "home": str(home.path)} | dict.fromkeys(
        ["pid", "uri", "browser"]
    )
    assert not home.path.exists()

    with ThreadPoolExecutor() as pool:
        commands = [("load", FRIENDS), ("add", "Lily", "李雷")]
        both = list(pool.map(lambda command: run(*command, env=ASCII_LOCALE), commands))
    assert [done.returncode for done in both] == [0, 0]
    assert sum("graphfriends server stop" in done.stderr for done in both) == 1
    first = private.running(home)
    assert (status()["pid"], status()["uri"]) == (first.pid, first.uri)

    process, password = psutil.Process(first.pid), run("server", "password").stdout.strip()
    listening = {c.laddr for c in process.net_connections() if c.status == "LISTEN"}
    assert {(ip.removeprefix("::ffff:"), port) for ip, port in listening} == {
        ("127.0.0.1", first.bolt_port),
        ("127.0.0.1", first.http_port),
    }
    assert stat.S_IMODE(home.path.stat().st_mode) == 0o700
    assert len(password) >= 32
    assert password not in " ".join(process.cmdline())
    assert not any(password in log.read_text("utf-8") for log in home.log.parent.iterdir())
    assert "Started." in run("server", "logs").stdout

    kill_server(home)
    with socket.create_server(("127.0.0.1", first.bolt_port)):
        assert "李雷" in run("friends", "Lily", env=ASCII_LOCALE).stdout
    assert private.running(home).bolt_port != first.bolt_port
    assert private.running(home).http_port == first.http_port

    no_room = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (0, 0))
    assert run("server", "stop", preexec_fn=no_room).stdout == "Stopped.\n"
    assert not status()["running"]
    (home.neo4j / "password").unlink()  # a lost password is replaced, and costs no data
    assert "HanMeimei\t3" in run("suggest", "Lily").stdout


def test_a_stale_pid_is_nobody_to_stop(home):
    with home.locked():
        home.save_instance(Instance(psutil.Process().pid, "old", 1, 2, ready=True))
    assert not status()["running"]
    assert run("server", "stop").stdout == "It was not running.\n"


@pytest.mark.slow
def test_a_server_whose_pid_was_never_recorded_is_found(home, monkeypatch):
    launch, launched = java.launch_server, []

    def launch_and_fail(*arguments):
        launched.append(launch(*arguments))
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(java, "launch_server", launch_and_fail)
    with pytest.raises(DatabaseError, match="No space"):
        private.ensure_running(home)
    assert run("add", "Ann", "Bob").returncode == 0
    assert status()["pid"] == launched[0].pid


def test_a_start_that_fails_shows_why(home):
    done = run("server", "start", env={"GRAPHFRIENDS_PAGECACHE": "90000g"})
    assert done.returncode == 3
    assert "memory" in done.stderr.lower()
    assert private.running(home) is None


@pytest.mark.parametrize(
    "versions", [{"format": 3, "neo4j": "5.26.0"}, {"format": 1, "neo4j": "2026.01"}]
)
def test_a_newer_home_is_refused_untouched(home, versions):
    home.neo4j.mkdir(parents=True)
    (home.neo4j / "format.json").write_text(json.dumps(versions))
    done = run("load", FRIENDS)
    assert (done.returncode, "newer graphfriends" in done.stderr) == (3, True)
    assert [file.name for file in home.neo4j.iterdir()] == ["format.json"]
    assert json.loads((home.neo4j / "format.json").read_text()) == versions


def test_a_home_shared_with_other_files_keeps_its_permissions(home):
    home.path.mkdir()
    home.path.chmod(0o755)
    (home.path / "notes.txt").touch()
    with home.locked():
        modes = [stat.S_IMODE(folder.stat().st_mode) for folder in (home.path, home.neo4j)]
    assert modes == [0o755, 0o700]


def test_the_class_list_goes_with_the_pinned_jars():
    heading, *lines = class_archive.CLASS_LIST.read_text().splitlines()
    assert heading == f"# For the jars {jars.pins_digest()}", "run scripts/list_classes.py"
    in_jars = {name for jar in jars.jar_folder().glob("*.jar") for name in ZipFile(jar).namelist()}
    listed = {f"{line}.class" for line in lines if line.startswith("org/neo4j/")}
    assert len(listed) > 5000
    assert listed - in_jars == set()


@pytest.mark.slow
def test_java_uses_the_class_archive_and_passes_over_a_damaged_one(tmp_path, monkeypatch):
    (tmp_path / "classes").write_text("# A comment\norg/neo4j/cli/AdminTool\n")
    monkeypatch.setattr(class_archive, "CLASS_LIST", tmp_path / "classes")
    folder = tmp_path / "jars"
    folder.mkdir()
    for jar in jars.jar_folder().glob("*.jar"):
        (folder / jar.name).symlink_to(jar)
    monkeypatch.setattr(java, "jar_folder", lambda: folder)
    monkeypatch.setenv("GRAPHFRIENDS_JAVA_OPTIONS", "-Xlog:class+load")
    settings.write_settings(tmp_path)

    def is_used():
        java.run_admin(tmp_path, ["dbms", "--help"])
        return "AdminTool source: shared" in (tmp_path / "logs" / "admin.log").read_text()

    archive = class_archive.ClassArchive(folder)
    java.archive_classes()
    assert not archive.is_due()
    wait_until(archive.is_ready)
    assert is_used()
    archive.path.chmod(0o600)
    with archive.path.open("r+b") as file:
        file.seek(archive.path.stat().st_size // 2)
        file.write(bytes(range(256)) * 100)
    assert not is_used()


def test_a_full_disk_is_named_though_no_log_could_say_so(tmp_path, monkeypatch):
    monkeypatch.setattr(java, "FULL_DISK_BYTES", 2**70)
    settings.write_settings(tmp_path)
    with pytest.raises(DatabaseError, match="import failed: the disk is full"):
        java.run_admin(tmp_path, ["database", "import", "full"])


def test_a_size_cannot_add_a_setting(monkeypatch, tmp_path):
    monkeypatch.setenv("GRAPHFRIENDS_PAGECACHE", "1g\ndbms.security.auth_enabled=false")
    with pytest.raises(ValueError, match="GRAPHFRIENDS_PAGECACHE"):
        settings.write_settings(tmp_path)


def test_downloads_are_checked_and_never_left_half_done(tmp_path, monkeypatch):
    mirror, folder = tmp_path / "mirror", tmp_path / "jars"
    mirror.mkdir()
    (mirror / "a.jar").write_bytes(b"right")
    (mirror / "b.jar").write_bytes(b"wrong")
    good, bad, absent = (
        jars.Jar(hashlib.sha256(b"right").hexdigest(), 5, f"{n}.jar") for n in "abc"
    )
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=mirror)
    ) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        monkeypatch.setenv("GRAPHFRIENDS_MAVEN_URL", f"http://127.0.0.1:{web.server_port}/")
        jars.fetch_missing([good], folder)
        with pytest.raises(DatabaseError, match="SHA-256"):
            jars.fetch_missing([good, bad], folder)
        with pytest.raises(DatabaseError, match=r"Cannot download c\.jar"):
            jars.fetch_missing([absent], folder)
        web.shutdown()
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == {good.file_name: b"right"}


@pytest.mark.slow
def test_run_stays_in_the_foreground(home):
    assert run("server", "status", "--check").returncode == 3
    for end, status in (subprocess.Popen.terminate, 0), (lambda _: kill_server(home), 3):
        with subprocess.Popen([COMMAND, "server", "run"], stdout=subprocess.PIPE) as foreground:
            assert foreground.stdout.readline().startswith(b"Running at bolt://")
            assert (run("server", "status", "--check").returncode, foreground.poll()) == (0, None)
            end(foreground)
            assert foreground.wait(60) == status
        assert run("server", "status", "--check").returncode == 3
