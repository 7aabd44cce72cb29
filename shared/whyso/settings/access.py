"""Who may send and read what."""

from pydantic import SecretStr

from whyso.settings.base import FromEnvironment


class Access(FromEnvironment):
    secret_key: SecretStr | None = None
    """The key that may do everything. `whyso up` makes one if none is given."""
