"""Write docs/commands.md again, from the commands' own help.

uv run python scripts/command_reference.py
"""

import os
import subprocess
import sys
from pathlib import Path

from graphfriends.cli.application import COMMANDS, SERVER_COMMANDS

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
PRINT_HELP = """
import sys
from contextlib import suppress
from graphfriends.cli.application import application

for command in sys.argv[1:]:
    print(f"\\n## {command}\\n\\n```text")
    with suppress(SystemExit):
        application()([*command.split(), "--help"], prog_name="graphfriends", terminal_width=96)
    print("```")
"""


def page() -> str:
    names = [command.__name__.rstrip("_") for group in COMMANDS.values() for command in group]
    names += [f"server {command.__name__}" for command in SERVER_COMMANDS]
    plain = {**os.environ, "TYPER_USE_RICH": "0"}
    helps = subprocess.check_output(
        [sys.executable, "-c", PRINT_HELP, *names], env=plain, text=True
    )
    return "# Commands\n\nGenerated from `--help` by `scripts/command_reference.py`.\n" + helps


if __name__ == "__main__":
    PAGE.write_text(page())
