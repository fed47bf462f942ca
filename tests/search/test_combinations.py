"""Features break in combination, so these are drawn together at random."""

import math
from fractions import Fraction

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.lab import categorical, definition, integer, problem, real, success

AMOUNTS = [
    real("?", 0, 10),
    real("?", 0, 10, step=0.5),
    real("?", 0, 10, step=0.1),
    real("?", 0.5, 10, scale="log"),
    real("?", 0.5, 10, scale="log", step=0.25),
    integer("?", 0, 10),
    {"name": "?", "type": "discrete", "values": [0, 1, 2, 3.5, 5, 10]},
]
# Each is met by a = 1, b = 2, c = 5 with solvent S, and is valid Python too.
RULES = [
    "a + b + c == 8",
    "a + 2*b <= 7",
    "c >= 2*a",
    "a*b <= 6",
    "b == 0 or b >= 2",
    "solvent != 'T' or c <= 3",
    "(a > 2) + (b > 2) + (c > 2) <= 1",
    "a != b",
]
OUTCOMES = [
    {"outcomes": [{"name": "y", "goal": "maximize"}, {"name": "z"}]},
    {"outcomes": [{"name": "y", "goal": "minimize"}, {"name": "z", "goal": "maximize"}]},
    {"outcomes": [{"name": "y", "goal": "target", "target": 3}, {"name": "z", "min": 2, "max": 6}]},
    {"outcomes": [{"name": "y", "goal": "learn"}, {"name": "z", "goal": "learn"}]},
    {"outcomes": [{"name": "y"}, {"name": "z", "max": 5}], "objective": "y - log(z) - 0.1*a"},
]
POOL = [
    {"a": a, "b": b, "c": c, "solvent": solvent}
    for a in (1, 2, 5)
    for b in (1, 2, 5)
    for c in (1, 2, 5, 10)
    for solvent in "STU"
]

asks = st.fixed_dictionaries(
    {"count": st.integers(1, 5)},
    optional={
        "fixed": st.sampled_from([{"a": 1}, {"solvent": "S"}, {"b": 2, "solvent": "S"}]),
        "shared": st.sampled_from([["c"], ["solvent", "b"]]),
        "replicates": st.just(2),
        "acquisition": st.sampled_from(["ei", "ucb", "igs", "ideal", "nipv", "qbc", "random"]),
    },
)
fates = st.sampled_from(["measured", "measured", "partial", "failed", "pending"])


class Nearly(float):
    """A number whose sums and comparisons forgive floating-point error."""

    def __add__(self, other):
        return Nearly(float(self) + other)

    def __mul__(self, other):
        return Nearly(float(self) * other)

    __rmul__ = __mul__
    __hash__ = float.__hash__

    def __eq__(self, other):
        return math.isclose(self, other, rel_tol=1e-10)

    def __le__(self, other):
        return float(self) < other or self == other

    def __ge__(self, other):
        return float(self) > other or self == other

    def __gt__(self, other):
        return not self <= other


def allows(parameter, value):
    if "values" in parameter:
        return value in parameter["values"]
    step = parameter.get("step", parameter["type"] == "integer")
    offset = Fraction(str(value)) - Fraction(str(parameter["low"]))
    on_grid = not step or offset % Fraction(str(step + 0)) == 0
    return on_grid and parameter["low"] <= value <= parameter["high"]


def same(parameters, one, other):
    def equal(parameter, p, q):
        if parameter["type"] != "real" or "step" in parameter:
            return p == q
        scale = math.log if parameter.get("scale") == "log" else float
        span = scale(parameter["high"]) - scale(parameter["low"])
        return abs(scale(p) - scale(q)) <= 1e-4 * span

    return all(equal(p, one[p["name"]], other[p["name"]]) for p in parameters)


def result(point, fate):
    if fate == "failed":
        return {"status": "failed"}
    y, z = math.sin(point["a"]) + point["b"] * (point["solvent"] != "U"), 0.5 + point["c"]
    return {"values": {"y": y} if fate == "partial" else {"y": y, "z": z}}


@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    amounts=st.tuples(*[st.sampled_from(AMOUNTS)] * 3),
    rules=st.lists(st.sampled_from(RULES), max_size=4, unique=True),
    outcomes=st.sampled_from(OUTCOMES),
    design=st.sampled_from(["sobol", "lhs", "random", "gsx", "kmeans"]),
    pooled=st.sampled_from([False, False, True]),
    rounds=st.lists(st.tuples(asks, fates), min_size=4, max_size=4),
    later_rule=st.sampled_from(RULES),
)
def test_every_point_is_feasible_on_its_grid_and_new(
    sqlite_lab, amounts, rules, outcomes, design, pooled, rounds, later_rule
):
    parameters = [amount | {"name": name} for amount, name in zip(amounts, "abc", strict=True)]
    parameters.append(categorical("solvent", *"STU", descriptors={"S": [1], "T": [2], "U": [5]}))
    keys = {"parameters": parameters, "initial": {"count": 3, "design": design}, **outcomes}
    body = definition(**keys, candidates=POOL if pooled else [])
    experiment = sqlite_lab.experiment(success(sqlite_lab.post("/v1/experiments", body))["name"])
    experiment.amend(constraints=rules, budget=1000)
    taken = []
    for i, (ask, fate) in enumerate([({"count": 3}, "measured"), *rounds]):
        if i == 3:
            experiment.amend(constraints=(rules := [*rules, later_rule]))
        response = experiment.send("ask", ask)
        if response.is_error:
            assert problem(response).code in ("space_exhausted", "no_feasible_point")
            # Only a finite set of points can run out.
            assert (
                pooled
                or "a + b + c == 8" in rules
                or all("step" in p or p["type"] != "real" for p in parameters)
            )
            continue
        reply = success(response)
        points = [o["parameters"] for o in reply["observations"]][:: ask.get("replicates", 1)]
        assert len(points) == ask["count"] or reply["warnings"]
        for point in points:
            assert all(allows(parameter, point[parameter["name"]]) for parameter in parameters)
            nearly = {name: Nearly(point[name]) for name in "abc"}
            assert all(eval(rule, point | nearly) for rule in rules)
            assert not pooled or point in POOL
            assert point.items() >= ask.get("fixed", {}).items()
            assert all(point[name] == points[0][name] for name in ask.get("shared", ()))
            assert not any(same(parameters, point, other) for other in taken)
            taken.append(point)
        if fate != "pending":
            results = [
                {"id": o["id"], **result(o["parameters"], fate)} for o in reply["observations"]
            ]
            experiment.post("tell", {"observations": results})
    for recommended in experiment.best()["recommended"]:
        assert all(allows(p, recommended["parameters"][p["name"]]) for p in parameters)
