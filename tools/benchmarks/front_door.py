"""Caddy in front of a site, compressing its answers as deploy/caddy/Caddyfile does."""

import os
import subprocess
from contextlib import contextmanager

from tests.support.site import Site, eventually, free_port

_CADDYFILE = """{{
	admin off
}}

http://:{port} {{
	bind 127.0.0.1
	encode gzip
	reverse_proxy {upstream} {{
		trusted_proxies 127.0.0.1
	}}
}}
"""


@contextmanager
def running(site):
    """Gives its address and its process."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    folder = site.data.parent
    (folder / "Caddyfile").write_text(_CADDYFILE.format(port=port, upstream=site.url))
    environment = os.environ | dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(folder))
    with (folder / "caddy.log").open("wb") as log:
        process = subprocess.Popen(["caddy", "run"], cwd=folder, env=environment, stderr=log)
    try:
        eventually(Site(url).is_ready)
        yield url, process
    finally:
        process.kill()
        process.wait()
