class Refused(Exception):
    """A request that cannot be carried out. The message is for the person who made it."""

    status = 400

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class Conflict(Refused):
    status = 409


class Unavailable(Refused):
    """Nothing is wrong with the request: it may work later."""

    status = 503
