"""Works out every session's overview and catches before anyone asks. The daemon runs this now and then."""

import math

from supervisor.files.places import Places
from supervisor.reports.catches.source import CatchSource
from supervisor.reports.overviews.source import OverviewSource
from supervisor.store.log import LogReader


def _work_out_every_session() -> None:
    places = Places.from_environment()
    with LogReader.open(places.database) as log:
        with OverviewSource(log, places.overviews) as overviews:
            overviews.work_ahead(math.inf)
        catches = CatchSource(log, places.overviews)
        catches.catch_up(math.inf)
        catches.save()


if __name__ == "__main__":
    _work_out_every_session()
