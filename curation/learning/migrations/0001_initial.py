import django.db.models.deletion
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
                ("blended", models.BooleanField()),
                ("alpha", models.FloatField(null=True)),
                ("tradeoff", models.JSONField(default=list)),
                ("tradeoff_sentences", models.PositiveIntegerField(default=0)),
            ],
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
                ("fingerprint", models.CharField(max_length=64)),
                ("examples", models.PositiveIntegerField()),
                ("recall", models.FloatField(default=0.95)),
                ("metrics", models.JSONField()),
                ("details", models.JSONField()),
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
