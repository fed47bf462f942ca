"""The plain loop, from creation to the optimum, across a restart."""

from tests.support.lab import categorical, integer, real


def hill(x: float) -> float:
    return -((x - 0.3) ** 2)


def test_a_loop_finds_the_optimum(lab):
    experiment = lab.create()
    experiment.run(hill, rounds=12)
    best = experiment.best()
    assert abs(best["observed"][0]["parameters"]["x"] - 0.3) < 0.05
    assert abs(best["recommended"][0]["parameters"]["x"] - 0.3) < 0.05
    assert experiment.get()["counts"]["measured"] == 12


def test_an_observation_has_every_key_and_a_prediction_is_never_a_value(lab):
    experiment = lab.create(initial={"count": 2})
    first = experiment.post("ask")["observations"][0]
    assert first == {
        "id": first["id"],
        "status": "approximated",
        "parameters": first["suggested"],
        "suggested": first["parameters"],
        "values": {},
        "std": {},
        "predicted": {},
        "source": "initial",
        "client": "",
        "note": "",
        "metadata": {},
        "created_at": first["created_at"],
        "told_at": "",
    }
    assert first["created_at"].endswith("Z")
    assert experiment.get(f"observations/{first['id']}") == first
    experiment.run(hill, rounds=3)
    modelled = experiment.ask_one()
    assert modelled["values"] == {}
    assert modelled["predicted"]["y"].keys() == {"mean", "std"}


def test_a_finite_space_is_used_up(lab):
    experiment = lab.create(parameters=[categorical("a", *"pqr"), integer("b", 1, 4)])
    told = experiment.run(lambda a, b: ord(a) * b, rounds=10)
    last = experiment.post("ask", {"count": 5})
    assert len(last["observations"]) == 2
    assert last["warnings"]
    assert len({tuple(o["parameters"].values()) for o in told + last["observations"]}) == 12
    assert experiment.refused("ask").code == "space_exhausted"


def test_grid_values_print_as_typed(lab):
    experiment = lab.create(parameters=[real("x", 30, 31, step=0.1)])
    experiment.ask(11)
    text = lab.http.get(f"{experiment.path}/observations").text
    assert all(f'"x":30.{digit}}}' in text for digit in range(10))


def test_neither_a_restart_nor_reads_nor_the_cache_change_the_points(start_server, database_url):
    first = start_server(database_url).lab
    plain, twin = (first.create(initial={"count": 2}) for _ in range(2))
    expected = [o["parameters"] for o in plain.run(hill, rounds=6)]

    seen = twin.run(hill, rounds=3)
    twin.predict({"x": 0.5}, acquisition="ei")
    twin.best()
    twin.get("report")
    restarted = start_server(database_url, cache_megabytes=0).lab
    for _ in range(3):
        restarted.experiment(plain.name).best()  # Pushes the twin out of the cache.
        seen += restarted.experiment(twin.name).run(hill, rounds=1)
    assert [o["parameters"] for o in seen] == expected


def test_earlier_results_count_towards_the_initial_design(lab):
    experiment = lab.create()
    experiment.tell_points([{"x": i / 99} for i in range(100)], hill)
    assert experiment.ask_one()["predicted"]


def test_a_typo_is_corrected_excluded_and_restored(lab):
    experiment = lab.create()
    experiment.tell_points([{"x": i / 8} for i in range(7)], lambda x: 90 - 10 * x)
    (typo,) = experiment.tell_points([{"x": 1}], lambda x: 950)

    def state():
        mean = experiment.predict({"x": 1})["predictions"][0]["y"]["mean"]
        return experiment.best()["observed"][0]["values"]["y"], mean

    assert state()[0] == 950
    experiment.correct(typo, "decimal point", values={"y": 95.0})
    corrected = state()
    experiment.correct(typo, "bad vial", status="excluded")
    excluded = state()
    experiment.correct(typo, "vial was fine", status="measured")
    assert (corrected[0], excluded[0]) == (95, 90)
    assert excluded[1] < corrected[1] < 100
    assert state() == corrected
    changes = experiment.history(observation=typo["id"])
    assert [(c["action"], c["before"], c["after"], c["reason"]) for c in changes[1:]] == [
        ("correct", {"values": {"y": 950}}, {"values": {"y": 95}}, "decimal point"),
        ("correct", {"status": "measured"}, {"status": "excluded"}, "bad vial"),
        ("correct", {"status": "excluded"}, {"status": "measured"}, "vial was fine"),
    ]
