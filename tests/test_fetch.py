import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from deltaparse.config.data import Dataset, Source
from deltaparse.errors import DownloadError
from deltaparse.treebank.fetch import MIRROR, download, fetch, fetch_parts
from deltaparse.treebank.read import read
from helpers import conllu, failure, make, record, tiny_values

BODY = conllu("Dogs/NOUN/2 bark/VERB/0").encode()
SHA = hashlib.sha256(BODY).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        if self.server.files:
            self.server.body = self.server.files.get(self.path, b"")
        failing = self.path == "/flaky" and self.server.requests < 3
        self.send_response(404 if self.path == "/missing" or not self.server.body else 503 if failing else 200)
        self.send_header("Content-Length", str(len(self.server.body)))
        self.end_headers()
        self.wfile.write(self.server.body[:10] if self.path == "/cut" else self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("pooch.core.time.sleep", lambda _: None)
    monkeypatch.delenv(MIRROR, raising=False)
    with HTTPServer(("127.0.0.1", 0), Handler) as local:
        local.requests, local.body, local.url = 0, BODY, f"http://127.0.0.1:{local.server_port}"
        local.files = {}
        threading.Thread(target=local.serve_forever, args=(0.01,), daemon=True).start()
        yield local
        local.shutdown()


@pytest.mark.parametrize(
    ("path", "expected", "message", "requests"),
    [
        ("/file", "0" * 64, f"wrong checksum.*{SHA}", 1),
        ("/cut", SHA, "connection was cut", 3),
        ("/missing", SHA, "404", 1),
    ],
)
def test_a_failed_download_says_why_and_leaves_nothing(server, tmp_path, path, expected, message, requests):
    with pytest.raises(DownloadError, match=f"{path}: .*{message}"):
        download(server.url + path, tmp_path / "file", expected)
    assert (list(tmp_path.iterdir()), server.requests) == ([], requests)


def test_passing_failures_are_retried(server, tmp_path):
    download(f"{server.url}/flaky", tmp_path / "file", SHA)
    assert (tmp_path / "file").read_bytes() == BODY


def test_the_mirror_comes_first_and_is_checked(server, tmp_path, monkeypatch):
    monkeypatch.setenv(MIRROR, str(tmp_path))
    (tmp_path / "r1").mkdir()
    (tmp_path / "r1/x").write_bytes(BODY)
    assert (fetch(server.url, "r1/x", tmp_path / "out", SHA), server.requests) == ("mirror", 0)
    assert fetch(server.url, "r2/x", tmp_path / "out", SHA) == "download"
    with pytest.raises(DownloadError, match="wrong checksum"):
        fetch(server.url, "r1/x", tmp_path / "out", "0" * 64)


@pytest.mark.slow
def test_an_unpinned_download_is_held_to_its_first_checksum_and_keeps_its_secrets(server, tmp_path, model):
    url = server.url.replace("//", "//me:hunter2@") + "/web.conllu?token=hunter2"
    values = tiny_values(model, datasets={"web": {"source": url}})
    make(values, tmp_path, "sentences/web.conllu")
    fetched = record(tmp_path, record(tmp_path, "sentences/web")["inputs"]["treebank"]["path"].removesuffix(".conllu"))
    assert fetched["settings"]["url"] == f"{server.url}/web.conllu"
    assert "hunter2" not in str(fetched)
    server.body = BODY * 2
    message = failure(values, tmp_path, "sentences/web.conllu", "--forceall")
    assert re.search(f"expected SHA-256 {SHA}.*to accept the change delete", message)
    assert "hunter2" not in "".join(path.read_text() for path in tmp_path.rglob("logs/**/*.log"))


PARTS = {"xx_big-ud-train-b.conllu": "Cats/NOUN/2 nap/VERB/0", "xx_big-ud-train-a-1.conllu": "Dogs/NOUN/2 bark/VERB/0"}


def first_words(path):
    return [sentence.forms[0] for sentence in read(path)]


@pytest.mark.parametrize("language", ["xx", None])
def test_a_ud_treebank_in_parts_is_found_by_its_listing(server, tmp_path, language):
    source = Source(ud="Some-Big", release="2.11", split="train", language=language)
    server.files = {f"/raw/{name}": conllu(words).rstrip().encode() for name, words in PARTS.items()}
    names = [*PARTS, "xx_big-ud-dev.conllu", "README.md"]
    server.files["/listing"] = json.dumps([{"name": name} for name in names]).encode()
    fetch_parts([f"{server.url}/raw/{source.file}"], source.mirrored, f"{server.url}/listing", tmp_path / "all", None)
    assert first_words(tmp_path / "all") == ["Dogs", "Cats"] and len(list(tmp_path.iterdir())) == 1
    with pytest.raises(DownloadError, match=r"has no \S+test.conllu, whole or in parts.*xx_big-ud-dev"):
        fetch_parts([f"{server.url}/raw/xx_big-ud-test.conllu"], "none", f"{server.url}/listing", tmp_path / "b", None)


@pytest.mark.slow
def test_a_source_may_be_a_list_a_pattern_or_parts_in_the_mirror(server, model, tmp_path, monkeypatch):
    (folder := tmp_path / "mirror/UD_Some-Big/r2.11").mkdir(parents=True)
    for (name, words), encoding in zip(PARTS.items(), ("utf-16", "utf-8-sig"), strict=True):
        (folder / name).write_text(conllu(words).rstrip(), encoding)
    monkeypatch.setenv(MIRROR, str(tmp_path / "mirror"))
    sources = {
        "listed": [str(folder / name) for name in PARTS],
        "matched": str(folder / "*-train-*"),
        "named": {"ud": "Some-Big", "release": "2.11", "split": "train"},
        "addresses": [f"{server.url}/a", f"{server.url}/b"],
    }
    values = tiny_values(model, datasets={name: {"source": source} for name, source in sources.items()})
    root = make(values, tmp_path / "run", *(f"sentences/{name}.conllu" for name in sources))
    found = [" ".join(first_words(root / f"sentences/{name}.conllu")) for name in sources]
    assert found == ["Cats Dogs", "Dogs Cats", "Dogs Cats", "Dogs Dogs"]
    with pytest.raises(ValueError, match=r"train takes in xx_big-ud-train-b\.conllu, which is evaluated"):
        Dataset(source=sources["listed"][0], train=sources["matched"])
