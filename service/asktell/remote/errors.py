"""What the client raises."""

from collections.abc import Sequence


class Error(Exception):
    """The base of every error of the client. Notes say where a result was kept."""


class Unreachable(Error):
    """The server did not answer, or stayed busy, for as long as the client would wait."""


class Refused(Error):
    """The server said no, and changed nothing. Programs branch on `code`."""

    def __init__(
        self, detail: str, status: int = 0, code: str = "", errors: Sequence[dict[str, str]] = ()
    ) -> None:
        super().__init__(detail)
        self.detail, self.status, self.code = detail, status, code
        #: Each has a JSON `pointer` into the request, and a `detail`.
        self.errors = list(errors)
