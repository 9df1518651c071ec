"""Reviews an upsert: stops it if it replaced rows on a guess, and says which file won."""

from collections.abc import Collection

from warehouse.engine.render import Name, Sql, compose
from warehouse.errors import DataError, counted
from warehouse.pipeline.loads.ranks import Ranking, claimed
from warehouse.project.sources import Source
from warehouse.star.upsert import SourceRows, Upserted

MAX_NOTED_WINS = 5


def refuse_guesses(source: Source, ranking: Ranking, stored: SourceRows, upserted: Upserted, new: Name) -> None:
    by_id, rule = ranking.by_id, stored.rule
    for winner, loser in upserted.enclosed if source.replace_by == "day" else ():
        raise DataError(
            f"{by_id[winner].path} starts or ends within a day for which {by_id[loser].path} has more rows.\n"
            f"In {source.origin}, set `replace_by: whole_day` if it corrects those days, or `replace_by: part_day` "
            "to keep the rows before its first time and after its last."
        )
    unproven = {win for win in upserted.wins if not ranking.is_proven(by_id[win.winner], by_id[win.loser])}
    changed = stored.changed_by_others({win.loser for win in unproven}, new) if unproven else set()
    if not (guesses := {win for win in unproven if win.loser in changed}):
        return
    suspects = {file_id for win in guesses for file_id in win}
    parts = [compose("from {}", new), compose("from {}", stored.superseded), *filter(None, [stored.live])]
    rows = compose("from ({}) where _file in ({})", Sql(" union all by name ".join(map(str, parts))), suspects)
    keys = [claimed(rule.unique_in_file)] if rule.key else []
    if rule.replaced_time:
        keys.append({"the day": compose("cast({} as date)", Name("claim", rule.replaced_time))})
    for key in keys:
        ranking.require_proven(
            rows,
            key,
            stored.columns,
            " Or name the column that tells, as `order_by`." if rule.key and not rule.order_by else "",
            matters=lambda winner, loser: (winner.file_id, loser.file_id) in guesses,
            suspects=suspects,
        )


def describe_wins(ranking: Ranking, upserted: Upserted, new: Collection[int]) -> list[str]:
    """The contests in which some loads took part."""
    wins = [
        (win, rows)
        for win, rows in upserted.wins.items()
        if win.winner != win.loser and any(each in new for each in win)
    ]
    notes = [
        f"{ranking.by_id[winner].path} wins over {ranking.by_id[loser].path} for {counted(rows, 'row')}."
        for (winner, loser), rows in wins[:MAX_NOTED_WINS]
    ]
    if others := sum(rows for _, rows in wins[MAX_NOTED_WINS:]):
        notes.append(f"later files win over earlier ones for {counted(others, 'more row')}.")
    return notes
