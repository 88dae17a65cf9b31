"""Reviewing whole documents sentence by sentence: versions, sign-offs, reports and checks of drafts."""
