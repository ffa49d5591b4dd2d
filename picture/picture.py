"""What `FriendGraph.draw` returns."""

import html
from functools import cached_property
from pathlib import Path

from graphfriends.formats.files import check_destination, opened_whole
from graphfriends.model.errors import BadUsage
from graphfriends.picture.rendering import drawing_of, rendered
from graphfriends.picture.scene import Scene


def check_picture_file(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm", ".svg"):
        raise BadUsage(f"A picture is an .html or an .svg file, and {path.name!r} is neither.")
    check_destination(path)


class Picture:
    """It needs no server or network, and shows itself in a notebook."""

    def __init__(self, scene: Scene) -> None:
        self._drawing = drawing_of(scene)
        self.left_out = tuple(scene.left_out)

    @cached_property
    def html(self) -> str:
        return rendered("page.html", self._drawing)

    @cached_property
    def svg(self) -> str:
        return rendered("sheet.svg", self._drawing)

    def save(self, path: str | Path) -> None:
        """Write HTML or SVG, by the extension."""
        check_picture_file(path := Path(path))
        with opened_whole(path) as file:
            file.write((self.svg if path.suffix.lower() == ".svg" else self.html).encode())

    def __repr__(self) -> str:
        return f"<Picture: {self._drawing['title']}>"

    def _repr_html_(self) -> str:
        """A frame keeps its styles and its script apart from the notebook's."""
        how = 'sandbox="allow-scripts" style="width: 100%; height: 640px; border: 0"'
        return f'<iframe {how} srcdoc="{html.escape(self.html)}"></iframe>'
