import os
import subprocess

import pytest

from tests.support.site import WHYSO
from whyso.errors import InvalidError, UnavailableError
from whyso_reviews.miners.model.download import (
    TOKENIZER,
    WEIGHTS,
    converted_folder,
    fetch_encoder,
    published_folder,
)


def test_a_copy_of_the_fetched_folder_needs_no_cache(tmp_path, monkeypatch):
    (copy := tmp_path / "copy").symlink_to(fetch_encoder(None))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert fetch_encoder(copy) == copy


def test_a_folder_with_other_weights_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in WEIGHTS, TOKENIZER:
        (tmp_path / name).write_text("{}")
    with pytest.raises(InvalidError, match="WHYSO_ENCODER"):
        fetch_encoder(tmp_path)


@pytest.mark.parametrize("damaged", [WEIGHTS, TOKENIZER])
def test_a_download_with_a_wrong_checksum_is_refused(tmp_path, monkeypatch, damaged):
    (sound,) = {WEIGHTS, TOKENIZER} - {damaged}
    (tmp_path / sound).symlink_to(published_folder(None) / sound)
    (tmp_path / damaged).write_text("{}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda _, name, revision: tmp_path / name)
    with pytest.raises(UnavailableError, match=f"checksum is wrong. Delete .*{damaged}"):
        fetch_encoder(None)
    assert converted_folder(None) is None


def test_without_a_network_mine_says_how_to_get_the_encoder(tmp_path):
    (file := tmp_path / "reviews.csv").write_text("item_id,text\na,Der Pool war leider viel zu kalt.\n")
    offline = {"XDG_CACHE_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    variables = {name: value for name, value in os.environ.items() if name != "WHYSO_ENCODER"} | offline
    done = subprocess.run([WHYSO, "mine", file], env=variables, capture_output=True, text=True)
    assert done.returncode and "whyso fetch" in done.stderr and "Traceback" not in done.stderr
