#!/usr/bin/env bash
# A rig's loop with curl and jq. It runs until the experiment has no more points to give.
set -euo pipefail

url=${ASKTELL_URL:-http://127.0.0.1:8000}/v1/experiments/reaction
client=bash-rig

# Replace this with your experiment: parameters in, values out.
measure() {
    jq '{yield: (90 - pow(.temperature - 82; 2) / 50 - pow(.minutes - 35; 2) / 40)}'
}

# Sets $status and $reply. Resends until the service has taken the request or refused it.
post() {
    while true; do
        if reply=$(curl -sS --max-time 60 -w '%{http_code}' -u ":$ASKTELL_API_KEY" "$url/$1" -d "$2"); then
            status=${reply: -3} reply=${reply%???}
            if ((status != 429 && status < 500)); then return; fi
        fi
        sleep 1
    done
}

while post ask "{\"client\": \"$client\"}" && ((status == 200)); do
    point=$(jq '.observations[0]' <<<"$reply")
    values=$(jq .parameters <<<"$point" | measure)
    result=$(jq -c --argjson values "$values" '{id, $values}' <<<"$point")
    echo "$result"
    post tell "$result"
    if ((status != 200)); then echo "$reply" >&2; exit 1; fi
done
# 409: the budget is spent, or the experiment is paused or archived.
if ((status != 409)); then echo "$reply" >&2; exit 1; fi
jq -r .detail <<<"$reply"
