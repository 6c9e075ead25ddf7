"""Emits the country of each event's user, from a table that fits in memory."""

import csv
import json
import sys

with open("/tables/users.csv", encoding="utf-8", newline="") as table:
    country: dict[str, str] = {u["id"]: u["country"] for u in csv.DictReader(table)}

for line in sys.stdin:
    print(country.get(json.loads(line)["user"], "unknown"))
