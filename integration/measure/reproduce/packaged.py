"""Public data sets that come in R packages, and so need no DATA folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow.csv
from scipy.sparse import csr_array
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfTransformer
from sklearn.preprocessing import normalize

from measure import ROOT
from measure.commands import execute
from measure.data import Dataset, Labels

HERE = Path(__file__).parent
TOPICS = 4
MESSAGES = 1500
COUNTED_WORDS = 500
VECTOR_WIDTH = 256


def tables(suite: str) -> list[Dataset]:
    with _exported(suite) as folder:
        return [Dataset.read(path) for path in sorted(folder.glob("*.csv"))]


def text_vectors() -> list[Dataset]:
    """Latent semantic analysis: TF-IDF, reduced by an SVD, and scaled to unit length."""
    sets = []
    for name, counts, classes in _newsgroups():
        weights = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
        vectors = TruncatedSVD(VECTOR_WIDTH, random_state=0).fit_transform(weights)
        sets.append(Dataset.of(name, normalize(vectors), classes))
    return sets


def word_counts() -> list[Dataset]:
    """How often a message has each of the words that the most messages have."""
    sets = []
    for name, counts, classes in _newsgroups():
        commonest = np.argsort(-counts.count_nonzero(axis=0), kind="stable")[:COUNTED_WORDS]
        sets.append(Dataset.of(name, counts[:, commonest].toarray(), classes))
    return sets


def _newsgroups() -> Iterator[tuple[str, csr_array, Labels]]:
    """Deals the 20 newsgroups into five sets of four, and counts each message's words, less the stop words."""
    with _exported("newsgroups") as folder:
        words = pyarrow.csv.read_csv(folder / "words.csv")
    encoded = words["word"].combine_chunks().dictionary_encode()
    telling = [word not in ENGLISH_STOP_WORDS for word in encoded.dictionary.to_pylist()]
    _, firsts, messages = np.unique(words["message"].to_numpy(), return_index=True, return_inverse=True)
    counts = csr_array((words["count"].to_numpy().astype(float), (messages, encoded.indices.to_numpy())))[:, telling]
    classes = words["class"].to_numpy()[firsts]
    sets = len(set(classes)) // TOPICS
    for number in range(sets):
        rows = np.random.default_rng(0).permutation(np.flatnonzero(classes % sets == number))[:MESSAGES]
        sample = counts[rows]
        yield f"newsgroups {number}", sample[:, sample.count_nonzero(axis=0) > 1], classes[rows]


@contextmanager
def _exported(suite: str) -> Iterator[Path]:
    with_env = ROOT / "integration" / "with-env"
    with TemporaryDirectory() as folder:
        execute(str(with_env), str(HERE / "packages.yml"), "Rscript", str(HERE / "export.R"), suite, folder)
        yield Path(folder)
