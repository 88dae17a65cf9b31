"""Items and the decision log, streamed as files."""
