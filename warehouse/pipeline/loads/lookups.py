"""Finds a join to a lookup that has been loaded from several extracts, which would double the joined rows."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from warehouse.engine import parse
from warehouse.engine.render import Name, render
from warehouse.engine.session import Session
from warehouse.errors import DataError
from warehouse.project.marts import Query
from warehouse.project.project import Project, folded
from warehouse.project.sources import Source
from warehouse.state.loads import Load, source_label

if TYPE_CHECKING:
    from sqlglot import exp
    from sqlglot.optimizer.scope import Scope


@dataclass(frozen=True)
class Side:
    """A side of a join that shows a source's rows one for one."""

    table: Name
    source: Source
    columns: dict[str, str]  # the source's column behind each of its own, by its name in lower case


def refuse_repeated_lookups(
    db: Session,
    project: Project,
    name: Name,
    query: Query,
    suspects: Collection[str],
    loads: Mapping[str, Sequence[Load]],
) -> None:
    """`suspects` are the sources that have no key and several files.

    One is a lookup if each of its files holds the joined columns once, and it is the table that is joined in, or
    a dimension has those columns as its key.
    """
    if not {word for word, _ in parse.calls(query.text)} & {"join", "where"}:
        return
    for side, key, is_joined_in in _join_keys(project, name.parts[0], query):
        dimensions = project.dimensions_from(side.table.last) if side.table.parts[0] == "staging" else []
        is_lookup = is_joined_in or any(set(dimension.key) == set(key) for dimension in dimensions)
        if not is_lookup or folded(side.table) not in suspects or side.source.overlap == "keep":
            continue
        for shown, *files in db.rows(render("pipeline/repeated_lookup", table=side.table, key=key)):
            first, last = (load.path for load in loads[source_label(side.table)] if load.file_id in files)
            raise DataError(
                f'{name} ({query.origin.file}) joins {side.table} on {", ".join(key)}, but "{shown}" is in both '
                f"{first} and {last}, so the joined rows would be counted twice.\n"
                f"In {side.source.origin}, set `key: [{', '.join(key)}]` to keep the latest row of each. "
                "If the repeats are real, set `overlap: keep`."
            )


def _join_keys(project: Project, schema: str, query: Query) -> Iterator[tuple[Side, list[str], bool]]:
    """Each source that is joined by equality alone: its side, the joined columns, and whether it is joined in."""
    from sqlglot import exp
    from sqlglot.optimizer.scope import traverse_scope

    for scope in traverse_scope(parse.syntax_tree(query.text).copy()):
        select = scope.expression
        joins = {join.alias_or_name: join for join in select.args.get("joins") or []}
        if not joins or _picks_rows(select):
            continue
        conditions = [each for join in joins.values() if (each := join.args.get("on"))]
        conditions += [where.this] if (where := select.args.get("where")) else []
        terms = [
            term for each in conditions for term in (each.flatten() if isinstance(each, exp.And) else [each.unnest()])
        ]
        for alias, (_, relation) in scope.selected_sources.items():
            side = _side(project, schema, relation)
            if not side or (alias in joins and _matches_at_most_one(joins[alias])):
                continue
            using = [join for join in joins.values() if alias not in joins or join is joins[alias]]
            key = {each.name.lower() for join in using for each in join.args.get("using") or []} & side.columns.keys()
            for term in terms:
                columns = list(term.find_all(exp.Column))
                own = [
                    each
                    for each in columns
                    if (each.table or alias).lower() == alias.lower() and each.name.lower() in side.columns
                ]
                if any(each.name.lower().startswith("_file") for each in own):
                    key = set()  # it chooses among the extracts itself
                    break
                if own and len(own) < len(columns) and not isinstance(term, exp.EQ | exp.NullSafeEQ):
                    key = set()  # as it may by a range
                    break
                key |= {each.name.lower() for each in own} if len(own) < len(columns) else set()
            if key:
                yield side, sorted(side.columns[each] for each in key), alias in joins


def _side(project: Project, schema: str, relation: "exp.Expr | Scope") -> Side | None:
    """Follows subqueries, CTEs and other declared queries down to a source, while they only pass its rows on."""
    from sqlglot import exp
    from sqlglot.optimizer.scope import build_scope

    if isinstance(relation, exp.Table):
        schema = (relation.db or schema).lower()
        mart = next((mart for name, mart in project.marts.items() if name.lower() == schema), None)
        sources, queries = (mart.sources, mart.tables) if mart else (project.sources, project.transforms)
        for name, source in sources.items() if mart or schema == "staging" else ():
            if name.lower() == relation.name.lower():
                return Side(Name(schema, name), source, {each.lower(): each for each in (*source.output, "_file")})
        query = next((query for name, query in queries.items() if name.lower() == relation.name.lower()), None)
        scope = build_scope(parse.syntax_tree(query.text).copy()) if query and (mart or schema == "staging") else None
        return _side(project, schema, scope) if scope else None
    if isinstance(relation, exp.Expr) or not isinstance(select := relation.expression, exp.Select):
        return None
    inner = [each for _, each in relation.selected_sources.values()]
    if len(inner) != 1 or _picks_rows(select) or any(select.args.get(part) for part in ("group", "limit")):
        return None
    if not (side := _side(project, schema, inner[0])):
        return None
    columns = dict(side.columns) if select.is_star else {}
    for output in select.selects:
        read = {each.name.lower() for each in output.find_all(exp.Column)}
        if len(read) == 1 and read <= side.columns.keys():
            columns[output.alias_or_name.lower()] = side.columns[read.pop()]
    return Side(side.table, side.source, columns)


def _picks_rows(select: "exp.Expr") -> bool:
    """Whether a SELECT may choose among the extracts itself."""
    from sqlglot import exp

    distinct, where = select.args.get("distinct"), select.args.get("where")
    by_file = (
        where
        and not select.args.get("joins")
        and any(each.name.startswith("_file") for each in where.find_all(exp.Column))
    )
    has_window = any(each.find(exp.Window) for each in select.expressions) and not select.args.get("joins")
    return bool(select.args.get("qualify") or (distinct and distinct.args.get("on")) or by_file or has_window)


def _matches_at_most_one(join: "exp.Join") -> bool:
    return join.method == "ASOF" or join.kind in ("SEMI", "ANTI")
