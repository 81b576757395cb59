from django.contrib import admin
from django.db.models import Count, Q

from . import models
from .scopes import SCOPES


class Scoped(admin.ModelAdmin):
    """Staff see the rows of `staff_rows`, and none of the fields in `exclude`."""

    def staff_rows(self, user):
        return Q()

    def get_queryset(self, request):
        rows = super().get_queryset(request)
        return rows if request.user.is_superuser else rows.filter(self.staff_rows(request.user))


@admin.register(models.Tag)
class TagAdmin(Scoped):
    def staff_rows(self, user):
        return Q(internal=False)


@admin.register(models.Customer)
class CustomerAdmin(Scoped):
    exclude = ["remarks", "deleted"]
    list_filter = ["important", "region", "tags"]
    search_fields = ["name", "=email", "^remarks", "tags__name", "api_key"]

    def staff_rows(self, user):
        return Q(rep=user) | Q(rep=None)


@admin.register(models.Vip)
class VipAdmin(CustomerAdmin):
    def get_queryset(self, request):
        return super().get_queryset(request).filter(important=True)


@admin.register(models.Trash)
class TrashAdmin(admin.ModelAdmin):
    fields = ["name", "tax_id", "api_key"]

    def get_queryset(self, request):
        rows = models.Trash._base_manager.filter(deleted=True)
        return rows if request.user.username == "janitor" else rows.none()


@admin.register(models.Profile)
class ProfileAdmin(Scoped):
    def staff_rows(self, user):
        return Q(score__gte=0.25)


@admin.register(models.Product)
class ProductAdmin(Scoped):
    exclude = ["cost"]

    def staff_rows(self, user):
        return ~Q(discontinued=True)


class LineInline(admin.TabularInline):
    model = models.Line
    readonly_fields = ["amount"]


@admin.register(models.Order)
class OrderAdmin(Scoped):
    exclude = ["margin"]
    inlines = [LineInline]
    list_filter = ["status", "created", "customer__region", "customer__tags"]
    search_fields = ["status", "customer__name"]

    def staff_rows(self, user):
        return Q(rep=user) if user.username == "rep" else ~Q(status__contains="fund")

    def get_queryset(self, request):
        return super().get_queryset(request).annotate(size=Count("lines")).order_by("-size")


class MembershipInline(admin.TabularInline):
    model = models.Membership

    def get_queryset(self, request):
        customers = self.admin_site.get_model_admin(models.Customer).get_queryset(request)
        return super().get_queryset(request).filter(customer__in=customers)


@admin.register(models.Club)
class ClubAdmin(Scoped):
    inlines = [MembershipInline]
    list_display = ["name"]

    def staff_rows(self, user):
        return ~Q(name__startswith="50%")


@admin.register(models.Place)
class PlaceAdmin(Scoped):
    def staff_rows(self, user):
        return Q(closed=False)


@admin.register(models.Restaurant)
class RestaurantAdmin(Scoped):
    def staff_rows(self, user):
        return Q(closed=False, seats__gt=0) if user.username == "rep" else Q(closed=True)


@admin.register(models.Review)
class ReviewAdmin(Scoped):
    def staff_rows(self, user):
        return Q(stars__in=[1, 2, 3, 5])


@admin.register(models.Comment)
class CommentAdmin(Scoped):
    def staff_rows(self, user):
        return Q(private=False)


@admin.register(models.Invoice)
class InvoiceAdmin(Scoped):
    def staff_rows(self, user):
        return Q(rep_number=user.pk)


@admin.register(models.Sample)
class SampleAdmin(Scoped):
    def staff_rows(self, user):
        return SCOPES[user.username]


admin.site.register(models.Region)
