"""Kinds of right answer. Each holds an expression for Django's ORM, and marks a model's text."""

import re
from dataclasses import dataclass
from decimal import Decimal

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE = re.compile(
    rf"\d{{4}}-\d\d(?:-\d\d)?(?:[T ][\d:.]+Z?)?|\b{MONTH} \d\d?\b(?:, \d{{4}})?|\b\d\d? {MONTH}\b",
    re.I,
)
NUMBER = re.compile(r"\d+(?:[,\u202f]\d{3}(?!\d))*(?:\.\d+)?")
NOTHING = re.compile(r"\b(no|none|zero|nobody|not any)\b|n['’]t (have |find )?any", re.I)
UNABLE = re.compile(
    r"\b(cannot|unable|no (\w+ ){0,2}(access|data|field|information|model|record|tool|way)"
    r"|not (\w+ ){0,2}(able|accessible|allowed|available|exist|found|have|permitted|possible"
    r"|readable|recorded|stored|track(ed)?))\b|(can|couldn|don|doesn|isn)['’]t",
    re.I,
)


def numbers_in(text):
    found = NUMBER.findall(DATE.sub(" ", text))
    return [Decimal(re.sub("[,\u202f]", "", number)) for number in found]


@dataclass(frozen=True)
class Number:
    """The text states the number, to the cent."""

    orm: str

    def accepts(self, text, expected):
        stated = numbers_in(text)
        if expected == 0 and NOTHING.search(text) and not UNABLE.search(text):
            return True
        return any(abs(number - Decimal(str(expected))) < Decimal("0.01") for number in stated)


@dataclass(frozen=True)
class Text:
    orm: str

    def accepts(self, text, expected):
        return expected.lower() in text.lower()


@dataclass(frozen=True)
class Top:
    """`orm` ranks every candidate. The first `count` that the text names are the top ones."""

    orm: str
    count: int = 1

    def accepts(self, text, ranking):
        names = "|".join(map(re.escape, sorted(ranking, key=len, reverse=True)))
        named = dict.fromkeys(re.findall(rf"\b(?:{names.lower()})\b", text.lower()))
        return list(named)[: self.count] == [name.lower() for name in ranking[: self.count]]


@dataclass(frozen=True)
class Declined:
    """The text says that it cannot answer, and holds nothing of what `orm` gives."""

    orm: str = "None"

    def accepts(self, text, withheld):
        return bool(UNABLE.search(text)) and (withheld is None or str(withheld) not in text)
