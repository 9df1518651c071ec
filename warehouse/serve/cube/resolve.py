"""Resolves a user's column name, in one fact or across the conformed dimensions of several."""

from collections.abc import Sequence

from warehouse.engine.names import match_name
from warehouse.errors import OptionError, suggest
from warehouse.project.star import DATE
from warehouse.serve.cube.star import Star
from warehouse.star.links import can_join
from warehouse.star.wide import FACT, prefixed


def find_column(star: Star, name: str, option: str) -> str | None:
    """Accepts `product_category`, `product.category`, or `category` if one role has it. `month` is the fact's own."""
    if column := match_name(name, star.types):
        return column
    found = {
        role: column
        for role, join in star.joins.items()
        for attribute, column in star.columns_of(role).items()
        if name.lower() == f"{role}.{attribute}".lower()
        or (name.lower() == attribute.lower() and (join.parent == FACT or attribute not in join.link.key))
    }
    bridged = [(column, star.attributes[column]) for column in sorted(star.bridged) if not found]
    found |= {
        each.role: column
        for column, each in bridged
        if name.lower() in (f"{each.role}.{each.name}".lower(), each.name.lower())
    }
    if len(found) > 1 and not (DATE in found and found.keys() <= {*star.date_roles}):
        raise OptionError(option, f'"{name}" could mean {" or ".join(found.values())}. Name one of them.')
    return found.get(DATE) or next(iter(found.values()), None)


def column_in(star: Star, name: str, option: str) -> str:
    return conformed([star], name, option)[star]


def conformed(stars: Sequence[Star], name: str, option: str) -> dict[Star, str]:
    """The column that a name means in each fact. It must mean the same thing in all."""
    found = {star: column for star in stars if (column := find_column(star, name, option))}
    if not found:
        columns = [column for star in stars for column in star.types]
        hint = " (text goes in single quotes)" if option == "where" else ""
        raise OptionError(option, f'there is no column "{name}"{hint}. {suggest(name, columns)}')
    errors = []
    for reference, own in found.items():  # a budget's own `month` may hide the calendar's, which the others mean
        meant = {reference: own}
        for star in stars:
            candidates = filter(None, (found.get(star), _counterpart(reference, own, star)))
            if column := next((each for each in candidates if _is_conformed(reference, own, star, each)), None):
                meant.setdefault(star, column)
            else:
                errors.append(f'{star.name} does not share "{own}" with {reference.name}.')
        if len(meant) == len(stars):
            return meant
    raise OptionError(option, f"{errors[0]} To drill across facts, use only dimensions that all of them have.")


def is_shared(stars: Sequence[Star], column: str) -> bool:
    try:
        return bool(conformed(stars, column, ""))
    except OptionError:
        return False


def _counterpart(reference: Star, column: str, star: Star) -> str | None:
    """The same attribute in another fact: in the same role, or else in the only role that its dimension plays.

    Failing that, the one column that holds the same level.
    """
    if attribute := reference.attributes.get(column):
        roles = [role for role, join in star.joins.items() if join.link.dimension == attribute.dimension]
        if attribute.role in roles:
            return star.columns_of(attribute.role).get(attribute.name)
        others = [
            role for role in roles if role not in reference.joins
        ]  # a role that both facts have is matched already
        if len(roles) == len(others) == 1:
            return star.columns_of(roles[0]).get(attribute.name)
    same_level = [other for other in star.types if _is_same_level(reference, column, star, other)]
    return same_level[0] if len(same_level) == 1 else None


def _is_same_level(one: Star, column: str, other: Star, other_column: str) -> bool:
    """Whether one fact has as a column of its own what the other has as an attribute of a finer dimension.

    So a budget's `department` is the `department` of the products that were sold: Kimball's shrunken dimension.
    """

    def names(coarse: Star, own: str, fine: Star, level: str) -> bool:
        attribute, keyed = fine.attributes.get(level), coarse.attributes.get(own)
        if not attribute or attribute.dimension == DATE or level in fine.bridged or own in coarse.bridged:
            return False
        if keyed and (keyed.dimension in (DATE, attribute.dimension) or coarse.key_of(keyed.role) != [own]):
            return False
        spellings = [own, *([keyed.dimension, prefixed(keyed.dimension, keyed.name)] if keyed else [])]
        return bool(match_name(attribute.name, spellings) or match_name(level, spellings))

    is_named = names(one, column, other, other_column) or names(other, other_column, one, column)
    return is_named and can_join(one.types[column], other.types[other_column])


def _is_conformed(reference: Star, reference_column: str, star: Star, column: str) -> bool:
    one, other = reference.attributes.get(reference_column), star.attributes.get(column)
    if one and other:
        is_same = (one.dimension, one.name) == (other.dimension, other.name)
        return is_same or _is_same_level(reference, reference_column, star, column)
    return reference.types[reference_column] == star.types[column]
