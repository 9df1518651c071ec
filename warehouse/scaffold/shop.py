"""The demo's invented shop: its products, stores and customers, and the patterns planted in its sales."""

from typing import NamedTuple

# Department, category, and each product with its price.
ASSORTMENT = {
    "Bakery": {
        "Bread": {"Sourdough loaf": 4.20, "Baguette": 2.10, "Rye bread": 3.40, "Burger buns": 2.30, "Tortillas": 2.50},
        "Pastry": {"Croissant": 1.40, "Cinnamon bun": 1.90, "Gingerbread": 3.20, "Crème brûlée tart": 3.80},
    },
    "Dairy": {
        "Milk and eggs": {"Whole milk": 1.35, "Oat milk": 2.10, "Eggs": 3.10, "Cream": 1.80, "Butter": 2.90},
        "Cheese": {"Cheddar": 4.50, "Parmesan": 5.90, "Mozzarella": 2.20, "Brie": 4.80},
        "Yogurt": {"Greek yogurt": 2.40, "Strawberry yogurt": 1.10},
    },
    "Produce": {
        "Fruit": {"Bananas": 1.30, "Apples": 2.40, "Strawberries": 3.90, "Limes": 1.20, "Clementines": 2.80},
        "Vegetables": {"Tomatoes": 2.30, "Avocados": 2.70, "Potatoes": 1.90, "Onions": 1.10, "Basil": 1.60},
    },
    "Meat and fish": {
        "Meat": {"Chicken breast": 6.40, "Beef patties": 5.80, "Bacon": 3.70, "Whole turkey": 28.00},
        "Fish": {"Salmon fillet": 8.90, "Prawns": 7.40},
    },
    "Pantry": {
        "Pasta and rice": {"Spaghetti": 1.50, "Penne": 1.50, "Basmati rice": 2.80},
        "Sauces": {"Tomato sauce": 2.20, "Ketchup": 2.40, "Salsa": 2.60, "Cranberry sauce": 2.30, "Olive oil": 7.50},
        "Breakfast": {"Granola": 3.90, "Corn flakes": 2.70, "Honey": 4.60, "Strawberry jam": 2.80},
        "Snacks": {"Tortilla chips": 2.10, "Dark chocolate": 2.50, "Salted peanuts": 1.90, "Crackers": 1.80},
    },
    "Drinks": {
        "Hot drinks": {"Coffee beans": 8.50, "Earl Grey tea": 3.10, "Cocoa": 3.60},
        "Soft drinks": {"Orange juice": 2.90, "Sparkling water": 0.90, "Cola": 1.70, "Lemonade": 1.60},
        "Beer and wine": {"Lager, 6-pack": 7.90, "Red wine": 11.50, "White wine": 10.50, "Champagne": 34.00},
    },
    "Frozen": {"Frozen food": {"Vanilla ice cream": 4.10, "Frozen pizza": 3.80, "Frozen peas": 1.50}},
    "Household": {
        "Cleaning": {"Dish soap": 2.20, "Laundry detergent": 8.90, "Paper towels": 3.30},
        "Baby": {"Nappies": 11.90, "Baby wipes": 2.60, "Baby food": 1.70},
        "Outdoor": {"Charcoal": 6.50, "Sunscreen": 8.20},
    },
}

# How much likelier than others a product is to be picked.
STAPLES = {"Whole milk": 7, "Bananas": 6, "Eggs": 4, "Sourdough loaf": 4, "Apples": 3, "Coffee beans": 2}
RARITIES = {"Champagne": 0.1, "Whole turkey": 0.1, "Nappies": 0.2, "Baby wipes": 0.2, "Baby food": 0.3}

# The month in which a product sells best.
PEAKS = {
    **dict.fromkeys(["Vanilla ice cream", "Charcoal", "Sunscreen", "Lemonade", "Beef patties", "Strawberries"], 7),
    **dict.fromkeys(["Gingerbread", "Whole turkey", "Clementines", "Cocoa", "Champagne"], 12),
}

# A basket with the key product has each of the listed ones with this probability.
AFFINITIES = {
    "Spaghetti": (["Tomato sauce", "Parmesan"], 0.6),
    "Tortilla chips": (["Salsa", "Avocados"], 0.55),
    "Beef patties": (["Burger buns", "Ketchup"], 0.65),
    "Mozzarella": (["Tomatoes", "Basil"], 0.6),
    "Granola": (["Greek yogurt"], 0.6),
    "Brie": (["Crackers", "Red wine"], 0.45),
    "Nappies": (["Baby wipes"], 0.75),
    "Whole turkey": (["Cranberry sauce", "Potatoes"], 0.8),
}

# A customer who buys the first is likely to buy the second on the next visit.
FOLLOW_UPS = {"Charcoal": "Beef patties", "Nappies": "Baby food"}


class Segment(NamedTuple):
    share: float
    days_between_visits: float
    basket_size: float
    ages: tuple[int, int]
    favourites: list[str]


SEGMENTS = [
    Segment(0.20, 10, 8, (28, 48), ["Nappies", "Corn flakes", "Frozen pizza", "Laundry detergent"]),  # families
    Segment(0.15, 6, 2, (20, 40), ["Croissant", "Cola", "Sparkling water", "Cinnamon bun"]),  # commuters
    Segment(0.20, 24, 5, (35, 75), ["Brie", "Salmon fillet", "Red wine", "Champagne", "Olive oil"]),  # gourmets
    Segment(0.45, 60, 3, (18, 85), []),  # passers-by
]

STORES = [
    ("S01", "Harbour Street", "Portsea", "South"),
    ("S02", "Market Square", "Portsea", "South"),
    ("S03", "Station Road", "Millbrook", "South"),
    ("S04", "Castle Gate", "Highfell", "North"),
    ("S05", "Riverside", "Eskdale", "North"),
    ("S06", "St. Anne's", "Highfell", "North"),
]

FIRST_NAMES = "Ada Amir Bea Carlos Chloé Dev Elif Femi Greta Hana Ivan Jun Kofi Lena Mei Noor Omar Pia Søren Zoë"
LAST_NAMES = "Adeyemi Berg Costa Dubois García Haddad Ito Jensen Khan Kowalski Müller Nguyen O'Neill Patel Rossi Smith"
