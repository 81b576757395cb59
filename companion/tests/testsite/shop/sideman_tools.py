from __future__ import annotations

import datetime
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated, Literal

import sideman

from .models import Customer, Tag

if TYPE_CHECKING:
    from django.http import HttpRequest


@sideman.tool
def my_customers(request: HttpRequest):
    """Who is asking, and their customers."""
    return [request.user.username, Customer.objects.order_by("name").values_list("name", flat=True)]


@sideman.tool
async def echo(
    count: Annotated[int, "How many"],
    price: Decimal | None = None,
    at: datetime.datetime | None = None,
    sizes: list[Literal["s", "m"]] = (),
    urgent: bool = False,
):
    """Give the arguments back."""
    return [count, price, at, sizes, urgent]


@sideman.tool(permission="shop.add_tag", writes=True)
def add_tag(code: str):
    """Add a tag."""
    tag = Tag.objects.create(code=code)
    if code == "taken":
        raise sideman.ToolError("That code is taken.")
    if code == "crash":
        raise RuntimeError("the database password is swordfish")
    return tag if code == "instance" else code
