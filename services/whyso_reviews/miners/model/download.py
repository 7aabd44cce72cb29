"""Gets the published sentence encoder, and keeps a tuned and converted copy of it in the user's cache."""

import hashlib
import logging
import shutil
from functools import cache
from pathlib import Path

from filelock import FileLock

from whyso.downloads import cache_folder
from whyso.errors import InvalidError, UnavailableError

logger = logging.getLogger(__name__)

PUBLISHED = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.json"
TUNING = Path(__file__).with_name("tuning.npz")
"""What `make model` trains: changes to the encoder's upper layers, and the two heads."""
_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
_SHA256 = {
    WEIGHTS: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    TOKENIZER: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
}


@cache
def tuning_digest() -> str:
    return _sha256(TUNING)[:12]


def converted_folder(named: Path | None) -> Path | None:
    """The encoder that is ready to load, in the named folder or in the cache, if there is one."""
    folders = filter(None, [named, _cached()])
    return next((folder for folder in folders if _marker(folder).exists()), None)


def fetch_encoder(named: Path | None) -> Path:
    """The folder of the converted encoder. The first call makes it, from the named folder or a download."""
    if folder := converted_folder(named):
        return folder
    from whyso_reviews.miners.model.conversion import convert

    folder = _cached()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            if not _marker(folder).exists():
                source = published_folder(named)
                convert(source / WEIGHTS, TUNING, folder)
                shutil.copyfile(source / TOKENIZER, folder / TOKENIZER)
                _marker(folder).touch()
    except OSError as error:
        raise UnavailableError(
            f"cannot keep the sentence encoder in {folder}: {error.strerror}. Set XDG_CACHE_HOME to a "
            "folder with 1 GB free"
        ) from error
    return folder


def published_folder(named: Path | None) -> Path:
    """The folder of the encoder as it was published. The tuning fits no other weights."""
    if named is None:
        return _download()
    if _wrong_file(named):
        raise InvalidError(
            f"{named} does not hold the sentence encoder. Set WHYSO_ENCODER to a copy of the folder that "
            f"this release's `whyso fetch` prints, or to one with {WEIGHTS} and {TOKENIZER} of {PUBLISHED}"
        )
    return named


def _download() -> Path:
    from huggingface_hub import hf_hub_download

    logger.info("Fetching the sentence encoder, %s (480 MB)", PUBLISHED)
    try:
        paths = [hf_hub_download(PUBLISHED, name, revision=_REVISION) for name in (TOKENIZER, WEIGHTS)]
    except Exception as error:  # the hub's errors and its HTTP client's share no narrower base
        raise UnavailableError(
            f"cannot fetch the sentence encoder from Hugging Face ({type(error).__name__}). Run `whyso "
            "fetch` where there is a network, copy the folder that it prints, and set WHYSO_ENCODER to it"
        ) from error
    folder = Path(paths[0]).parent
    if wrong := _wrong_file(folder):
        raise UnavailableError(
            f"the sentence encoder's {wrong.name} was damaged or changed on its way: its checksum is wrong. "
            f"Delete {wrong.resolve()} to have it fetched again, or set WHYSO_ENCODER to a sound copy"
        )
    return folder


def _wrong_file(folder: Path) -> Path | None:
    """A file of the published encoder that the folder lacks, or holds with other contents."""
    for name, digest in _SHA256.items():
        if not (folder / name).is_file() or _sha256(folder / name) != digest:
            return folder / name
    return None


def _cached() -> Path:
    return cache_folder() / f"encoder-{tuning_digest()}"


def _marker(folder: Path) -> Path:
    """Written last, and named so that another release's encoder is never taken for this one's."""
    return folder / f"complete-{tuning_digest()}"


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
