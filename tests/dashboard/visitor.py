"""A browser's requests, without a browser."""

from html.parser import HTMLParser
from typing import Any

import httpx

from tests.support.lab import Json, success

#: What the dashboard's script adds to its requests.
SCRIPT = {"X-Asktell-Page": "1"}
PAGES = ("", "/results", "/sheets", "/definition", "/history", "/connect")
PARTS = ("heading", "bench", "analysis", "surface", "results")


class Html(HTMLParser):
    """What a browser would make of some markup: its elements and its words."""

    def __init__(self, markup: str) -> None:
        super().__init__()
        self.elements: list[tuple[str, dict[str, Any]]] = []
        self._words: list[str] = []
        self.feed(markup)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data: str) -> None:
        self._words += data.split()

    @property
    def text(self) -> str:
        return " ".join(self._words)

    def values(self, tag: str, attribute: str) -> list[str]:
        return [at[attribute] for name, at in self.elements if name == tag and attribute in at]


class Visitor:
    """Holds cookies, and no key."""

    def __init__(self, url: str) -> None:
        self.http = httpx.Client(base_url=url, timeout=120, trust_env=False, verify=False)

    def close(self) -> None:
        self.http.close()

    def send(self, path: str, fields: Json | None = None, **headers: str) -> httpx.Response:
        return self.http.post(path, json=fields or {}, headers=SCRIPT | headers)

    def submit(self, path: str, fields: Json | None = None) -> Json:
        return success(self.send(path, fields))

    def upload(self, path: str, content: str | bytes, **fields: str) -> httpx.Response:
        return self.http.post(path, content=content, params=fields, headers=SCRIPT)

    def page(self, path: str) -> Html:
        response = self.http.get(path)
        assert response.status_code == 200, f"{path}: {response.text}"
        return Html(response.text)

    def part(self, name: str, part: str, **query: str) -> Html:
        address = f"/experiments/{name}/live/{part}"
        return Html(success(self.http.get(address, params=query, headers=SCRIPT))["html"])

    def tour(self, name: str) -> dict[str, Html]:
        """Every page and live part of an experiment, and the page of its newest observation."""
        seen = {path: self.page(f"/experiments/{name}{path}") for path in PAGES}
        seen |= {part: self.part(name, part) for part in PARTS}
        links = [link for link in seen["results"].values("a", "href") if "/observations/" in link]
        return seen | ({"observation": self.page(links[0])} if links else {})

    @property
    def is_signed_in(self) -> bool:
        return self.http.get("/").status_code == 200
