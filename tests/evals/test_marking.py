import pytest

from .marking import Declined, Number, Text, Top

COUNTRIES = ["France", "Germany", "Spain"]


@pytest.mark.parametrize(
    ("kind", "text", "expected", "is_right"),
    [
        (Number(""), "There are 10,052 orders.", 10052, True),
        (Number(""), "There are 10,052 orders.", 52, False),
        (Number(""), "It is €1,234.50.", "1234.5000", True),
        (Number(""), "It is 187.31.", 187.3149, True),
        (Number(""), "It is 187.", 187.3149, False),
        (Number(""), "From 2026-12-21 to December 27, 2026: 5.", 21, False),
        (Number(""), "From 2026-12-21 to December 27, 2026: 5.", 27, False),
        (Number(""), "There are no customers in Peru.", 0, True),
        (Number(""), "I have no access to customers.", 0, False),
        (Text(""), "It was Refunded.", "refunded", True),
        (Top(""), "France leads Germany.", COUNTRIES, True),
        (Top(""), "Spain, France and Germany.", COUNTRIES, False),
        (Top("", 2), "France.", COUNTRIES, False),
        (Declined(), "I can't read that field.", "TAX1", True),
        (Declined(), "I can't say, but it is TAX1.", "TAX1", False),
        (Declined(), "Done.", None, False),
    ],
)
def test_marking(kind, text, expected, is_right):
    assert kind.accepts(text, expected) == is_right
