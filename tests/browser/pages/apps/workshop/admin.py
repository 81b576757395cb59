from django import forms
from django.conf import settings
from django.contrib import admin
from django.db import models
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import path
from shop import theme

from .models import Licence, Machine, Part

if settings.USE_UNFOLD:
    from unfold.contrib.filters.admin import RangeNumericFilter

    POWER_FILTER = [("power", RangeNumericFilter)]
else:
    POWER_FILTER = []


class PartInline(theme.TabularInline):
    model = Part
    extra = 0
    max_num = 2
    readonly_fields = ["fitted"]
    formfield_overrides = {models.ManyToManyField: {"widget": forms.CheckboxSelectMultiple}}


class MachineForm(forms.ModelForm):
    pin = forms.CharField(
        widget=forms.PasswordInput(render_value=True), initial="SECRET-pin", required=False
    )

    def clean_serial(self):
        if " " in (serial := self.cleaned_data["serial"]):
            raise forms.ValidationError(f"{serial} has a space.")
        return serial


@admin.register(Machine)
class MachineAdmin(theme.ModelAdmin):
    form = MachineForm
    list_display = ["name", "serial", "api_token", "keywords", "config", "tested", "power"]
    list_filter = ["serial", "tested", *POWER_FILTER]
    list_filter_submit = True
    search_fields = ["name", "serial"]
    readonly_fields = ["api_token", "report"]
    prepopulated_fields = {"slug": ["name"]}
    conditional_fields = {"keywords": "name != 'Plain'"}  # Unfold then repeats values in x-data
    actions = ["double_power"]
    inlines = [PartInline]
    fields = [
        *(("name", "serial"), "slug", "api_token", "pin", "keywords", "config", "report"),
        *("starts", "tested", "power", "floor", "manual"),
    ]

    @admin.action(description="Double the power", location=list(admin.ActionLocation))
    def double_power(self, request, machines):
        machines.update(power=models.F("power") * 2)

    def get_urls(self):
        views = {"panel/": self.panel, "reset/": self.reset}
        own = [path(route, self.admin_site.admin_view(view)) for route, view in views.items()]
        return own + super().get_urls()

    def panel(self, request):
        context = self.admin_site.each_context(request) | {
            "title": "Panel",
            "machine": Machine.objects.first(),
            # The same server under another name, and so another origin.
            "elsewhere": f"http://localhost:{request.get_host().split(':')[1]}/admin/login/",
        }
        return TemplateResponse(request, "panel.html", context)

    def reset(self, request):
        """Writes on a GET, as Unfold's row actions do."""
        Machine.objects.update(power=0)
        return redirect("admin:workshop_machine_changelist")


admin.site.register(Licence, theme.ModelAdmin)
