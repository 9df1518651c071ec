"""Reviews an upsert: stops it if it replaced rows on a guess, and says which file won."""

from collections.abc import Collection

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.errors import DataError, counted
from warehouse.pipeline.loads.ranks import Ranking, claimed
from warehouse.project.sources import Source
from warehouse.star.upsert import SourceRows, Upserted

MAX_NOTED_WINS = 5


def refuse_guesses(source: Source, ranking: Ranking, stored: SourceRows, upserted: Upserted, new: Name) -> None:
    by_id, rule = ranking.by_id, stored.rule
    if source.replace_by == "day":
        _refuse_partial_days(source, ranking, stored, upserted, new)
    unproven = {win for win in upserted.wins if not ranking.is_proven(by_id[win.winner], by_id[win.loser])}
    changed = stored.changed_by_others({win.loser for win in unproven}, new) if unproven else set()
    if not (guesses := {win for win in unproven if win.loser in changed}):
        return
    suspects = {file_id for win in guesses for file_id in win}
    rows = _rows_of(suspects, stored, new)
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


def refuse_reused_keys(source: Source, ranking: Ranking, stored: SourceRows, upserted: Upserted, new: Name) -> None:
    """A row that differs in an immutable column from the one that it would replace may be another row altogether."""
    key, files = stored.rule.key, {file_id for win in upserted.wins for file_id in win}
    for column in source.immutable if files else ():
        query = render("pipeline/reused_keys", rows=_rows_of(files, stored, new), key=key, column=column)
        for values, (one, one_file), (other, other_file) in stored.db.rows(query):
            which = ", ".join(f'{name} "{value}"' for name, value in zip(key, values, strict=True))
            raise DataError(
                f'{which} has {column} "{one}" in {ranking.by_id[one_file].path}, '
                f'but "{other}" in {ranking.by_id[other_file].path}.\n'
                f"If the later row is to replace the earlier, take {column} out of `immutable` in "
                f"{source.origin / 'immutable'}. If both count, move it to the key or grain."
            )


def describe_wins(ranking: Ranking, upserted: Upserted, new: Collection[int]) -> list[str]:
    """The contests in which some loads took part."""
    wins = [
        (win, rows)
        for win, rows in upserted.wins.items()
        if ranking.by_id[win.winner].path != ranking.by_id[win.loser].path and any(each in new for each in win)
    ]
    notes = [
        f"{ranking.by_id[winner].path} wins over {ranking.by_id[loser].path} for {counted(rows, 'row')}."
        for (winner, loser), rows in wins[:MAX_NOTED_WINS]
    ]
    if others := sum(rows for _, rows in wins[MAX_NOTED_WINS:]):
        notes.append(f"later files win over earlier ones for {counted(others, 'more row')}.")
    return notes


def _refuse_partial_days(source: Source, ranking: Ranking, stored: SourceRows, upserted: Upserted, new: Name) -> None:
    """A file that has only part of a day may correct that day, or merely have been cut there."""
    by_id, rule, wins = ranking.by_id, stored.rule, upserted.wins
    for winner, loser in upserted.enclosed:
        raise DataError(
            f"{by_id[winner].path} starts or ends within a day for which {by_id[loser].path} has more rows.\n"
            f"In {source.origin}, set `replace_by: whole_day` if it corrects those days, or `replace_by: part_day` "
            "to keep the rows before its first time and after its last."
        )
    if not wins:
        return
    query = render(
        "pipeline/thin_starts",
        rows=_rows_of({file_id for win in wins for file_id in win}, stored, new),
        time=Name(str(rule.replaced_time)),
        columns=stored.columns,
        winners=[win.winner for win in wins],
        losers=[win.loser for win in wins],
        needs_repeat=rule.whole_days,
    )
    for winner, loser in stored.db.rows(query):
        raise DataError(
            f"{by_id[winner].path} has fewer rows for its first day than it would replace in {by_id[loser].path}.\n"
            f"In {source.origin}, give a `key` in place of `replace_by` to keep both files' rows, "
            f"or set `replace_by: {'whole_day' if rule.whole_days else 'part_day'}` if those rows are to go."
        )


def _rows_of(files: Collection[int], stored: SourceRows, new: Name) -> Sql:
    """Live or superseded."""
    parts = [compose("from {}", new), compose("from {}", stored.superseded), *filter(None, [stored.live])]
    return compose("from ({}) where _file in ({})", Sql(" union all by name ".join(map(str, parts))), files)
