from curation.library.search import find_items

__all__ = ["find_items"]
