"""Seeing how much of a log is read."""


def counting_reads(log, monkeypatch):
    """Return a list that gets each record which is read from now on."""
    read, records = [], log.records

    def counted(*args, **options):
        found = records(*args, **options)
        read.extend(found)
        return found

    monkeypatch.setattr(log, "records", counted)
    return read
