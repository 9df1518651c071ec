"""Splits a flat table by the dependencies that hold in it: one customer_id, one customer_name."""

from dataclasses import dataclass, field

from warehouse.engine.render import render
from warehouse.engine.session import Session
from warehouse.scaffold.init import words
from warehouse.scaffold.init.tables import Profile, Table

ENOUGH_REPEATS = 20  # with fewer rows that repeat a key, a dependency may well be chance
MOST_EXCEPTIONS = 0.25  # of the keys that repeat, for a column whose name says that it describes them
SAMPLED_ROWS, TWINS = 5000, 50  # where to look for rows that share a key, and how many such pairs to compare


@dataclass(frozen=True)
class Dependence:
    """How far one column is fixed by another."""

    keys: int  # values of the other that stand in several rows
    repeats: int  # rows beyond the first of each
    exceptions: int  # keys with several values
    lossless: bool  # whether every row's value can be told from its key, NULLs included
    varies: bool  # whether it differs between the keys that repeat

    @property
    def proven(self) -> bool:
        return self.lossless and self.varies and self.repeats >= ENOUGH_REPEATS


@dataclass
class Embedded:
    """A dimension inside a fact's own rows."""

    name: str
    key: str
    attributes: list[str] = field(default_factory=list)
    doubtful: dict[str, int] = field(default_factory=dict)  # attributes that the fact keeps too, and their exceptions


def dependences(db: Session, table: Table, key: str, columns: list[str]) -> dict[str, Dependence]:
    if not columns:
        return {}
    keys, repeats, *found = db.rows(render("scaffold/dependences", rows=table.rows, key=key, columns=columns))[0]
    return {name: Dependence(keys, repeats, *each) for name, each in zip(columns, found, strict=True)}


def embedded_dimensions(db: Session, table: Table, basket: str | None) -> list[Embedded]:
    """Identifiers get their attributes first. Names and postcodes then serve as keys for what is left."""
    free = [each for each in table.profiles.values() if each.name not in (basket, *table.references)]
    keys = [each for each in free if _is_key(table, each)]
    left = [each for each in free if each not in keys and _may_describe(table, each)]
    found = _share_out(db, table, keys, left)
    taken = {name for each in found for name in each.attributes}
    left = [each for each in left if each.name not in taken]
    known = [*(each.name for each in found), *map(words.stem, table.references)]
    stand_ins = [each for each in left if _may_stand_in(table, each, known)]
    further = _share_out(db, table, stand_ins, [each for each in left if each not in stand_ins])
    return found + [each for each in further if each.attributes or each.name in words.ENTITY]


def _is_key(table: Table, column: Profile) -> bool:
    stem = words.stem(column.name)
    if not column.is_identifier or not stem or column.is_line_number:
        return False
    if any(column.name in each for each in (words.POSTCODE, words.PHONE, words.ROW_NUMBER, words.NOT_A_MEASURE)):
        return False
    return stem in words.ENTITY or (stem not in words.EVENT and column.distinct <= column.filled / 2)


def _may_describe(table: Table, column: Profile) -> bool:
    """A number stays in the fact, where it is added up, unless it is plainly someone's: an age."""
    is_own = column.name == table.time or (column.is_number and column.name not in words.PERSONAL)
    return column.filled > 0 and not is_own and column.name != table.key


def _may_stand_in(table: Table, column: Profile, known: list[str]) -> bool:
    if column.name in words.POSTCODE:
        return column.can_identify and not table.references
    noun = column.name.removesuffix("_name")
    is_noun = "_" not in noun and noun in words.ENTITY and noun not in words.GROUP
    kinds = [kind for kind in (words.CUSTOMER, words.ITEM) if noun in kind]
    is_known = any(name == noun or any(name in kind for kind in kinds) for name in known)
    return column.column.type == "text" and is_noun and not is_known


def _share_out(db: Session, table: Table, keys: list[Profile], columns: list[Profile]) -> list[Embedded]:
    """Gives each column to the key that its name points to, or else to the coarsest that fixes it."""
    dimensions = {key.name: Embedded(_name_for(key.name), key.name) for key in keys}
    coarsest_first = [key.name for key in sorted(keys, key=lambda key: key.distinct)]
    names = [column.name for column in columns]
    refuted = _refuted(db, table, coarsest_first, names)
    found = {}
    for key in coarsest_first:
        possible = [name for name in names if (key, name) not in refuted or _describes(name, dimensions[key].name)]
        found[key] = dependences(db, table, key, possible)
    for column in columns:
        claims: list[tuple[bool, int, int, str]] = []
        for key, of_key in found.items():
            if dependence := of_key.get(column.name):
                fit = _describes(column.name, dimensions[key].name)
                nearly = dependence.exceptions <= MOST_EXCEPTIONS * dependence.keys
                if (fit and nearly) or (dependence.proven and column.name not in words.STATUS):
                    claims.append((not dependence.proven, -fit, len(claims), key))
        if claims:
            dimension = dimensions[min(claims)[-1]]
            dependence = found[dimension.key][column.name]
            dimension.attributes.append(column.name)
            if not (dependence.lossless and dependence.repeats):
                dimension.doubtful[column.name] = dependence.exceptions
    return list(dimensions.values())


def _refuted(db: Session, table: Table, keys: list[str], columns: list[str]) -> set[tuple[str, str]]:
    """The dependencies that a few rows disprove, as most can be. Only the others are worth a pass over all rows."""
    if not keys or not columns:
        return set()
    sample = {"rows": table.rows, "sampled_rows": SAMPLED_ROWS, "twins": TWINS}
    query = render("scaffold/refuted", keys=keys, columns=columns, **sample)
    return {(keys[key], columns[place]) for key, place in db.rows(query)}


def _name_for(key: str) -> str:
    if key in words.POSTCODE:
        prefix = key.partition("_")[0]
        return "location" if prefix in words.POSTCODE or prefix == "post" else f"{prefix}_location"
    name = words.stem(key).removesuffix("_name")
    return "product" if name in ("stock", "sku", "upc", "ean") else name


def _describes(column: str, dimension: str) -> int:
    """2 if a column's name begins with the dimension's, 1 if such a dimension tends to have it, else 0."""
    if f"{column}_".startswith(f"{dimension}_"):
        return 2
    if dimension.endswith("location"):
        return column in words.PLACE and column.startswith(dimension.removesuffix("location"))
    if column in words.ENTITY and column not in words.GROUP:
        return any(column in kind and dimension in kind for kind in (words.CUSTOMER, words.ITEM))
    if dimension in words.ITEM:
        return column in words.GROUP or column in words.LABEL
    return dimension in words.CUSTOMER and column in words.PERSONAL
