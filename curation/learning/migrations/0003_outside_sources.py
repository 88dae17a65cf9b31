import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("learning", "0002_scoreboard_weighing"),
        ("library", "0008_releases_and_evidence"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="policy",
            name="ranked_with_outside",
            field=models.BooleanField(default=False),
        ),
        migrations.CreateModel(
            name="OutsideSource",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("standing", models.JSONField(default=dict)),
                (
                    "collection",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="outside_sources",
                        to="library.collection",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="OutsideScore",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("revision", models.PositiveIntegerField()),
                ("scores", models.JSONField(default=dict)),
                ("evidence", models.JSONField(default=dict)),
                ("last_decision", models.PositiveBigIntegerField(null=True)),
                ("guidelines", models.BigIntegerField(default=0)),
                ("retry_at", models.DateTimeField(null=True)),
                (
                    "item",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="outside_scores",
                        to="library.item",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scores",
                        to="learning.outsidesource",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Endpoint",
            fields=[
                (
                    "collection",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="endpoint",
                        serialize=False,
                        to="library.collection",
                    ),
                ),
                ("enabled", models.BooleanField(default=False)),
                ("url", models.TextField()),
                ("model", models.CharField(max_length=200)),
                ("sealed_key", models.TextField(default="")),
                ("examples", models.PositiveSmallIntegerField(default=3)),
                ("daily_budget", models.PositiveIntegerField(default=500)),
                ("unsupported", models.JSONField(default=list)),
                ("day", models.DateField(null=True)),
                ("requests", models.PositiveIntegerField(default=0)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("problem", models.TextField(default="")),
                ("paused_until", models.DateTimeField(null=True)),
                (
                    "set_by",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "source",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="endpoint",
                        to="learning.outsidesource",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="outsidesource",
            constraint=models.UniqueConstraint(fields=("collection", "name"), name="source_names_differ"),
        ),
        migrations.AddIndex(
            model_name="outsidescore",
            index=models.Index(fields=["source", "item"], name="outside_score_by_source"),
        ),
        migrations.AddConstraint(
            model_name="outsidescore",
            constraint=models.UniqueConstraint(fields=("item", "source"), name="one_score_per_source"),
        ),
    ]
