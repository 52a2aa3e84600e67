"""Fills the cache before anyone asks. The daemon runs this now and then."""

import math

from supervisor.files.places import Places
from supervisor.reports.overviews.source import OverviewSource
from supervisor.store.log import LogReader


def _work_out_every_session() -> None:
    places = Places.from_environment()
    with LogReader.open(places.database) as log, OverviewSource(log, places.overviews) as source:
        source.work_ahead(math.inf)


if __name__ == "__main__":
    _work_out_every_session()
