"""The addresses that routes serve and that other code links to."""

SIGN_IN = "/sign-in"
#: Not `{name}`, which the gateway would log even if it were a key pasted in the wrong place.
PREFIX = "/experiments/{experiment}"


def home_of(name: str) -> str:
    return PREFIX.format(experiment=name)


def sign_in_link(address: str, token: str) -> str:
    """Browsers do not send a fragment, so no proxy logs the token and no preview uses it up."""
    return f"{address}{SIGN_IN}#{token}"
