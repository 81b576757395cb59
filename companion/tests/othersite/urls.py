from django.conf.urls.i18n import i18n_patterns
from django.contrib import admin
from django.urls import include, path

from .models import Member


@admin.register(Member)
class MemberAdmin(admin.ModelAdmin):
    def get_queryset(self, request):
        return super().get_queryset(request).filter(pk=request.user.pk)


urlpatterns = [
    *i18n_patterns(path("admin/", admin.site.urls)),
    path("agent/", include("sideman.urls")),
]
