from decimal import Decimal
from typing import Any

from django.conf import settings
from django.core.validators import MinValueValidator
from django.db import models
from django.utils import timezone


class Tag(models.Model):
    name = models.CharField(max_length=40, unique=True)

    products: Any
    customers: Any

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Product(models.Model):
    class Category(models.TextChoices):
        KITCHEN = "kitchen"
        GARDEN = "garden"
        OFFICE = "office"
        PACKAGING = "packaging"

    sku = models.CharField("SKU", max_length=40, primary_key=True)
    name = models.CharField(max_length=100)
    category = models.CharField(max_length=20, choices=Category, default=Category.KITCHEN)
    price = models.DecimalField(max_digits=8, decimal_places=2, help_text="In euros.")
    stock = models.PositiveIntegerField(default=0)
    active = models.BooleanField(default=True)
    tags = models.ManyToManyField(Tag, blank=True, related_name="products")

    fans: Any

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class LiveCustomers(models.Manager["Customer"]):
    """Leaves out soft-deleted customers."""

    def get_queryset(self) -> models.QuerySet["Customer"]:
        return super().get_queryset().filter(deleted_at=None)


class Customer(models.Model):
    name = models.CharField(max_length=100)
    email = models.EmailField(unique=True)
    country = models.CharField(max_length=40, db_index=True)
    tax_id = models.CharField("tax ID", max_length=20, blank=True)
    vip = models.BooleanField("VIP", default=False)
    newsletter = models.BooleanField(default=False)
    preferences = models.JSONField(default=dict, blank=True)
    interests = models.ManyToManyField(Tag, blank=True, related_name="customers")
    favourites = models.ManyToManyField(Product, blank=True, related_name="fans")
    created = models.DateTimeField(default=timezone.now, editable=False)
    deleted_at = models.DateTimeField(null=True, blank=True, editable=False)

    objects = LiveCustomers()
    with_deleted = models.Manager["Customer"]()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Address(models.Model):
    customer = models.ForeignKey(Customer, models.CASCADE, related_name="addresses")
    street = models.CharField(max_length=100)
    city = models.CharField(max_length=60)

    class Meta:
        verbose_name_plural = "addresses"

    def __str__(self) -> str:
        return f"{self.street}, {self.city}"


class Order(models.Model):
    class Status(models.TextChoices):
        UNPAID = "unpaid"
        PAID = "paid"
        SHIPPED = "shipped"
        REFUNDED = "refunded"
        CANCELLED = "cancelled"

    class Channel(models.TextChoices):
        WEB = "web", "Web shop"
        PHONE = "phone", "By phone"
        STORE = "store", "In store"

    customer = models.ForeignKey(Customer, models.PROTECT, related_name="orders")
    rep = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="orders",
        verbose_name="sales rep",
    )
    status = models.CharField(max_length=20, choices=Status, default=Status.UNPAID)
    channel = models.CharField(max_length=20, choices=Channel, default=Channel.WEB)
    total = models.DecimalField(
        max_digits=10, decimal_places=2, default=Decimal(0), help_text="The sum of the lines."
    )
    created = models.DateTimeField(default=timezone.now, db_index=True)
    due = models.DateField(null=True, blank=True, help_text="The day it should ship by.")
    shipped = models.DateField(null=True, blank=True)
    gift = models.BooleanField(default=False)
    express = models.BooleanField(default=False)
    notes = models.TextField(blank=True)
    tags = models.ManyToManyField(Tag, blank=True, related_name="orders")

    class Meta:
        ordering = ["-created"]
        indexes = [models.Index(fields=["status", "created"], name="order_status_created")]

    def __str__(self) -> str:
        return f"Order {self.pk}"

    def update_total(self) -> None:
        lines = OrderLine.objects.filter(order=self)
        self.total = sum((line.price * line.quantity for line in lines), Decimal(0))
        self.save(update_fields=["total"])


class OrderLine(models.Model):
    order = models.ForeignKey(Order, models.CASCADE, related_name="lines")
    product = models.ForeignKey(Product, models.PROTECT, related_name="lines")
    quantity = models.PositiveIntegerField(default=1, validators=[MinValueValidator(1)])
    price = models.DecimalField(
        max_digits=8, decimal_places=2, blank=True, help_text="Each; the product's if left empty."
    )

    def __str__(self) -> str:
        return f"{self.quantity} × {self.product}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self.price is None:
            self.price = self.product.price
        super().save(*args, **kwargs)
