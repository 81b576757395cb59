"""Words from which the seed makes up its people and products."""

FIRST_NAMES = """Ada Amir Anna Björn Camille Chloé Daniel Elena Emma Farid Grace Hana Hugo Inès
Ivan Jonas Julia Kenji Lars Léa Lucas Maria Mateo Mei Nadia Noah Olga Omar Paul Priya Rosa Sam
Sofia Tom Vera Yusuf Zoë""".split()  # noqa: SIM905

LAST_NAMES = """Alvarez Andersen Bauer Bernard Bianchi Brown Chen Costa Dubois Evans Fischer
García Haddad Ito Jansen Kim Kowalski Laurent Martin Moreau Müller Nguyen Novak O'Brien Okafor
Patel Rossi Santos Schmidt Silva Smith Tanaka Weber Wilson""".split()  # noqa: SIM905

# Country: its share of customers, and its cities.
COUNTRIES = {
    "France": (30, ["Paris", "Lyon", "Nantes"]),
    "Germany": (22, ["Berlin", "Köln", "Leipzig"]),
    "United Kingdom": (14, ["London", "Leeds"]),
    "Spain": (11, ["Madrid", "Sevilla"]),
    "Italy": (9, ["Milano", "Torino"]),
    "United States": (8, ["Boston", "Denver"]),
    "Japan": (6, ["Osaka", "Sapporo"]),
}

STREETS = ["Station Road", "Mill Lane", "Market Square", "Harbour Street", "Park Avenue"]

TAGS = ["urgent", "fragile", "wholesale", "returning", "seasonal", "eco"]

COLOURS = ["Black", "Blue", "Green", "Red"]

# Category: its goods, each with a price in cents.
GOODS = {
    "kitchen": {"kettle": 3990, "mug": 850, "teapot": 2490, "pan": 4500, "apron": 1900},
    "garden": {"spade": 2750, "hose": 3200, "planter": 1450, "bench": 18900, "lantern": 2190},
    "office": {"lamp": 5400, "notebook": 620, "stapler": 1100, "chair": 14900, "pen": 210},
}

# Keys that the admin has to quote in its URLs.
PACKAGING = {"x_y/z": ("Gift ribbon", 10), "box_2F": ("Gift box", 20)}
