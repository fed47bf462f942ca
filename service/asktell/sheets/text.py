"""A file's bytes as text."""

from charset_normalizer import from_bytes

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def decoded(data: bytes, encoding: str = "") -> str | None:
    """None if they are not text."""
    # The library judges a sample by how much it is like prose, and a table with one ° in it comes
    # out as Big5. With next to no sample, it goes by the byte-order mark and by what decodes.
    encodings = [encoding] if encoding else _ENCODINGS
    match = from_bytes(data, steps=1, chunk_size=1, threshold=1, cp_isolation=encodings).best()
    return None if match is None else str(match).lstrip("\ufeff")
