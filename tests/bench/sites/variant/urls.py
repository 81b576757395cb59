from django.conf import settings
from django.contrib import admin
from django.contrib.staticfiles.views import serve
from django.urls import include, path

urlpatterns = [
    path("admin/", admin.site.urls),
    path("static/<path:path>", serve, {"insecure": True}),
]

if settings.AGENT == "sideman":
    urlpatterns.append(path("sideman/", include("sideman.urls")))
if settings.AGENT == "peer":
    from django_admin_agent import AdminAgentServer

    urlpatterns.append(path("admin-agent/", AdminAgentServer(model="openai-chat:scripted").urls))
