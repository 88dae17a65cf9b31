import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("library", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="ItemEmbedding",
            fields=[
                ("embedder", models.TextField()),
                ("vector", models.BinaryField()),
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="embedding",
                        serialize=False,
                        to="library.item",
                    ),
                ),
                ("revision", models.PositiveIntegerField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="LabelEmbedding",
            fields=[
                ("embedder", models.TextField()),
                ("vector", models.BinaryField()),
                (
                    "label",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="embedding",
                        serialize=False,
                        to="library.label",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Scoreboard",
            fields=[
                (
                    "collection",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="scoreboard",
                        serialize=False,
                        to="library.collection",
                    ),
                ),
                ("metrics", models.JSONField()),
                ("mistakes", models.JSONField(default=list)),
                ("blended", models.BooleanField()),
                ("notice", models.TextField(default="")),
                ("outlook", models.JSONField(default=list)),
                ("alpha", models.FloatField(null=True)),
                ("tradeoff", models.JSONField(default=list)),
                ("tradeoff_sentences", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="WithheldSuggestion",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="withheld",
                        serialize=False,
                        to="library.item",
                    ),
                ),
                ("labels", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Automation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("promise", models.FloatField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("active", "Active"),
                            ("paused", "Paused"),
                            ("refused", "Refused"),
                            ("stopped", "Stopped"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("explanation", models.TextField(default="")),
                ("quick_version", models.PositiveIntegerField()),
                ("deep_version", models.PositiveIntegerField()),
                ("audits_after", models.PositiveBigIntegerField()),
                ("evidence", models.JSONField(default=dict)),
                ("test_now", models.BooleanField(default=False)),
                ("frozen", models.JSONField(null=True)),
                ("tested_until", models.PositiveBigIntegerField(null=True)),
                ("certificate", models.JSONField(null=True)),
                ("covered_until", models.PositiveBigIntegerField(default=0)),
                ("paused_at", models.PositiveBigIntegerField(null=True)),
                ("fresh", models.JSONField(default=dict)),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="automations",
                        to="library.collection",
                    ),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Doubt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("second-look", "Second Look"), ("recheck", "Recheck")], max_length=12
                    ),
                ),
                ("strength", models.FloatField()),
                ("labels", models.JSONField()),
                ("decisions", models.PositiveIntegerField()),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="doubts",
                        to="library.collection",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="library.item"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PinnedScore",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="pinned_score",
                        serialize=False,
                        to="library.item",
                    ),
                ),
                ("revision", models.PositiveIntegerField()),
                ("confidence", models.FloatField()),
                ("labels", models.JSONField()),
                (
                    "automation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scores",
                        to="learning.automation",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Policy",
            fields=[
                (
                    "collection",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="policy",
                        serialize=False,
                        to="library.collection",
                    ),
                ),
                ("strategy", models.CharField(default="balanced", max_length=20)),
                ("every_hours", models.PositiveIntegerField(default=0)),
                ("after_decisions", models.PositiveIntegerField(default=0)),
                ("trained_at", models.DateTimeField(null=True)),
                ("trained_until", models.PositiveBigIntegerField(default=0)),
                ("rollback_to", models.PositiveIntegerField(null=True)),
                ("chosen_until", models.PositiveBigIntegerField(default=0)),
                (
                    "label",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="library.label",
                    ),
                ),
                (
                    "set_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="CurvePoint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("source", models.CharField(max_length=10)),
                ("step", models.PositiveIntegerField()),
                ("examples", models.PositiveIntegerField()),
                ("audits", models.PositiveIntegerField()),
                ("f1", models.FloatField()),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="curve",
                        to="library.collection",
                    ),
                ),
            ],
            options={
                "ordering": ["examples"],
                "constraints": [
                    models.UniqueConstraint(fields=("collection", "source", "step"), name="one_point_a_step")
                ],
            },
        ),
        migrations.CreateModel(
            name="ModelVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("kind", models.CharField(max_length=20)),
                ("encoder", models.TextField(default="")),
                ("augmentation", models.TextField(default="")),
                ("label_ids", models.JSONField()),
                ("label_names", models.JSONField(default=list)),
                ("fingerprint", models.CharField(max_length=64)),
                ("read_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("embeddings", models.TextField(default="")),
                ("examples", models.PositiveIntegerField()),
                ("recall", models.FloatField(default=0.95)),
                ("metrics", models.JSONField()),
                ("mistakes", models.JSONField(default=list)),
                ("details", models.JSONField()),
                ("recipe", models.JSONField(default=dict)),
                ("comparison", models.JSONField(default=dict)),
                ("adopted", models.BooleanField(default=False)),
                ("seconds", models.FloatField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "collection",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="library.collection",
                    ),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
                "constraints": [
                    models.UniqueConstraint(fields=("collection", "number"), name="version_numbers_differ")
                ],
            },
        ),
    ]
