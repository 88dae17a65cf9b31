"""Public labelled corpora, downloaded as files that Litcurate reads. No Django."""

import csv
import os
import re
import tarfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from classifiers.download import DownloadFailed, download
from classifiers.model import Progress, portion
from curation.library.labels.schemes import SCHEMES

LITCOVID_FILES = {
    "train.csv": "BC7-LitCovid-Train.csv",
    "dev.csv": "BC7-LitCovid-Dev.csv",
    "test.csv": "BC7-LitCovid-Test-GS.csv",
}
OHSUMED_MEMBER = re.compile(r"(?:.*/)?C(0[1-9]|1\d|2[0-3])/(\d+)")
MAX_ABSTRACT_BYTES = 100_000


def _get_litcovid(url: str, folder: Path, progress: Progress) -> list[Path]:
    for number, (name, source) in enumerate(LITCOVID_FILES.items()):
        step = portion(progress, number / len(LITCOVID_FILES), (number + 1) / len(LITCOVID_FILES))
        download(f"{url.rstrip('/')}/{source}", folder / name, step)
    return [folder / name for name in LITCOVID_FILES]


def _get_ohsumed(url: str, folder: Path, progress: Progress) -> list[Path]:
    archive = folder / "ohsumed-all-docs.tar.gz"
    download(url, archive, progress)
    try:
        abstracts = _read_ohsumed(archive)
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise DownloadFailed(f"{url} is not a whole tar archive.") from error
    finally:
        archive.unlink()
    if not abstracts:
        raise DownloadFailed(f"{url} holds no abstracts in folders C01 to C23.")
    names = list(SCHEMES["ohsumed"].labels)
    with (folder / "all.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "title", "abstract", "label"])
        for text, (number, categories) in abstracts.items():
            title, _, abstract = text.partition("\n")
            labels = ";".join(names[category - 1] for category in sorted(categories))
            table.writerow([f"ohsumed-{number}", title.strip(), " ".join(abstract.split()), labels])
    return [folder / "all.csv"]


def _read_ohsumed(path: Path) -> dict[str, tuple[str, set[int]]]:
    """Return each abstract's number and categories. It stands once in the folder of each category."""
    abstracts: dict[str, tuple[str, set[int]]] = {}
    with tarfile.open(path) as archive:
        for member in archive:
            if (match := OHSUMED_MEMBER.fullmatch(member.name)) and (file := archive.extractfile(member)):
                text = file.read(MAX_ABSTRACT_BYTES).decode("latin-1").strip()
                abstracts.setdefault(text, (match[2], set()))[1].add(int(match[1]))
    return abstracts


@dataclass(frozen=True)
class Dataset:
    """A public labelled set. Its name is also that of its label scheme."""

    credit: str
    url: str
    fetch: Callable[[str, Path, Progress], list[Path]]


DATASETS = {
    "litcovid": Dataset(
        "LitCovid: about 33,700 articles labelled by NCBI's curators for BioCreative VII.",
        "https://ftp.ncbi.nlm.nih.gov/pub/lu/LitCovid/biocreative/",
        _get_litcovid,
    ),
    "ohsumed": Dataset(
        "Ohsumed: about 34,400 abstracts indexed at NLM (Hersh et al. 1994). For research use only.",
        "http://disi.unitn.it/moschitti/corpora/ohsumed-all-docs.tar.gz",
        _get_ohsumed,
    ),
}


def get_dataset(name: str, folder: Path, progress: Progress) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    dataset = DATASETS[name]
    return dataset.fetch(os.environ.get(f"LITCURATE_{name.upper()}_URL", dataset.url), folder, progress)
