"""The docs' examples run, and print what the docs show."""

import doctest
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys

import pytest
from conftest import throw_away
from helpers import FRIENDS, ROOT, on_terminal

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


@pytest.mark.parametrize(
    "page", ["README.md", "docs/questions.md", "docs/people.md", "docs/pictures.md"]
)
def test_terminal_examples(page, server, graph, monkeypatch):
    monkeypatch.chdir(ROOT)
    graph.load(FRIENDS)
    sessions = re.findall(r"```console\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    examples = re.findall(
        r"^\$ (?:uv run )?graphfriends (.*)\n((?:[^$].*\n)*)", "".join(sessions), re.MULTILINE
    )
    assert examples
    for command, shown in examples:
        env = server.env | {"NO_COLOR": "1", "COLUMNS": "100"}
        assert on_terminal(*shlex.split(command), env=env) == shown


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/notebooks.md"])
def test_python_examples(page, server, graph, monkeypatch, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)
    code = "\n".join(re.findall(r"```pycon\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
    test = doctest.DocTestParser().get_doctest(code, {}, page, page, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(test)
    assert (failed, tried > 0) == (0, True)


def test_the_command_reference_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "command_reference.py"))
    assert script["PAGE"].read_text() == script["page"](), "run scripts/command_reference.py"


def test_links_lead_somewhere():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())
    ]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_links_to_a_heading_find_it():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    links = [
        (page.parent / file if file else page, anchor)
        for page in PAGES
        for file, anchor in re.findall(r"\]\(([^)#:]*)#([^)]+)\)", page.read_text())
    ]
    assert links
    assert [(page.name, anchor) for page, anchor in links if anchor not in anchors(page)] == []


def test_the_wheel_works_outside_the_checkout(tmp_path):
    source = shutil.copytree(
        ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "build", "*.egg-info")
    )

    def uv(*arguments):
        subprocess.run(["uv", "--quiet", *arguments], cwd=tmp_path, check=True)

    uv("build", "--wheel", "--out-dir", "dist", source)
    uv("venv", "--python", sys.executable, "installed")
    uv("pip", "install", "--python", "installed", *(tmp_path / "dist").glob("*.whl"))
    shutil.rmtree(source)
    with throw_away(tmp_path / "home") as home:
        options = {
            "cwd": tmp_path,
            "env": os.environ | {"GRAPHFRIENDS_HOME": str(home.path)},
            "text": True,
        }
        command = tmp_path / "installed" / "bin" / "graphfriends"
        subprocess.check_output([command, "load", FRIENDS], **options)
        assert "HanMeimei\t3" in subprocess.check_output([command, "suggest", "Lily"], **options)
