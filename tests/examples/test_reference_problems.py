import re
import sys

import pytest


@pytest.fixture
def figures(run_example, sqlite_lab):
    """`figures(label, script, *arguments)`: the numbers that it prints after that label."""

    def run(label, script, *arguments):
        done = run_example(sqlite_lab.url, sys.executable, "-S", f"reference/{script}", *arguments)
        assert done.returncode == 0, done.stderr
        return [float(number) for number in re.findall(rf"{label} +([\d.]+)", done.stdout)]

    return run


def test_inference_tools_example_finds_the_higher_peak(figures):
    assert figures("Best:", "inference_tools.py") == [pytest.approx(3.495, abs=0.05)]


@pytest.mark.parametrize("flags", [[], ["--failing"]], ids=["plain", "failing"])
def test_bemporad_s_curve_is_learned(figures, flags):
    (rmse,) = figures("RMSE", "bemporad.py", "--acquisitions", "ideal", *flags)
    assert rmse < 0.3  # The curve spans 0 to 29.


def test_wu_s_synthetic_table_is_learned_down_to_its_noise(figures):
    (rmse,) = figures("RMSE", "wu.py", "--acquisitions", "igs", "--repeats", "1")
    assert 0.15 < rmse < 0.3


def test_wu_takes_a_table_with_categories_and_repeated_rows(figures, tmp_path):
    rows = [f"{2 * t + 5 * (s == 'THF')},{t},{s}" for t in range(20) for s in ("THF", "water")]
    table = tmp_path / "table.csv"
    table.write_text("\n".join(["Yield (%),Temp (°C),solvent", *rows, *rows[:3]]), "utf-8")
    options = ["--target", "Yield (%)", "--acquisitions", "gsx", "--repeats", "1", "--labels", "8"]
    (rmse,) = figures("RMSE", "wu.py", table, *options)
    assert rmse < 0.5  # The yields span 0 to 43.
