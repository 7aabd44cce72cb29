"""Has numba compile and cache every kernel, which the services would otherwise do at their first start."""

from whyso.settings import load_settings
from whyso_clicks.links import updater
from whyso_explain.answers import preparing


def compile_kernels() -> None:
    for method in ("default", "paper"):
        preparing.warm_up(load_settings(method=method))
    updater.warm_up(load_settings())


if __name__ == "__main__":
    compile_kernels()
