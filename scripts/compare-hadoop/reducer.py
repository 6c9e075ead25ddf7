"""Gives each key's total and its items. Hadoop promises no order of values, so it sorts them."""

import sys
from itertools import groupby
from operator import itemgetter


def main() -> None:
    rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
    for key, group in groupby(rows, itemgetter(0)):
        sales = [(item, int(amount)) for _, item, amount in group]
        total = sum(amount for _, amount in sales)
        print(key, total, ",".join(sorted({item for item, _ in sales})), sep="\t")
        print(f"reporter:counter:sales,total,{total}", file=sys.stderr)


if __name__ == "__main__":
    main()
