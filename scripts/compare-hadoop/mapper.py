"""Turns lines of "CITY ITEM AMOUNT" into the key CITY and the value ITEM, tab, AMOUNT."""

import os
import sys


def main() -> None:
    least = int(os.environ["sales_least"])
    source = os.path.basename(os.environ["mapreduce_map_input_file"])
    for line in sys.stdin:
        match line.split():
            case [city, item, amount] if int(amount) >= least:
                print(city, item, amount, sep="\t")
                print(f"(from {source})", "all", amount, sep="\t")
            case _:
                print("reporter:counter:sales,skipped,1", file=sys.stderr)


if __name__ == "__main__":
    main()
