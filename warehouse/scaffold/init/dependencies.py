"""Finds the dimensions in a flat table from its functional dependencies, such as customer_id → customer_name."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from warehouse.engine.render import Name, Sql, render
from warehouse.engine.session import Session
from warehouse.scaffold.init import words
from warehouse.scaffold.init.tables import Profile, Table

MIN_REPEATED_ROWS = 20  # with fewer repeats of a key, a dependency may be a coincidence
MAX_VIOLATION_SHARE = 0.25  # the share of repeated keys that may violate a dependency that the names suggest
SAMPLED_ROWS, PAIRS_PER_KEY = 5000, 50  # the sample, and the pairs of rows in it, used to look for counterexamples


@dataclass(frozen=True)
class Dependency:
    """The evidence that a column is functionally dependent on a key."""

    keys: int  # key values that occur in several rows
    repeats: int  # rows, or separate occasions, beyond the first of each such key
    violations: int  # keys with more than one value in the column
    lossless: bool  # whether every row's value, even a NULL, can be recovered from its key
    varies: bool  # whether the column differs between the repeated keys

    @property
    def proven(self) -> bool:
        return self.lossless and self.varies and self.repeats >= MIN_REPEATED_ROWS


@dataclass
class EmbeddedDimension:
    """A dimension whose key and attributes are columns of a fact's source."""

    name: str
    key: str
    attributes: list[str] = field(default_factory=list)
    unproven: dict[str, int] = field(default_factory=dict)  # attributes, with their violation counts


def functional_dependencies(
    db: Session,
    table: Table,
    key: str,
    columns: list[str],
    occasion: str | None = None,
    scope: Sequence[Name | Sql] = (),
) -> dict[str, Dependency]:
    """Rows of one `occasion`, such as the lines of an order, agree anyway, so they count as one repeat.

    Rows that differ in the `scope`, such as the store, count as having different keys.
    """
    if not columns:
        return {}
    grouping = {"key": key, "scope": scope, "occasion": occasion}
    query = render("scaffold/functional_dependencies", rows=table.rows, columns=columns, **grouping)
    keys, repeats, *found = db.rows(query)[0]
    return {name: Dependency(keys, repeats, *each) for name, each in zip(columns, found, strict=True)}


def embedded_dimensions(db: Session, table: Table, basket: str | None) -> list[EmbeddedDimension]:
    """Assigns attributes to identifier columns first. Names and postcodes then serve as keys for the rest."""
    free = [each for each in table.profiles.values() if each.name not in (basket, *table.references)]
    keys = [each for each in free if _is_key(table, each)]
    remaining = [each for each in free if each not in keys and _can_be_attribute(table, each)]
    found = _assign_attributes(db, table, keys, remaining, basket)
    taken = {name for each in found for name in each.attributes}
    remaining = [each for each in remaining if each.name not in taken]
    known = [*(each.name for each in found), *map(words.stem, table.references)]
    substitute_keys = [each for each in remaining if _can_substitute_key(table, each, known)]
    further = _assign_attributes(
        db, table, substitute_keys, [each for each in remaining if each not in substitute_keys], basket
    )
    return found + [each for each in further if each.attributes or each.name in words.ENTITY]


def _is_key(table: Table, column: Profile) -> bool:
    stem = words.stem(column.name)
    if not column.is_identifier or not stem or column.is_line_number or column.is_currency:
        return False
    if column.name in words.LINE_FIELD:  # its SKU may be blank, so the name identifies the item
        return False
    if any(column.name in each for each in (words.POSTCODE, words.PHONE, words.ROW_NUMBER, words.NOT_A_MEASURE)):
        return False
    return stem in words.ENTITY or (stem not in words.EVENT and column.distinct <= column.non_null / 2)


def _can_be_attribute(table: Table, column: Profile) -> bool:
    """Whether a column can be an attribute. Numbers stay in the fact, unless they are personal, as age is."""
    stays_in_fact = column.name == table.time or column.is_currency or column.is_line_number
    stays_in_fact = stays_in_fact or (column.is_number and column.name not in words.PERSONAL)
    return column.non_null > 0 and not stays_in_fact and column.name != table.key


