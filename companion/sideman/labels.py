"""Finding what a setting or a ModelAdmin option names."""

from collections.abc import Iterator
from typing import Any

from django.apps import apps
from django.core.exceptions import FieldDoesNotExist, ImproperlyConfigured
from django.db.models import Model

from sideman.conf import per_process, setting

# Unfold's own overrides change how a page looks, not which rows and fields it has.
STOCK_ADMINS = ("django.", "unfold.")


@per_process
def models_named_by(name: str) -> frozenset[type[Model]]:
    """The models in a setting that lists `app` and `app.Model` labels."""
    found: set[type[Model]] = set()
    for label in setting(name):
        try:
            if "." in label:
                found.add(apps.get_model(label.strip()))
            else:
                found.update(apps.get_app_config(label.strip()).get_models())
        except (LookupError, ValueError, TypeError) as error:
            raise ImproperlyConfigured(
                f'SIDEMAN["{name}"] has {label!r}, which is no installed app or app.Model.'
            ) from error
    return frozenset(found)


def field_named(label: str, setting_name: str) -> Any:
    try:
        model, _, name = label.strip().rpartition(".")
        return apps.get_model(model)._meta.get_field(name)
    except (LookupError, ValueError, AttributeError, FieldDoesNotExist) as error:
        raise ImproperlyConfigured(
            f'SIDEMAN["{setting_name}"] has {label!r}, which is no app.Model.field.'
        ) from error


def fields_along(model: Any, path: str) -> Iterator[Any]:
    """The fields that a lookup path crosses, up to its first transform or unknown name."""
    for name in path.split("__"):
        if model is None:
            return
        try:
            field = model._meta.pk if name == "pk" else model._meta.get_field(name)
        except FieldDoesNotExist:
            return
        yield field
        model = field.related_model


def key_fields(model: Any) -> list[Any]:
    """The primary key's fields: several where it is composite."""
    key = model._meta.pk
    return list(key.fields) if key.column is None else [key]


def dotted_name(thing: Any) -> str:
    """The name of a class or function, or of an instance's class. It never holds an address."""
    named = thing if hasattr(thing, "__qualname__") else type(thing)
    return f"{named.__module__}.{named.__qualname__}"


def overrides(instance: Any, *names: str, stock: tuple[str, ...] = ("django.",)) -> bool:
    """Whether any of these methods comes from outside the `stock` packages."""
    if isinstance(instance, type):
        return _class_overrides(instance, names, stock)
    is_patched = not vars(instance).keys().isdisjoint(names)
    return is_patched or _class_overrides(type(instance), names, stock)


@per_process
def _class_overrides(subclass: type, names: tuple[str, ...], stock: tuple[str, ...]) -> bool:
    for cls in subclass.__mro__[:-1]:
        for name in vars(cls).keys() & names:
            # The function's own module counts too: a site may have patched a stock class.
            modules = (cls.__module__, getattr(vars(cls)[name], "__module__", cls.__module__))
            if not all(module.startswith(stock) for module in modules):
                return True
    return False
