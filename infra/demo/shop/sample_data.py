"""Made-up rows for the shop. They depend only on the number of orders and on the time given."""

import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import Group, Permission, User
from django.utils import timezone
from django.utils.text import slugify

from . import sample_names as names
from .models import Address, Customer, Product, Tag

HISTORY = timedelta(days=730)

# The columns of the rows that `SampleShop.orders` makes.
ORDER_COLUMNS = (
    *("id", "customer_id", "rep_id", "status", "channel", "total"),
    *("created", "due", "shipped", "gift", "express", "notes"),
)
LINE_COLUMNS = ("order_id", "product_id", "quantity", "price")
TAGGING_COLUMNS = ("order_id", "tag_id")

GROUPS = {
    "Sales reps": [
        *("view_order", "add_order", "change_order", "view_customer", "view_product", "view_tag"),
        *("view_orderline", "add_orderline", "change_orderline", "delete_orderline"),
    ],
    "Clerks": ["view_order"],
}

Row = tuple[object, ...]


class SampleOrder(NamedTuple):
    order: Row
    lines: list[Row]
    taggings: list[Row]


class SampleShop:
    """Creating one saves everything but the orders, which are too many for the ORM."""

    def __init__(self, order_count: int, now: datetime) -> None:
        self.random = random.Random(1)
        self.order_count = order_count
        self.now = now
        self.reps = self._create_staff()
        self._create_users(max(60, min(order_count // 50, 5000)))
        self.tags = Tag.objects.bulk_create(Tag(name=name) for name in names.TAGS)
        self.products = self._create_products()
        self.customers = self._create_customers(max(60, order_count // 40))

    def orders(self) -> Iterator[SampleOrder]:
        pick, chance = self.random.choice, self.random.random
        zone = timezone.get_default_timezone()
        today = self.now.astimezone(zone).date()
        rep_ids = [None, *(rep.pk for rep in self.reps)]
        for number, created in enumerate(self._moments(self.order_count), start=1):
            # Only a customer who existed by then can order; the early ones order most.
            known = max(1, number * len(self.customers) // self.order_count - 1)
            customer = self.customers[int(chance() * known)]
            bought = [
                (product, pick((1, 1, 1, 2, 2, 3, 5)))
                for product in self.random.sample(self.products, pick((1, 1, 2, 2, 3, 4)))
            ]
            day = created.astimezone(zone).date()
            leaves = day + timedelta(days=pick((1, 1, 2, 2, 3, 3, 4, 6, 9)))
            status = pick(("shipped",) * 15 + ("paid", "unpaid", "unpaid", "refunded", "cancelled"))
            if status == "shipped" and leaves > today:
                status = "paid"
            order = (
                *(number, customer.pk, pick(rep_ids), status),
                pick(("web", "web", "web", "phone", "store")),
                sum(product.price * quantity for product, quantity in bought),
                *(created, day + timedelta(days=5), leaves if status == "shipped" else None),
                *(chance() < 0.1, chance() < 0.2),
                "Leave it with a neighbour." if chance() < 0.03 else "",
            )
            yield SampleOrder(
                order,
                [(number, product.pk, quantity, product.price) for product, quantity in bought],
                [(number, tag.pk) for tag in self.tags if chance() < 0.06],
            )

    def _moments(self, count: int) -> Iterator[datetime]:
        """Rising times over the shop's history, closer together as business grows."""
        for index in range(count):
            progress = ((index + self.random.random()) / count) ** 0.75
            yield (self.now - HISTORY * (1 - progress)).replace(microsecond=0)

    def _person(self, number: int) -> tuple[str, str, str]:
        first, last = self.random.choice(names.FIRST_NAMES), self.random.choice(names.LAST_NAMES)
        return first, last, f"{slugify(first)}.{slugify(last)}{number}"

    def _create_staff(self) -> list[User]:
        """Creates the logins, whose passwords are their names, and returns the reps."""

        def create(name: str, superuser: bool = False, can_log_in: bool = True) -> User:
            return User.objects.create(
                username=name,
                password=make_password(name if can_log_in else None),
                email=f"{name}@example.com",
                is_staff=True,
                is_superuser=superuser,
                date_joined=self.now - HISTORY,
            )

        create("admin", superuser=True)
        rep, clerk = create("rep"), create("clerk")
        reps = [rep, create("rep-north", can_log_in=False), create("rep-south", can_log_in=False)]
        for name, members in {"Sales reps": reps, "Clerks": [clerk]}.items():
            group = Group.objects.create(name=name)
            group.permissions.set(Permission.objects.filter(codename__in=GROUPS[name]))
            for member in members:
                member.groups.add(group)
        return reps

    def _create_users(self, count: int) -> None:
        users = []
        # The last one joined just now, so that "today" and "this week" are never empty.
        for number, joined in enumerate([*self._moments(count - 1), self.now], start=1):
            first, last, handle = self._person(number)
            users.append(
                User(
                    username=handle,
                    password="!",
                    first_name=first,
                    last_name=last,
                    email=f"{handle}@example.com",
                    is_active=self.random.random() < 0.95,
                    date_joined=joined,
                )
            )
        User.objects.bulk_create(users, batch_size=1000)

    def _create_products(self) -> list[Product]:
        catalogue = [
            (f"{good}-{colour}".upper(), f"{colour} {good}", category, cents + 50 * shade)
            for category, goods in names.GOODS.items()
            for good, cents in goods.items()
            for shade, colour in enumerate(names.COLOURS)
        ]
        catalogue += [
            (sku, name, "packaging", cents) for sku, (name, cents) in names.PACKAGING.items()
        ]
        products = Product.objects.bulk_create(
            Product(
                sku=sku,
                name=name,
                category=category,
                price=Decimal(cents).scaleb(-2),
                stock=self.random.randrange(120),
                active=self.random.random() < 0.9,
            )
            for sku, name, category, cents in catalogue
        )
        for tag in self.tags:
            tag.products.set(self.random.sample(products, 6))
        return products

    def _create_customers(self, count: int) -> list[Customer]:
        pick, chance = self.random.choice, self.random.random
        countries = [name for name, (share, _) in names.COUNTRIES.items() for _ in range(share)]
        customers = []
        for number, created in enumerate(self._moments(count), start=1):
            first, last, handle = self._person(number)
            preferences = {"language": pick(("en", "fr", "de"))}
            if number % 10 == 1:
                preferences["api_key"] = f"partner-{self.random.getrandbits(64):016x}"
            customers.append(
                Customer(
                    name=f"{first} {last}",
                    email=f"{handle}@example.org",
                    country=pick(countries),
                    tax_id=f"TAX{self.random.randrange(10**9):09}",
                    vip=chance() < 0.1,
                    newsletter=chance() < 0.4,
                    preferences=preferences,
                    created=created if number > 1 else self.now - HISTORY,
                    deleted_at=self.now if number % 25 == 0 else None,
                )
            )
        Customer.objects.bulk_create(customers, batch_size=1000)
        Address.objects.bulk_create(
            (
                Address(
                    customer=customer,
                    street=f"{self.random.randrange(1, 120)} {pick(names.STREETS)}",
                    city=pick(names.COUNTRIES[customer.country][1]),
                )
                for customer in customers
            ),
            batch_size=1000,
        )
        for tag in self.tags:
            tag.customers.add(*self.random.sample(customers, count // 8))
        for product in self.products:
            product.fans.add(*self.random.sample(customers, count // 50))
        return customers
