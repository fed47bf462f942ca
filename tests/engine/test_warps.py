import numpy as np
import pytest

from asktell.engine.models.warps import FAMILY, Warp

Y = np.random.default_rng(0).lognormal(0, 1.5, 30)
BEYOND = np.linspace(Y.min() - 20, Y.max() + 20, 400)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("member", range(len(FAMILY)))
def test_a_warp_standardises_keeps_order_and_inverts(member, sign):
    warp = Warp.family(Y, sign, len(FAMILY))[member]
    assert warp.sign == sign
    assert (warp.working(Y).mean(), warp.working(Y).std()) == pytest.approx((0, 1), abs=1e-9)
    assert np.all(sign * np.diff(warp.working(BEYOND)) > 0)
    assert np.allclose(warp.own(warp.working(BEYOND)), BEYOND)
    slope = sign * (warp.working(BEYOND + 1e-6) - warp.working(BEYOND - 1e-6)) / 2e-6
    assert np.allclose(warp.slope(BEYOND), slope, rtol=1e-3)
