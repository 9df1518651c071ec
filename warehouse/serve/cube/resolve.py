"""Resolves a user's column name, in one fact or across the conformed dimensions of several."""

from collections.abc import Sequence

from warehouse.engine.names import match_name
from warehouse.errors import OptionError, suggest
from warehouse.project.star import DATE
from warehouse.serve.cube.star import Star
from warehouse.star.wide import FACT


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
    reference, reference_column = next(iter(found.items()))
    for star in stars:
        column = found.get(star) or _counterpart(reference, reference_column, star)
        if column is None or not _is_conformed(reference, reference_column, star, column):
            raise OptionError(
                option,
                f'{star.name} does not share "{reference_column}" with {reference.name}. '
                "To drill across facts, use only dimensions that all of them have.",
            )
        found[star] = column
    return found


def _counterpart(reference: Star, column: str, star: Star) -> str | None:
    """The same attribute in another fact: in the same role, or else in the only role that its dimension plays."""
    if attribute := reference.attributes.get(column):
        roles = [role for role, join in star.joins.items() if join.link.dimension == attribute.dimension]
        if attribute.role in roles:
            return star.columns_of(attribute.role).get(attribute.name)
        others = [
            role for role in roles if role not in reference.joins
        ]  # a role that both facts have is matched already
        if len(roles) == len(others) == 1:
            return star.columns_of(roles[0]).get(attribute.name)
    return None


def _is_conformed(reference: Star, reference_column: str, star: Star, column: str) -> bool:
    one, other = reference.attributes.get(reference_column), star.attributes.get(column)
    if one and other:
        return (one.dimension, one.name) == (other.dimension, other.name)
    return reference.types[reference_column] == star.types[column]
