"""The `similar` method."""

from warehouse.mining.method import Job, Result
from warehouse.mining.series.options import Similar


def similar(job: Job, options: Similar) -> Result:
    """Find the most similar series, the windows that match a shape, or repeated motifs.

    With series alone: each series' nearest neighbours. With like: those of one series. With query, or
    with start and length: the windows of that shape. With length alone: the closest pairs of windows.
    """
    from warehouse.mining.series import matches
    from warehouse.mining.series.timeline import read_timeline

    compares_whole_series = not (options.query or options.length)
    timeline = read_timeline(job, options, aligned=compares_whole_series)
    if compares_whole_series:
        found = matches.whole_series(timeline, options)
    elif options.query or options.start:
        found = matches.subsequences(timeline, options)
    else:
        found = matches.motifs(timeline, options)
    return Result(timeline.to_query("matches", found), notes=timeline.notes)
