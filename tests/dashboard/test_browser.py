"""The dashboard in Chromium, used as a person would use it."""

import os
import re
import shutil
from collections.abc import Iterator

import pytest
from playwright.sync_api import Browser, Page, expect, sync_playwright

from asktell.campaign.sessions import new_link
from asktell.dashboard.addresses import sign_in_link
from tests.support.lab import KEY, categorical, integer, real
from tests.support.servers import PATIENCE_SECONDS


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program and os.environ.get("CI"):
        pytest.fail("CI must test in a browser too: put chromium on the path")
    if not program:
        pytest.skip("chromium is not on the path")
    expect.set_options(timeout=1000 * PATIENCE_SECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, shared_server) -> Iterator[Page]:
    """Signed in by the link that start-up prints. No script may fail or leave the server."""
    server, faults = shared_server("sqlite"), []
    with browser.new_context(base_url=server.lab.url) as context:
        context.set_default_timeout(1000 * PATIENCE_SECONDS)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda r: r.url.startswith(server.lab.url) or faults.append(r.url))
        page.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
        page.goto(sign_in_link(server.lab.url, new_link(server.service, KEY)))
        expect(page.get_by_role("heading", name="Experiments", exact=True)).to_be_visible()
        yield page
    assert faults == []


def press(page: Page, words: str) -> None:
    page.get_by_role("button", name=words, exact=True).click()


def follow(page: Page, words: str) -> None:
    page.get_by_role("link", name=words, exact=True).click()
    page.wait_for_load_state()


def fill(within, **fields: object) -> None:
    for label, value in fields.items():
        within.get_by_label(re.compile(rf"^\s*{label}\b")).fill(str(value))


def choose_file(page: Page, text: str) -> None:
    file = {"name": "results.csv", "mimeType": "text/csv", "buffer": text.encode()}
    page.locator("#sheet-file").set_input_files(file)


def coupling(temperature: float, ligand: str) -> float:
    return round({"XPhos": 90, "SPhos": 75}[ligand] - (temperature - 80) ** 2 / 50, 1)


def test_a_whole_campaign(page, sqlite_lab):
    follow(page, "New experiment")
    page.get_by_label("Name of the experiment").fill("bench campaign")
    heat, ligand = page.get_by_role("group", name="Parameter").all()
    fill(heat, Name="Temperature", Unit="°C", From=30, To=110, Step="0,5")
    ligand.get_by_label("Kind").select_option(label="List of names")
    fill(ligand, Name="Ligand", Values="XPhos; SPhos")
    fill(page.get_by_role("group", name="Outcome"), Name="Yield", Unit="%")
    press(page, "Create experiment")
    expect(page.locator("#verdict")).to_contain_text("no results")
    experiment = sqlite_lab.experiment("bench-campaign")
    # With a drawn seed, the point left pending may be among the rows imported below.
    experiment.amend(seed=0)
    page.reload()

    # Ask for four. Two work, one fails, and one is still running.
    page.get_by_label("How many").fill("4")
    press(page, "Suggest points")
    expect(page.locator("#tell tbody tr")).to_have_count(4)
    points = experiment.observations()
    yields = [coupling(*point["parameters"].values()) for point in points]
    page.get_by_label(f"Yield (%) of no. {points[0]['id']}").focus()
    page.keyboard.type(f"{yields[0]} +- 0.5")
    page.keyboard.press("ArrowDown")
    page.keyboard.type(str(yields[1]).replace(".", ","))
    page.get_by_label(f"Status of no. {points[2]['id']}").select_option(label="It failed")
    press(page, "Save results")
    expect(page.locator("#tell tbody tr")).to_have_count(1)
    assert [(o["status"], o["values"], o["std"]) for o in experiment.observations()] == [
        ("measured", {"Yield": yields[0]}, {"Yield": 0.5}),
        ("measured", {"Yield": yields[1]}, {}),
        ("failed", {}, {}),
        ("approximated", {}, {}),
    ]

    # Import earlier work, in which 88 was typed as 880.
    rows = [(t, name, coupling(t, name)) for t in range(30, 111, 10) for name in ("XPhos", "SPhos")]
    lines = "".join(f"{t};{name};{value}\n" for t, name, value in rows).replace(".", ",")
    follow(page, "Spreadsheets")
    choose_file(page, "temperature [°C];LIGAND;Yield %\n" + lines.replace("88,0", "880", 1))
    expect(page.locator("#preview")).to_contain_text("18 rows to add")
    assert len(experiment.observations()) == 4
    press(page, "Import 18 rows")
    expect(page.locator("#measured-count")).to_have_text("20")

    # The verdict leads to the slip.
    expect(page.locator("#verdict")).to_contain_text("suspect")
    page.locator("#verdict").get_by_role("link").first.click()
    page.wait_for_load_state()
    form = page.locator("#correct")
    expect(form.get_by_label("Yield (%)")).to_have_value("880")
    fill(form, Yield=88, Reason="A slip of the finger")
    press(page, "Save correction")
    expect(page.locator("#history-table")).to_contain_text("880 → 88")

    follow(page, "Definition")
    fill(page.get_by_role("group", name="Parameter").first, To=120)
    fill(page, Reason="A hotter bath")
    press(page, "Save changes")
    expect(page.locator("#notice")).to_contain_text("saved")
    assert experiment.get()["parameters"][0]["high"] == 120

    expect(page.locator("#verdict")).to_contain_text(experiment.get("report")["verdict"]["message"])
    expect(page.locator("#verdict")).not_to_contain_text("suspect")
    expect(page.locator("#best")).to_contain_text("XPhos")
    for plot in ("Progress", "Predicted against measured", "What matters", "Along", "Map of"):
        expect(page.locator("figure", has_text=plot).locator("svg").first).to_be_visible()

    page.get_by_role("combobox", name="Along").select_option("Ligand")
    expect(page.get_by_role("heading", name="Map of Ligand and Temperature")).to_be_visible()

    follow(page, "Spreadsheets")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV", exact=True).click()
    assert len(download.value.path().read_text("utf-8-sig").splitlines()) == 1 + 22

    press(page, "Sign out")
    page.get_by_label("Key").fill(KEY)
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="bench-campaign")).to_be_visible()


