"""What every group of settings has in common."""

from pydantic_settings import BaseSettings, SettingsConfigDict

PREFIX = "WHYSO_"


class FromEnvironment(BaseSettings):
    """Each field is read from `WHYSO_` and its name; the docstring below a field describes it."""

    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_ignore_empty=True, frozen=True, use_attribute_docstrings=True
    )
