"""Every page and plot, for each kind of experiment and whatever people call things."""

import re

import pytest

from asktell.dashboard.assets import ASSETS
from tests.dashboard.kinds import KINDS
from tests.dashboard.visitor import SCRIPT, Html
from tests.support.lab import KEY, categorical, real, success

MARKUP = "\"'></textarea></title><script>x</script><img onerror=x>"


def assert_sound(html: Html) -> None:
    """It runs only the dashboard's script, refers to no other site, and draws real numbers."""
    for tag, attributes in html.elements:
        assert not [name for name in attributes if name.startswith("on")]
        assert tag != "script" or attributes["src"].endswith("/main.js")
        for name in attributes.keys() & {"href", "src", "action", "data-live"}:
            assert re.match(r"/(?!/)|[#?]|data:image/png", attributes[name])
        for name in attributes.keys() & {"d", "x", "y", "width", "height"}:
            assert not re.search("nan|inf", attributes[name])


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_experiment_has_its_pages_and_plots(admin, sqlite_lab, kind):
    seen = admin.tour(KINDS[kind].start(sqlite_lab).name)
    for html in seen.values():
        assert_sound(html)
    drawn = seen["analysis"].text + seen["surface"].text
    assert [plot for plot in KINDS[kind].plots if plot not in drawn] == []
    assert "rig-1" in seen["bench"].text


def test_results_that_cannot_be_placed_or_are_huge_break_no_page(admin, sqlite_lab):
    experiment = sqlite_lab.create(parameters=[real("a", 1, 9, scale="log"), categorical("b", "P")])
    points = [{"a": a, "b": b} for a in (0, 2, 3, 1e99) for b in ("P", "unheard of")]
    experiment.tell_points(points, lambda a, b: a)
    seen = admin.tour(experiment.name)
    for html in seen.values():
        assert_sound(html)
    assert "unheard of" in seen["observation"].text


def test_a_cut_through_a_mixture_keeps_its_total(admin, sqlite_lab):
    surface = admin.part(KINDS["mixture"].start(sqlite_lab).name, "surface")
    curve, _, plane = surface.text.partition("Map of")
    assert "made up with b, c" in curve and "ruled out" not in curve
    assert "made up with c" in plane and "ruled out" in plane


def test_results_far_from_a_cut_are_drawn_faint(admin, sqlite_lab):
    experiment = sqlite_lab.create(parameters=[real("a"), categorical("b", "good", "bad")])
    points = [{"a": i / 9, "b": "bad" if i % 3 == 0 else "good"} for i in range(9)]
    experiment.tell_points(points, lambda a, b: a + 5 * (b == "good"))
    surface = admin.part(experiment.name, "surface")
    assert "Held at b = good" in surface.text
    # The three bad ones, and their key.
    assert surface.values("path", "class").count("distant") == 3 + 1


def listed(html: Html) -> list[int]:
    return [int(row.removeprefix("row-")) for row in html.values("tr", "id")]


@pytest.mark.parametrize(
    ("sort", "order"),
    [("-y", "bacd"), ("y", "cabd"), ("x", "abcd"), ("-kind", "cadb"), ("-objective", "abcd")],
)
def test_measured_results_are_sorted_by_any_column(visit, lab, sort, order):
    experiment = lab.create(
        parameters=[real("x"), categorical("kind", "Q", "P")],
        outcomes=[{"name": "y"}, {"name": "z"}],
        objective="y - 20*x",
    )
    values = {0.1: {"y": 2}, 0.2: {"y": 3}, 0.3: {"y": -1}, 0.4: {"z": 1}, 0.5: None}
    points = [{"x": x, "kind": kind} for x, kind in zip(values, "PQPQP", strict=True)]
    rows = experiment.tell_points(points, lambda x, kind: values[x])
    table = visit(lab, KEY).part(experiment.name, "results", sort=sort)
    assert listed(table) == [rows["abcd".index(letter)]["id"] for letter in order]
    assert table.values("th", "aria-sort") == ["descending" if "-" in sort else "ascending"]


