"""Invented places, companies and projects, put together from syllables."""

import datetime
import random

STARTS = (
    "Alv", "Brov", "Cald", "Drev", "Elm", "Fenn", "Gald", "Hesk", "Ilv", "Jorv", "Kelm", "Lurr",
    "Merv", "Norv", "Osk", "Pelv", "Quenn", "Rusk", "Selv", "Torv", "Ulm", "Vesk", "Wend", "Zorl",
)  # fmt: skip
MIDDLES = ("a", "e", "i", "o", "ar", "en", "il", "or")
ENDS = ("dale", "mere", "wick", "holt", "stead", "nport", "field", "bury", "thorn", "vane")
TRADES = (
    "Engineering", "Construction", "Energy", "Water", "Transit", "Logistics", "Systems", "Holdings",
    "Infrastructure", "Civil Works", "Electric", "Property", "Marine", "Steel & Stone", "Networks",
)  # fmt: skip
FORMS = ("Ltd", "Limited", "Inc.", "LLC", "GmbH", "Co., Ltd.", "Group", "Corporation", "plc")
WORKS = (
    "Ring Road", "Water Treatment Plant", "Solar Park", "Harbour", "Data Centre", "Rail Depot",
    "Flood Barrier", "District Heating", "Library", "Wind Farm", "Freight Terminal", "Bridge",
)  # fmt: skip
CHANGES = ("Upgrade", "Extension", "Renewal", "Project", "Phase II", "Phase 3", "Modernisation")
STREETS = ("Road", "Street", "Lane", "Quay", "Avenue")
MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September",
    "October", "November", "December",
)  # fmt: skip


def place(rng: random.Random) -> str:
    return rng.choice(STARTS) + rng.choice(MIDDLES) + rng.choice(ENDS)


def company(rng: random.Random) -> str:
    region = rng.choice(["", "", "", "North ", "Greater ", "United "])
    return f"{region}{place(rng)} {rng.choice(TRADES)} {rng.choice(FORMS)}"


def project(rng: random.Random) -> str:
    return f"{place(rng)} {rng.choice(WORKS)} {rng.choice(CHANGES)}"


def address(rng: random.Random) -> str:
    return f"{rng.randint(1, 240)} {place(rng)} {rng.choice(STREETS)}, {place(rng)}"


def date(rng: random.Random) -> str:
    day = datetime.date(2019, 1, 1) + datetime.timedelta(rng.randrange(2200))
    month = MONTHS[day.month - 1]  # not strftime, whose names follow the machine's locale
    return rng.choice([f"{day.day} {month} {day.year}", f"{month} {day.day}, {day.year}", str(day)])


def reference(rng: random.Random) -> str:
    return f"{rng.choice(STARTS)[:2].upper()}-{rng.randint(100, 9999)}/{rng.randint(19, 25)}"