def _can_substitute_key(table: Table, column: Profile, known: list[str]) -> bool:
    """Whether a name or a postcode can be the key of a dimension that has no identifier."""
    if column.name in words.POSTCODE:
        return column.can_be_key and not table.references
    noun = _name_for(column.name)
    is_noun = not column.is_identifier and "_" not in noun and noun in words.ENTITY and noun not in words.GROUP
    kinds = [kind for kind in (words.CUSTOMER, words.ITEM) if noun in kind]
    is_known = any(name == noun or any(name in kind for kind in kinds) for name in known)
    return column.column.type == "text" and is_noun and not is_known


def _assign_attributes(
    db: Session, table: Table, keys: list[Profile], columns: list[Profile], basket: str | None
) -> list[EmbeddedDimension]:
    """Assigns each column to the key that its name suggests, or else to the coarsest key that determines it."""
    dimensions = {key.name: EmbeddedDimension(_name_for(key.name), key.name) for key in keys}
    coarsest_first = [key.name for key in sorted(keys, key=lambda key: key.distinct)]
    names = [column.name for column in columns]
    refuted = _refuted_by_sample(db, table, coarsest_first, names)
    found = {}
    for key in coarsest_first:
        possible = [name for name in names if (key, name) not in refuted or _name_affinity(name, dimensions[key].name)]
        found[key] = functional_dependencies(db, table, key, possible, basket)
    for column in columns:
        candidates: list[tuple[bool, int, int, str]] = []
        for key, of_key in found.items():
            if dependency := of_key.get(column.name):
                name_match = _name_affinity(column.name, dimensions[key].name)
                nearly_holds = dependency.violations <= MAX_VIOLATION_SHARE * dependency.keys
                is_stray_outlet = words.is_outlet(column.name) and dimensions[key].name not in words.OUTLET
                is_of_the_row = column.name in words.STATUS or is_stray_outlet
                if (name_match and nearly_holds) or (dependency.proven and not is_of_the_row):
                    candidates.append((not dependency.proven, -name_match, len(candidates), key))
        if candidates:
            dimension = dimensions[min(candidates)[-1]]
            dependency = found[dimension.key][column.name]
            dimension.attributes.append(column.name)
            if not (dependency.lossless and dependency.repeats >= MIN_REPEATED_ROWS):
                dimension.unproven[column.name] = dependency.violations
    return list(dimensions.values())


def _refuted_by_sample(db: Session, table: Table, keys: list[str], columns: list[str]) -> set[tuple[str, str]]:
    """The dependencies that a small sample disproves. Only the others need a pass over all rows."""
    if not keys or not columns:
        return set()
    sample = {"rows": table.rows, "sampled_rows": SAMPLED_ROWS, "pairs_per_key": PAIRS_PER_KEY}
    query = render("scaffold/counterexamples", keys=keys, columns=columns, **sample)
    return {(keys[key], columns[index]) for key, index in db.rows(query)}


def _name_for(key: str) -> str:
    if key in words.POSTCODE:
        prefix = key.partition("_")[0]
        return "location" if prefix in words.POSTCODE or prefix == "post" else f"{prefix}_location"
    name = "customer" if key in words.EMAIL else words.stem(key).removesuffix("_name")
    return "product" if name in ("stock", "sku", "upc", "ean", "lineitem") else name


def _name_affinity(column: str, dimension: str) -> int:
    """2 if a column's name begins with the dimension's, 1 if it is a typical attribute of such a dimension, else 0."""
    if f"{column}_".startswith(f"{dimension}_"):
        return 2
    if dimension.endswith("location"):
        return column in words.GEOGRAPHY and column.startswith(dimension.removesuffix("location"))
    if column in words.STATUS:  # an event_type or a bare type may be that of the row
        return dimension in words.ITEM and column in words.ITEM and column in words.GROUP
    if column in words.ENTITY and column not in words.GROUP:
        return any(column in kind and dimension in kind for kind in (words.CUSTOMER, words.ITEM))
    if dimension in words.ITEM:
        return column in words.GROUP or column in words.LABEL
    return dimension in words.CUSTOMER and column in words.PERSONAL
