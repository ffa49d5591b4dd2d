"""Names as a picture shows them."""

from collections import Counter

from rich.cells import cell_len, set_cell_size

from graphfriends.formats.escaping import inert
from graphfriends.picture.scene import Scene

LONGEST_LABEL = 24  # in columns, of which a Chinese letter takes two
NARROW, WIDE = " !'(),-./:;I[]fijlrt|", "%&@MWmw"


def full_labels(scene: Scene) -> dict[str, str]:
    """A name may be an e-mail address, so it shows only where the display name will not do."""
    shown = {name: scene.display_names.get(name, name) for name in scene.roles}
    uses = Counter(shown.values())
    return {
        name: inert(text if uses[text] == 1 or text == name else f"{text} ({name})")
        for name, text in shown.items()
    }


def shortened(text: str, columns: int = LONGEST_LABEL) -> str:
    return text if cell_len(text) <= columns else set_cell_size(text, columns - 1).rstrip() + "…"


def width_of(text: str) -> float:
    """In font sizes. The reader's fonts are unknown, so this errs on the wide side."""
    return sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if letter in NARROW:
        return 0.42
    if letter.isascii():
        return 1.0 if letter in WIDE else 0.66 if letter.islower() or letter.isdigit() else 0.8
    if not letter.isalpha():
        return 1.3 * min(cell_len(letter), 1)
    return 0.8 if letter.islower() else 1.05
