"""A scene as HTML or SVG. The templates escape every value."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np

from graphfriends.formats.escaping import inert
from graphfriends.picture.colors import OF_ROLE, coloring
from graphfriends.picture.labels import full_labels, shortened, width_of
from graphfriends.picture.layout import bounds_of, laid_out
from graphfriends.picture.scene import Role, Row, Scene
from graphfriends.picture.spacing import detour

TEMPLATES = Path(__file__).with_name("templates")
RADIUS: dict[Role, int] = {"subject": 17, "friend": 8, "suggestion": 15}
FONT_SIZE: dict[Role, int] = {"subject": 18, "friend": 14, "suggestion": 15}
INK = {("around", "friend"): 3.5, ("whole", "friend"): 11}
BOLD = 1.12  # how much wider than plain text
LINE_HEIGHT = 1.5
LIFT = 10  # from the centre of a box to its mark, to make room for the label
SMALLEST_VIEW = 700, 480
VIA_LISTED = 6
MOST_TO_STEER_AROUND = 50  # among more people, no curve keeps clear


class Figure(NamedTuple):
    number: int
    role: Role
    label: str
    full_label: str
    color: str
    radius: int
    font_size: int
    position: int | None  # among the suggestions
    x: int = 0
    y: int = 0
    side: int = 1  # of its label: 1 below, and -1 above

    @property
    def label_width(self) -> int:
        return round(width_of(self.label) * self.font_size * (1 if self.role == "friend" else BOLD))

    @property
    def size(self) -> tuple[float, float]:
        height = 2 * (self.radius + max(self.font_size * LINE_HEIGHT - LIFT, LIFT))
        return max(self.label_width, 2 * self.radius) + 6, height + 2


class Line(NamedTuple):
    path: str
    ends: str


def rendered(template: str, drawing: dict[str, Any]) -> str:
    return _environment().get_template(template).render(drawing)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    script = (TEMPLATES / "page.js").read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    environment.globals |= {"script": script, "script_digest": digest}
    environment.filters |= {"shortened": shortened, "width": width_of, "inert": inert}
    return environment


def drawing_of(scene: Scene) -> dict[str, Any]:
    """Return all that the templates need."""
    colors = coloring(scene.values)
    figures = _figures(scene, colors.of_person)
    sizes = {name: figure.size for name, figure in figures.items()}
    centres, circle = laid_out(scene, sizes)
    for name, figure in figures.items():
        x, y = centres[name]
        side = -1 if figure.role == "suggestion" and y < 0 else 1  # away from its lines
        figures[name] = figure._replace(x=round(x), y=round(y - side * LIFT), side=side)
    first, last = bounds_of(centres, sizes, margin=16)
    if circle is not None:
        first, last = np.minimum(first, -circle - 8), np.maximum(last, circle + 8)
    view = np.maximum((last - first) * 1.04, SMALLEST_VIEW)
    subjects = [figures[name].label for name in scene.having("subject")]
    return {
        "scene": scene,
        "title": scene.title.format(*subjects),
        "figures": figures,
        "lines": list(_lines(scene, figures)),
        "circle": None if circle is None else circle.round().astype(int).tolist(),
        "view": np.rint([*(first + last - view) / 2, *view]).astype(int).tolist(),
        "legend": [
            *(
                (role, "#ffffff" if scene.colored_by else OF_ROLE[role], words.format(*subjects))
                for role, words in scene.legend.items()
                if scene.having(role)
            ),
            *(
                ("friend", color, shortened(inert(f"{scene.colored_by}: {meaning}"), 48))
                for color, meaning in colors.legend
            ),
        ],
        "rows": [(figures[row.person], row, _through(row, figures)) for row in scene.rows],
    }


def _figures(scene: Scene, color_of: dict[str, str]) -> dict[str, Figure]:
    degrees = Counter(chain.from_iterable(scene.friendships))
    most = max(degrees.values(), default=1)
    positions = {name: place for place, name in enumerate(scene.having("suggestion"), 1)}
    return {
        name: Figure(
            number,
            role := scene.roles[name],
            shortened(label),
            label,
            color_of.get(name, OF_ROLE[role]),
            round(4 + 10 * (degrees[name] / most) ** 0.5)
            if scene.form == "whole"
            else RADIUS[role],
            FONT_SIZE[role],
            positions.get(name),
        )
        for number, (name, label) in enumerate(full_labels(scene).items())
    }


def _lines(scene: Scene, figures: dict[str, Figure]) -> Iterator[tuple[Role, float, list[Line]]]:
    """Yield them by the role that they start from, and the fainter the more there are."""
    places = np.array([(figure.x, figure.y) for figure in figures.values()], float)

    def line(one: Figure, other: Figure) -> Line:
        ends, bend = [one.number, other.number], None
        if len(figures) <= MOST_TO_STEER_AROUND:
            bend = detour(places[one.number], places[other.number], np.delete(places, ends, 0))
        how = "L" if bend is None else "Q{:.0f} {:.0f} ".format(*bend)
        return Line(f"M{one.x} {one.y}{how}{other.x} {other.y}", "{} {}".format(*ends))

    for role in ("friend", "subject", "suggestion"):
        pairs = (pair for pair in scene.friendships if scene.roles[pair[0]] == role)
        lines = [line(figures[one], figures[other]) for one, other in pairs]
        ink = INK.get((scene.form, role), 6)
        yield role, round(min(ink / (1 + len(lines)) ** 0.5, 0.8), 2), lines


def _through(row: Row, figures: dict[str, Figure]) -> str:
    named = [figures[name].label for name in row.via[:VIA_LISTED]]
    more = (row.friends or 0) - len(named)
    return ", ".join(named) + f" and {more:,} more" * bool(named and more)
