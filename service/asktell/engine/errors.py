"""Why the engine cannot answer. Each message is fit for users."""


class SpaceExhausted(Exception):
    """Every point of a finite space is taken."""


class NoFeasiblePoint(Exception):
    """No new point that meets the constraints was found."""


class NotEnoughData(Exception):
    """A model needs results that have not been told yet."""
