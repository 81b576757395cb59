"""As many models as settings.EXTRA_MODELS asks for, each with ten fields. They have no tables."""

from django.conf import settings
from django.contrib import admin
from django.db import models

for number in range(settings.EXTRA_MODELS):
    fields = {
        "__module__": __name__,
        "name": models.CharField(max_length=100),
        "code": models.CharField(max_length=20, unique=True),
        "state": models.CharField(max_length=10, choices=[("open", "Open"), ("done", "Done")]),
        "amount": models.DecimalField(max_digits=10, decimal_places=2),
        "quantity": models.IntegerField(),
        "active": models.BooleanField(),
        "created": models.DateTimeField(),
        "notes": models.TextField(),
        "parent": models.ForeignKey(f"Record{number // 4}", models.CASCADE),
    }
    model = type(f"Record{number}", (models.Model,), fields)
    admin.site.register(model, list_display=["name", "state"], search_fields=["name"])
