"""Users, and their ways to sign in."""

from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    # Their password, identity, links, tokens or roles. It tells a restore which of two states is later.
    access_changed_at = models.DateTimeField(null=True, blank=True)
    session_generation = models.PositiveIntegerField(default=0)  # Raising it signs them out everywhere.

    @property
    def is_admin(self) -> bool:
        return self.is_superuser

    def get_session_auth_hash(self) -> str:
        """Return what a session must hold to stay valid. Django's own changes only with the password."""
        return super().get_session_auth_hash() + str(self.session_generation or "")


class Identity(models.Model):
    """A person as the sign-on provider knows them. With no user, it is a newcomer who waits."""

    user = models.OneToOneField(User, models.CASCADE, null=True, related_name="identity")
    issuer = models.TextField()
    subject = models.CharField(max_length=255)
    # These three are only shown, and never matched.
    name = models.CharField(max_length=255, blank=True)
    email = models.CharField(max_length=255, blank=True)
    email_verified = models.BooleanField(default=False)
    seen_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="one_identity")]

    def __str__(self) -> str:
        if self.name and self.email:
            return f"{self.name} ({self.email})"
        return self.name or self.email or self.subject


class Token(models.Model):
    """An API token. Only its hash is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    prefix = models.CharField(max_length=8)
    created_at = models.DateTimeField(auto_now_add=True)


class PasswordLink(models.Model):
    """A one-time link that sets a password or an identity. With no user, it creates the first admin."""

    user = models.ForeignKey(User, models.CASCADE, null=True)
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
    from_command = models.BooleanField(default=False)

    @property
    def rescues(self) -> bool:
        """Say whether it signs an admin in by itself. Only whoever runs the server can make such a link."""
        return self.from_command and not settings.PASSWORDS and self.user is not None and self.user.is_admin


class PasswordAttempt(models.Model):
    """A try at a password that was wrong, or is being checked. See `attempts`."""

    name = models.CharField(max_length=64)  # A keyed hash, since people type passwords into that field too.
    source = models.CharField(max_length=64)  # A known browser, an address, or blank.
    known = models.BooleanField()
    made_at = models.DateTimeField(auto_now_add=True, db_index=True)
