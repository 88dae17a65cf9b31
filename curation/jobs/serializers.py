from rest_framework import serializers

from curation.jobs.models import Job


class JobSerializer(serializers.ModelSerializer):
    collection = serializers.CharField(source="collection.slug")
    progress = serializers.FloatField(help_text="From 0 to 1.")
    notice = serializers.CharField(help_text="Why a queued job has not started.")

    class Meta:
        model = Job
        fields = (
            *("id", "collection", "kind", "title", "state", "progress", "step", "seconds_left", "notice"),
            *("error", "result", "attempts", "created_at", "started_at", "ended_at"),
        )
