"""Draw moments for blind labelling from those that `benchmarks.judgement --moments` has saved.

    python -m benchmarks.draw MOMENTS [--seed N] [--not-in EARLIER_DRAW...]

It prints one JSON object a line, in random order.
"""

import argparse
import datetime
import json
import random
from collections import Counter
from pathlib import Path

_SIZES = {"block": 60, "let-through": 40, "claim": 20}
_MAX_OF_A_REPOSITORY = 15


def _timestamp(time: float) -> str:
    """As transcripts spell it."""
    return datetime.datetime.fromtimestamp(time, datetime.UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("moments", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--not-in", type=Path, nargs="*", default=[])
    arguments = parser.parse_args()

    earlier = [json.loads(line) for path in arguments.not_in for line in path.read_text().splitlines()]
    drawn_before = {(row["session"], row["timestamp"], row["draw"]) for row in earlier}
    moments = [json.loads(line) for line in arguments.moments.read_text().splitlines()]
    random.Random(arguments.seed).shuffle(moments)
    drawn: Counter[str] = Counter()
    by_repository: Counter[tuple[str, str]] = Counter()
    for moment in moments:
        draw = moment["outcome"]
        timestamp = _timestamp(moment["time"])
        is_full = (
            drawn[draw] >= _SIZES.get(draw, 0) or by_repository[draw, moment["repository"]] >= _MAX_OF_A_REPOSITORY
        )
        if is_full or (moment["session"], timestamp, draw) in drawn_before:
            continue
        drawn[draw] += 1
        by_repository[draw, moment["repository"]] += 1
        row = {key: moment[key] for key in ("repository", "session", "gate", "said")}
        print(json.dumps({**row, "timestamp": timestamp, "draw": draw}))


if __name__ == "__main__":
    main()
