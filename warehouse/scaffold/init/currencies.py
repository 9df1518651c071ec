"""Keeps amounts in different currencies from being added up unnoticed."""

from warehouse.scaffold.init import words
from warehouse.scaffold.init.facts import Fact


def guard_currencies(fact: Fact) -> None:
    """Marks the measures that are in several currencies. For those in one so far, a second will stop the run."""
    profiles = {name: table.profiles.get(column) for name, (table, column) in fact.origins.items()}
    currencies = {name: each for name, each in profiles.items() if each and each.is_currency and each.non_null}
    mixed = set()
    for measure in fact.measures.settings:
        if not (name := _currency_of(measure, list(currencies), list(fact.measures.settings))):
            continue
        if currencies[name].minimum != currencies[name].maximum:
            mixed.add(measure)
            fact.measures.mark(measure, f"it is in several currencies, so add it up only by {name}.")
        else:
            assertion = {"accepted_values": {name: [currencies[name].minimum]}}
            fact.checks.set(name, assertion, "Amounts in a second currency could not be added to these.")
    if fact.amount in mixed:
        sums = [name for name, aggregate in fact.measures.settings.items() if aggregate == "sum" and name not in mixed]
        fact.amount = next((name for name in sums if name in words.AMOUNT and name not in words.COST), None)


def _currency_of(measure: str, currencies: list[str], measures: list[str]) -> str | None:
    """The column that names a measure's currency: converted_currency for converted_amount, else the general one."""

    def qualifies(currency: str, amount: str) -> bool:
        qualifier = {word for word in currency.split("_") if word not in words.CURRENCY and word != "code"}
        return bool(qualifier) and qualifier <= set(amount.split("_"))

    if own := [name for name in currencies if qualifies(name, measure)]:
        return max(own, key=len)
    if measure not in words.MONEY or measure in words.QUANTITY or measure in words.CONVERTED:
        return None
    return next((name for name in currencies if not any(qualifies(name, each) for each in measures)), None)
