"""A stock Firefox, driven through Marionette. Playwright can drive only its own build of Firefox."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager

from tests.support.site import eventually, free_port

NAMES = ("firefox-esr", "firefox")
PATIENCE_SECONDS = 60
QUIET = {
    "app.normandy.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.startup.page": 0,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,  # whatever else would call home finds no host
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
}
ENVIRONMENT = {"MOZ_CRASHREPORTER_DISABLE": "1", "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}


class Firefox:
    """One tab. Selectors apply inside the page's first `<whyso-recommendations>`."""

    def __init__(self, stream):
        self._stream = stream
        self._receive()  # the greeting
        self._command("WebDriver:NewSession")

    def goto(self, url):
        self._command("WebDriver:Navigate", url=url)

    def url(self):
        return self._command("WebDriver:GetCurrentURL")["value"]

    def evaluate(self, expression):
        return self._command("WebDriver:ExecuteScript", script=f"return {expression}", args=[])["value"]

    def texts(self, selector):
        """Waits until the selector matches something that has text, and gives the text of each match."""
        return eventually(
            lambda: self.evaluate(f"{_matches(selector)}.map((each) => each.innerText).filter(Boolean)"),
            PATIENCE_SECONDS,
        )

    def click(self, selector):
        """Clicks the first match with the mouse."""
        found = eventually(lambda: self.evaluate(f"{_matches(selector)}[0]"), PATIENCE_SECONDS)
        [element_id] = found.values()
        self._command("WebDriver:ElementClick", id=element_id)

    def _command(self, name, **parameters):
        message = json.dumps([0, 0, name, parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert error is None, error
        return result

    def _receive(self):
        """A message is its length in bytes, a colon, and JSON."""
        length = b""
        while (byte := self._stream.read(1)).isdigit():
            length += byte
        return json.loads(self._stream.read(int(length)))


def _matches(selector):
    root = "document.querySelector('whyso-recommendations')?.shadowRoot"
    return f"[...{root}?.querySelectorAll({json.dumps(selector)}) ?? []]"


@contextmanager
def firefox(profile, preferences):
    """Starts Firefox on a new profile in that empty folder."""
    program = next(filter(None, map(shutil.which, NAMES)), None)
    assert program, "Firefox is not on PATH: install it, on Debian as firefox-esr"
    port = free_port()
    preferences = QUIET | preferences | {"marionette.port": port}
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in preferences.items()]
    (profile / "user.js").write_text("\n".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with ExitStack() as stack:
        process = stack.enter_context(
            subprocess.Popen(command, env=os.environ | ENVIRONMENT | {"HOME": str(profile)})
        )
        stack.callback(process.terminate)
        connection = stack.enter_context(eventually(lambda: _connect(port, process)))
        yield Firefox(stack.enter_context(connection.makefile("rwb")))


def _connect(port, process):
    assert process.poll() is None, "Firefox has ended"
    try:
        return socket.create_connection(("127.0.0.1", port), timeout=2 * PATIENCE_SECONDS)
    except ConnectionRefusedError:
        return None
