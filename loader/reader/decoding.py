"""From a stream of bytes to blocks of whole lines, in UTF-8."""

from collections.abc import Iterator

import webencodings

from graphfriends.loader.reader.dialect import COMMENT_MARKERS
from graphfriends.loader.reader.sources import Stream
from graphfriends.loader.reader.text import Text
from graphfriends.model.errors import BadInput, BadUsage

BLOCK_BYTES = 1 << 23
MAX_LINE_BYTES = 256 * 10**6


class Decoder:
    def __init__(self, label: str, encoding: str | None) -> None:
        self._label, self._encoding = label, encoding
        try:
            self._decoder = webencodings.IncrementalDecoder(encoding or "utf-8", errors="strict")
        except LookupError as error:
            raise BadUsage(
                f"{encoding!r} is not an encoding. Try cp1252, gb18030 or utf-16."
            ) from error

    def decode(self, data: bytes, is_last: bool = True, first_line: int = 1) -> str:
        try:
            return str(self._decoder.decode(data, is_last))
        except UnicodeDecodeError as error:
            line = first_line + error.object.count(b"\n", 0, error.start)
            raise BadInput(
                f"{self._label}, line {line}: not {self._encoding or 'UTF-8'} text.",
                "Unless it is a binary file, name its encoding: --encoding cp1252 (Western) or "
                "--encoding gb18030 (Chinese).",
            ) from error


def blocks_of(stream: Stream, encoding: str | None) -> Iterator[Text]:
    """Yield at least one block. A quoted cell may hold a line end, and is never cut."""
    decoder, line, held = Decoder(stream.label, encoding), 1, b""
    while True:
        data = stream.read(max(BLOCK_BYTES, len(held)))
        is_last = len(data) < max(BLOCK_BYTES, len(held))
        held += decoder.decode(data, is_last, line + held.count(b"\n")).encode()
        if is_last:
            yield Text(stream.label, held, line)
            return
        line_end = b"\n" if b"\n" in held else b"\r"
        text = Text(stream.label, held[: held.rfind(line_end, 0, -1) + 1], line)
        if b'"' in held and (start := text.open_quote(COMMENT_MARKERS)) is not None:
            text = Text(stream.label, held[:start], line)
        held = held[text.size :]
        if text.size:
            line += text.data.count(line_end)
            yield text
        elif len(held) > MAX_LINE_BYTES:
            problem = (
                f"the line is over {MAX_LINE_BYTES // 10**6} MB long, or opens a quote for ever"
            )
            raise Text(stream.label, held[:400], line).error(0, problem)
