"""Outside sources of suggestions: scores that are sent by REST, and an LLM that is asked.

`sources` and `asking` store what they say. Each update weighs that in `suggester` or, for screening, in
`screening`, and notes each source's `standing`. Automation never reads any of it.
"""
