"""Heuristics on column and table names. They only suggest a role; the data must confirm it."""

import re
import unicodedata
from functools import cache, cached_property


class NamePattern:
    """Matches a snake-case name that has one of these among its words, in the singular or the plural.

    >>> "unit_prices" in NamePattern("price|cost"), "priceless" in NamePattern("price|cost")
    (True, False)
    """

    def __init__(self, *patterns: str) -> None:
        self._patterns = patterns

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(rf"(?:^|_)(?:{'|'.join(self._patterns)})(?:e?s)?(?:_|$)")

    def __or__(self, other: "NamePattern") -> "NamePattern":
        return NamePattern(*self._patterns, *other._patterns)

    def __contains__(self, name: str) -> bool:
        return self._pattern.search(name) is not None


_EVENTS = "order|invoice|basket|receipt|transaction|txn|trans|ticket|cart|bill|sale|purchase|visit|session|booking"
_EVENTS += "|checkout|encounter|rental|loan|bestellung|auftrag|rechnung|beleg|bon|commande|facture|pedido|factura"
_CUSTOMERS = "customer|cust|client|household|member|user|buyer|shopper|patient|guest|account|subscriber|kunden?|cliente"
_ITEMS = "product|prod|item|lineitem|sku|stock|article|upc|ean|isbn|dish|book|track|film|movie|service|artikel"
_ITEMS += "|produkt|produit"
_OTHERS = "store|shop|branch|supplier|vendor|seller|employee|staff|cashier|rep|warehouse|category|brand|filiale"

EVENT = NamePattern(_EVENTS)
CUSTOMER = NamePattern(_CUSTOMERS)
ANONYMOUS_CUSTOMER = "(?i)0+|-1|unknown|none|n/?a|guest|anonymous|walk.?in|cash"  # values, not names
ITEM = NamePattern(_ITEMS)
OUTLET = NamePattern("store|shop|branch|filiale|till|register|terminal")
ENTITY = NamePattern(_CUSTOMERS, _ITEMS, _OTHERS)
ORDER_PART = NamePattern("line|item|detail|header|position")
LINE_NUMBER = NamePattern("(?:line|pos|position|seq|sequence|(?:line|order)_?item)$")
LINE_FIELD = NamePattern("^lineitem")  # Shopify's prefix for the fields that are not the order's
ROW_NUMBER = NamePattern("row|rownum|index|unnamed|record|column_?[01]", "^(?:no|nr|line|sr_no|s_no)$")
LABEL = NamePattern("name|description|desc|title|label|bezeichnung|nom|nombre")
POSTCODE = NamePattern("zip|zipcode|postal|postcode|post_code|plz")
PHONE = NamePattern("phone|telephone|tel|mobile|fax")
GEOGRAPHY_LEVELS = ["continent", "country", "region", "state", "province", "county", "city|town"]
GEOGRAPHY = NamePattern(*GEOGRAPHY_LEVELS)
PRODUCT_LEVELS = ["division", "department|dept", "family|group", "(?<!sub_)category", "sub_?category", "class", "type"]
GROUP = NamePattern(*PRODUCT_LEVELS, "brand|aisle|genre|warengruppe|kategorie")
PERSONAL = NamePattern("segment|tier|gender|age|email|birth|loyalty", "first_name|last_name|surname")
CODE = NamePattern("(?:code|sku|upc|ean|isbn|gtin|asin|barcode|mcc|sic|naics|iban|bic|pin|ssn|last_?4|last_four)$")
STATUS = NamePattern("status|state|type|kind")

