"""Files from the Hugging Face hub."""

from pathlib import Path

from huggingface_hub import hf_hub_download

from ...errors import FulguriteError


def download(repository: str, name: str) -> Path:
    try:
        return Path(hf_hub_download(repository, name))
    except OSError as error:
        raise FulguriteError(f"cannot get {name} of {repository} from the hub: {error}") from error