def test_a_rigs_point_comes_and_goes_while_someone_types(page, sqlite_lab):
    experiment = sqlite_lab.create()
    mine = experiment.ask_one()
    page.goto(f"/experiments/{experiment.name}")
    field = page.get_by_label(f"y of no. {mine['id']}")
    field.press_sequentially("4")

    theirs = experiment.ask_one(client="hplc-1")
    row = page.locator(f"#point-{theirs['id']}")
    expect(row).to_contain_text("hplc-1")
    experiment.tell(theirs, y=1)
    expect(row).to_have_count(0)

    page.keyboard.type("2x")
    page.reload()
    expect(field).to_have_value("42x")
    press(page, "Save results")
    expect(field).to_have_attribute("aria-invalid", "true")
    expect(field).to_be_focused()
    field.fill("42")
    page.keyboard.press("Enter")
    expect(page.locator("#measured-count")).to_have_text("2")
    assert experiment.observations()[0]["values"] == {"y": 42}


def test_cells_pasted_from_a_spreadsheet_fill_the_results(page, sqlite_lab):
    experiment = sqlite_lab.create(outcomes=[{"name": n, "goal": "maximize"} for n in "yz"])
    first, _ = experiment.ask(2)
    page.goto(f"/experiments/{experiment.name}")
    page.context.grant_permissions(["clipboard-write"])

    def paste(text: str) -> None:
        page.get_by_label(f"y of no. {first['id']}").focus()
        page.evaluate("text => navigator.clipboard.writeText(text)", text)
        page.keyboard.press("ControlOrMeta+V")

    paste("7\r\n8\r\n9\r\n")
    expect(page.locator("#tell")).to_contain_text("none were pasted")
    paste("1,5\t2\r\n\t4\r\n")
    press(page, "Save results")
    expect(page.locator("#measured-count")).to_have_text("2")
    assert [row["values"] for row in experiment.observations()] == [{"y": 1.5, "z": 2}, {"z": 4}]


def test_saving_a_definition_untouched_changes_nothing(page, sqlite_lab):
    experiment = sqlite_lab.create(
        parameters=[
            real("a", 1e-7, 0.1 + 0.2, scale="log", label="Dose, total", unit="µM"),
            integer("n", 2, 10, step=2),
            {"name": "m", "type": "discrete", "values": [0.057, 1000]},
            categorical("s", "1,4-dioxane", "a; b", descriptors={"1,4-dioxane": [1], "a; b": [2]}),
        ],
        outcomes=[
            {"name": "y", "goal": "target", "target": 0},
            {"name": "cost", "goal": "record", "min": 0, "max": 5},
        ],
        constraints=["s != 'a; b' or n <= 6"],
        acquisition={"name": "ucb", "kappa": 3},
        initial={"count": 5, "design": "lhs"},
        budget=40,
        repeats=True,
        pending_timeout=90.5,
    )
    before = experiment.get()
    page.goto(f"/experiments/{experiment.name}/definition")
    fill(page, Reason="None")
    press(page, "Save changes")
    expect(page.locator("#notice")).to_contain_text("saved")
    assert experiment.get() == before


def test_a_lost_connection_is_shown_and_loses_nothing(page, sqlite_lab):
    experiment = sqlite_lab.create()
    field = page.get_by_label(f"y of no. {experiment.ask_one()['id']}")
    page.goto(f"/experiments/{experiment.name}")
    field.fill("7")
    page.context.set_offline(True)
    press(page, "Save results")
    expect(page.locator("#tell")).to_contain_text("did not answer")
    expect(page.locator("#connection")).to_contain_text("Not up to date")
    page.context.set_offline(False)
    press(page, "Save results")
    expect(page.locator("#measured-count")).to_have_text("1")
    expect(page.locator("#connection")).to_be_empty()


def test_an_experiment_from_a_spreadsheets_columns(page, sqlite_lab):
    follow(page, "New experiment")
    choose_file(
        page,
        "Bath temperature (°C),Solvent,Yield (%)\n"
        "40,THF,31.5\n55,DMF,48.1\n62,THF,57.3\n80,DMF,44.9\n71,THF,60.2\n",
    )
    expect(page.get_by_text("Drafted from 5 rows")).to_be_visible()
    page.get_by_label("Name of the experiment").fill("from-a-sheet")
    press(page, "Create experiment")
    press(page, "Import 5 rows")
    expect(page.locator("#measured-count")).to_have_text("5")
    made = sqlite_lab.experiment("from-a-sheet").get()
    heat, solvent = made["parameters"]
    assert (heat["label"], heat["unit"]) == ("Bath temperature", "°C")
    assert sorted(solvent["values"]) == ["DMF", "THF"]
    assert [outcome["unit"] for outcome in made["outcomes"]] == ["%"]