QUANTITY = NamePattern("quantity|qty|menge|anzahl|quantite|cantidad", "^units(?:_sold)?$")
PRICE = NamePattern("price|unit_?price|unit_cost|einzelpreis|preis|prix|precio")
UNIT_COST = NamePattern("cost|cogs|einkaufspreis", "(?:purchase|buy|buying|wholesale)_price")
AMOUNT = NamePattern(
    "amount|amt|sales|revenue|total|subtotal|value|spend|paid|betrag|umsatz|montant|importe",
    "bedrag|belopp|beløp|importo|valor|kwota|сумма|金額|金额",
)
DISCOUNT = NamePattern("discount|disc|rabatt")
CHARGE = NamePattern("freight|shipping|postage|delivery|fee|tip|fracht|versand|versandkosten|porto")
COST = NamePattern(
    "cost(?!_cent)|profit|tax|vat|fare|salary|budget|balance|refund",
    "(?:debit|credit|withdrawal|deposit|income|expense)s?$",
)
PERCENT = NamePattern("percent|percentage|pct")
RATE = NamePattern("rate|ratio|avg|average|mean|score|rating|age|temp|temperature|humidity|pressure|speed|margin|per")
BALANCE = NamePattern("balance|on_hand|in_stock|inventory|stock_level|^stock$")
MONEY = PRICE | AMOUNT | DISCOUNT | CHARGE | COST
MEASURE = (
    MONEY | QUANTITY | PERCENT | RATE | BALANCE | NamePattern("count|num|number|population|weight|volume|duration")
)
CURRENCY = NamePattern("(?:currency|ccy|währung|waehrung|devise|moneda|valuta)$")
CONVERTED = NamePattern("converted|base|home|usd|eur|gbp")
EMAIL = NamePattern("^(?:(?:customer|buyer|client)_)?e_?mail(?:_address)?$")
DATE = NamePattern("date|datum|fecha|дата|.*(?:日付|日期|日)")
_PERIODS = "year|quarter|month|week|day|weekday|date"
DATE_PART = NamePattern(
    f"^(?:calendar_|iso_|start_of_|end_of_)?(?:{_PERIODS})(?:_(?:{_PERIODS}|of|name|number|no|id))*$"
)
CALENDAR = DATE_PART | NamePattern("fiscal|fy|holiday|weekend|workday|(?:working|business)_day|season|period")
NOT_A_MEASURE = NamePattern(
    "(?:year|quarter|month|week|day|weekday|hour|minute|date|timestamp)$", "lat|latitude|lon|lng|longitude|is|flag"
)
CHANGE_DATE = NamePattern("changed|effective|valid_from|updated?|modified")
SECONDARY_DATE = NamePattern(
    "ship|shipped|shipping|required|due|delivery|delivered|estimated|approved|return|returned|end|ended|expiry",
    "updated?|modified|changed|birth|dob|born|hire|hired|signup|joined|registered|since|opened",
)

_THING = ENTITY | EVENT | GROUP | STATUS | GEOGRAPHY | NamePattern("card|till|register|lane|table|auth")
_KEY_ENDING = re.compile(
    r"(?:^|_)(?:id|key|code|no|nr|num|number|ref|uuid|guid)$|(?<=.{3})(?:nr|nummer)$|(?:番号|コード|编号|代码|号码)$"
    r"|^(?:c[oó]digo|cod|n[uú]m[eé]ro|код|номер)(?:_|$)"
    rf"|(?:(?<=^)|(?<=_))(?P<kept>{_EVENTS}|{_CUSTOMERS}|{_ITEMS}|{_OTHERS})(?:id|no|code|key)$|^id_"
)


def snake(text: str) -> str:
    """A name that needs no quotes, keywords aside.

    >>> [snake(text) for text in ("InvoiceNo", "CustomerID", "Sub-Category", "Größe (cm)", "Order #", "VAT %")]
    ['invoice_no', 'customer_id', 'sub_category', 'größe_cm', 'order_no', 'vat_pct']
    """
    text = unicodedata.normalize("NFC", text).replace("#", " no ").replace("%", " pct ")
    text = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", text)
    return "_".join("".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in text).lower().split())


def is_identifier(name: str) -> bool:
    return bool(_KEY_ENDING.search(name)) or last_word(name) in ("sku", "upc", "ean", "isbn")


def is_code(name: str) -> bool:
    """Whether its values may have letters or leading zeros, even if none has so far."""
    is_document = is_identifier(name) and last_word(stem(name)) in EVENT and not name.endswith("id")
    return is_document or name in POSTCODE or name in PHONE or name in CODE


def is_outlet(name: str) -> bool:
    """Whether it names a store or a till, and not something about one.

    >>> [is_outlet(name) for name in ("store", "till_no", "pos_terminal", "store_city", "stores")]
    [True, True, True, False, False]
    """
    word = last_word(stem(name))
    return word in OUTLET and word == singular(word)


def names_a_thing(name: str) -> bool:
    """Whether a whole number under this name says which one, as under `store` or `status`, and not how many."""
    word = last_word(name)
    return word == singular(word) and name not in MEASURE and word in _THING


def last_word(name: str) -> str:
    """The head word of a name: a `sales_rep` is a rep."""
    return name.rpartition("_")[2]


@cache
def stem(name: str) -> str:
    """What an identifier identifies.

    >>> [stem(name) for name in ("customer_id", "orderid", "kundennr", "id", "city")]
    ['customer', 'order', 'kunden', '', 'city']
    """
    return _KEY_ENDING.sub(lambda match: match["kept"] or "", name, count=1)


@cache
def singular(name: str) -> str:
    """The name of one of a table's rows.

    >>> [singular(name) for name in ("categories", "branches", "order_lines", "status", "addresses")]
    ['category', 'branch', 'order_line', 'status', 'address']
    """
    return re.sub(r"(?<=ch|sh|ss)es$|(?<=x)es$|(?<=[^sui])s$", "", re.sub(r"(?<=[^v])ies$", "y", name))
