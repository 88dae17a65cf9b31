"""The forms for signing in, passwords and invitations."""

from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest

from curation.accounts.attempts import attempt
from curation.accounts.authentication import signed_in
from curation.accounts.models import User


class SignInForm(AuthenticationForm):
    error_messages = {**AuthenticationForm.error_messages, "invalid_login": "Wrong username or password."}

    def clean_username(self) -> str:
        """Return the name as it is stored, whatever letter case it was typed in."""
        typed = self.cleaned_data["username"]
        stored = User.objects.filter(username__iexact=typed).values_list("username", flat=True)
        return stored.first() or typed

    def clean(self) -> dict[str, Any]:
        if self.errors:  # No password is checked, so this must not count as a right one.
            return self.cleaned_data
        assert self.request
        with attempt(self.request, self.cleaned_data["username"]):
            return super().clean()


class NewPasswordForm(forms.Form):
    password = forms.CharField(
        strip=False,
        validators=[validate_password],
        help_text="At least 8 characters.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    repeat = forms.CharField(
        label="Password again", strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if "password" in data and "repeat" in data and data["password"] != data["repeat"]:
            self.add_error("repeat", "The two passwords differ.")
        return data


class UsernameForm(forms.Form):
    username = forms.CharField(
        max_length=150,
        validators=[User.username_validator],
        widget=forms.TextInput({"autocomplete": "off"}),
    )


class WelcomeForm(NewPasswordForm):
    username = forms.CharField(max_length=150, widget=forms.TextInput({"autocomplete": "username"}))
    field_order = ["username"]


class CurrentPasswordForm(forms.Form):
    current = forms.CharField(
        label="Current password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, request: HttpRequest, data: Any) -> None:
        super().__init__(data)
        self.request = request

    def clean_current(self) -> None:
        user = signed_in(self.request)
        with attempt(self.request, user.username):
            if not user.check_password(self.cleaned_data["current"]):
                raise forms.ValidationError("That is not your current password.")


class ChangePasswordForm(CurrentPasswordForm, NewPasswordForm):
    field_order = ["current"]

    def __init__(self, request: HttpRequest, data: Any) -> None:
        super().__init__(request, data)
        self.fields["password"].label = "New password"
        self.fields["repeat"].label = "New password again"


class PersonForm(UsernameForm):
    admin = forms.BooleanField(
        required=False, label="Make them an admin", help_text="Admins manage people and every collection."
    )
