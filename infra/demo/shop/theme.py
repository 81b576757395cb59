"""The admin's base classes: django-unfold's or the stock ones, as the settings say."""

from typing import TYPE_CHECKING

from django.conf import settings

if TYPE_CHECKING or not settings.USE_UNFOLD:
    from django.contrib.admin import ChoicesFieldListFilter as DropdownFilter
    from django.contrib.admin import ModelAdmin, StackedInline, TabularInline
else:
    from unfold.admin import ModelAdmin, StackedInline, TabularInline
    from unfold.contrib.filters.admin import ChoicesDropdownFilter as DropdownFilter

__all__ = ["DropdownFilter", "ModelAdmin", "StackedInline", "TabularInline"]
