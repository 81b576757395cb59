from django.apps import AppConfig


class SidemanConfig(AppConfig):
    name = "sideman"
    verbose_name = "Sideman"
