from typing import Any

import sideman
from django.contrib import admin
from django.http import HttpRequest

from .models import Order, Product


@sideman.tool(permission="shop.view_product")
def low_stock(request: HttpRequest, below: int = 10) -> list[dict[str, Any]]:
    """List the active products whose stock is below a number, lowest first."""
    products = Product.objects.filter(active=True, stock__lt=below).order_by("stock", "sku")
    return [{"sku": each.sku, "name": each.name, "stock": each.stock} for each in products]


@sideman.tool(permission="shop.change_order", writes=True)
def refund_order(request: HttpRequest, order_id: int) -> dict[str, Any]:
    """Refund a paid or shipped order in full."""
    # The admin's queryset keeps a rep to their own orders.
    orders = admin.site.get_model_admin(Order).get_queryset(request)
    refundable = orders.filter(pk=order_id, status__in=[Order.Status.PAID, Order.Status.SHIPPED])
    if not refundable.update(status=Order.Status.REFUNDED):
        raise sideman.ToolError(f"There is no paid or shipped order {order_id}.")
    return {"refunded": order_id, "amount": orders.get(pk=order_id).total}