def test_a_sorted_table_is_followed_through_its_pages(admin, sqlite_lab):
    experiment = sqlite_lab.create()
    rows = experiment.tell_points([{"x": i / 60} for i in range(60)], lambda x: abs(x - 0.404))

    def follow(table: Html, mark: str) -> Html:
        (link,) = (link for link in table.values("a", "href") if mark in link)
        (address,) = admin.page(link).values("section", "data-live")
        return Html(success(admin.http.get(address, headers=SCRIPT))["html"])

    unsorted = admin.part(experiment.name, "results", sort="removed")
    assert listed(unsorted)[0] == rows[-1]["id"]
    first = follow(follow(unsorted, "sort=-y"), "?sort=y")
    ids = [row["id"] for row in sorted(rows, key=lambda row: row["values"]["y"])]
    assert listed(first) + listed(follow(first, "after=")) == ids


def test_an_empty_experiment_says_what_to_do(admin, sqlite_lab):
    seen = admin.tour(sqlite_lab.create().name)
    assert "Suggest points" in seen["bench"].text
    assert "no results" in seen["analysis"].text
    assert "Nothing here yet" in seen["results"].text


def test_an_empty_server_says_what_to_do(visit, start_server, new_database):
    lab = start_server(new_database("sqlite")).lab
    home = visit(lab, lab.new_key("scientist")["key"]).page("/")
    assert "No experiments yet" in home.text
    assert "/new" in home.values("a", "href")


def test_markup_in_what_people_type_stays_text(visit, sqlite_lab):
    named = {"label": MARKUP, "unit": "<img onerror=x>"}
    experiment = sqlite_lab.create(
        parameters=[real("a", **named), categorical("b", MARKUP, "plain", label=MARKUP)],
        outcomes=[{"name": name, "goal": "maximize", **named} for name in ("y", "z")],
    )
    experiment.run(lambda a, b: {"y": a + len(b) / 50, "z": -a}, 2, count=8, client=MARKUP)
    point = experiment.ask(2, client=MARKUP)[1]
    experiment.post("tell", {"id": point["id"], "values": {"y": 1, "z": 0}, "note": MARKUP})
    experiment.correct(point, MARKUP, values={"y": 0.9})
    visitor = visit(sqlite_lab, sqlite_lab.new_key("scientist", name=MARKUP)["key"])

    sheet = f"a\tb\ty\tnote\t{MARKUP[1:]}\n0.5\tplain\t1\t{MARKUP[1:]}\t{MARKUP[1:]}\n"
    seen = visitor.tour(experiment.name) | {
        "categories": visitor.part(experiment.name, "surface", along="b"),
        "home": visitor.page("/"),
        "sign-in": visitor.page(f"/sign-in?next={MARKUP}"),
        "missing": Html(visitor.http.get("/experiments/<img onerror=x>").text),
    }
    for path in ("/new/draft", f"/experiments/{experiment.name}/import"):
        seen[path] = Html(success(visitor.upload(path, sheet))["html"])
    for html in seen.values():
        assert_sound(html)
    silent = {name for name, html in seen.items() if "<img onerror=x>" not in html.text}
    assert silent == {"sign-in"}


def test_the_scripts_and_styles_need_no_other_site(admin):
    page = admin.page("/new")
    for address in page.values("link", "href") + page.values("script", "src"):
        assert admin.http.get(address).status_code == 200
    for content, _ in ASSETS.values():
        assert set(re.findall(rb"\w+://[^\"']*", content)) <= {b"http://www.w3.org/2000/svg"}


def test_a_live_part_is_sent_again_only_after_a_change(admin, sqlite_lab):
    experiment = sqlite_lab.create()
    address = f"/experiments/{experiment.name}/live/heading"
    since = {"since": success(admin.http.get(address, headers=SCRIPT))["revision"]}
    assert admin.http.get(address, params=since, headers=SCRIPT).status_code == 204
    experiment.ask()
    assert admin.http.get(address, params=since, headers=SCRIPT).status_code == 200


def test_the_verdict_follows_a_correction(admin, sqlite_lab):
    experiment = sqlite_lab.create()
    rows = experiment.tell_points([{"x": i / 15} for i in range(16)], lambda x: 20 + 10 * x)
    experiment.correct(rows[8], values={"y": 253})
    assert "suspect" in admin.part(experiment.name, "analysis").text
    experiment.correct(rows[8], values=rows[8]["values"])
    assert "suspect" not in admin.part(experiment.name, "analysis").text


@pytest.mark.parametrize("path", ["-gone", "/observations/999999999", "/observations/first"])
def test_what_does_not_exist_gets_a_page_that_says_so(admin, sqlite_lab, path):
    response = admin.http.get(f"/experiments/{sqlite_lab.create().name}{path}")
    assert response.status_code == 404
    assert "Not found" in Html(response.text).text
