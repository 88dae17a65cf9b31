from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password


class PasswordForm(forms.Form):
    username = forms.CharField(max_length=150, widget=forms.TextInput({"autocomplete": "username"}))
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


class PersonForm(forms.Form):
    username = forms.CharField(max_length=150)
    admin = forms.BooleanField(required=False, label="Make them an admin")
