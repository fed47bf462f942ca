"""A rig's loop with the standard library alone. It runs until there are no more points to get."""

import json
import os
import sys
import time
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen

URL = os.environ.get("ASKTELL_URL", "http://127.0.0.1:8000") + "/v1/experiments/reaction"
HEADERS = {"Authorization": "Bearer " + os.environ["ASKTELL_API_KEY"]}
CLIENT = "python-rig"


def measure(temperature, minutes):
    """Replace this with your experiment."""
    return {"yield": 90 - (temperature - 82) ** 2 / 50 - (minutes - 35) ** 2 / 40}


def post(call, body):
    """Resends until the service has taken the request or refused it."""
    request = Request(f"{URL}/{call}", json.dumps(body).encode(), HEADERS)
    while True:
        try:
            with urlopen(request, timeout=60) as reply:
                return json.load(reply)
        except HTTPError as error:
            if error.code != 429 and error.code < 500:
                print(json.load(error)["detail"])
                # 409: the budget is spent, or the experiment is paused or archived.
                sys.exit(0 if (call, error.code) == ("ask", 409) else 1)
        except (OSError, HTTPException) as error:
            print(error, file=sys.stderr)
        time.sleep(1)


while True:
    point = post("ask", {"client": CLIENT})["observations"][0]
    result = {"id": point["id"], "values": measure(**point["parameters"])}
    print(json.dumps(result), flush=True)
    post("tell", result)
