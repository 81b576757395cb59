import uuid

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models


class Member(AbstractBaseUser):
    """The least that the admin accepts: no username, name, groups or is_superuser."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    email = models.EmailField(unique=True)
    is_staff = True
    USERNAME_FIELD = "email"
    objects = BaseUserManager()

    def has_perm(self, perm, obj=None):
        return perm == "othersite.view_member"

    def has_module_perms(self, app_label):
        return True
