"""Write server/jars.txt again: every jar of the private server, with its SHA-256. Needs Maven.

uv run python scripts/pin_jars.py
"""

import hashlib
import re
import subprocess
import tempfile
from pathlib import Path

from graphfriends.server.jars import BROWSER_VERSION, NEO4J_VERSION

POM = f"""<project><modelVersion>4.0.0</modelVersion>
<groupId>pins</groupId><artifactId>pins</artifactId><version>1</version><dependencies>
<dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId>
<version>{NEO4J_VERSION}</version></dependency>
<dependency><groupId>org.neo4j.client</groupId><artifactId>neo4j-browser</artifactId>
<version>{BROWSER_VERSION}</version></dependency>
</dependencies></project>"""
RESOLVED = re.compile(r"(\S+?):(\S+?):jar:(?:\S+?:)?([^:\s]+):(?:compile|runtime):(.+?\.jar)")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM)
        options = ["includeScope=runtime", "outputAbsoluteArtifactFilename=true", "outputFile=list"]
        command = ["mvn", "-q", "-B", "dependency:list", *(f"-D{option}" for option in options)]
        subprocess.run(command, cwd=folder, check=True)
        resolved = RESOLVED.findall(Path(folder, "list").read_text())
    lines = []
    for group, artifact, version, file in sorted(resolved):
        jar = Path(file)
        path = f"{group.replace('.', '/')}/{artifact}/{version}/{jar.name}"
        lines.append(
            f"{hashlib.sha256(jar.read_bytes()).hexdigest()} {jar.stat().st_size} {path}\n"
        )
    Path(__file__).parents[1].joinpath("server", "jars.txt").write_text("".join(lines))


if __name__ == "__main__":
    main()
