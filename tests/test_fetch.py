import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from deltaparse.errors import DownloadError
from deltaparse.treebank.fetch import MIRROR, download, fetch
from helpers import conllu, failure, make, record, tiny_values

BODY = conllu("Dogs/NOUN/2 bark/VERB/0").encode()
SHA = hashlib.sha256(BODY).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        failing = self.path == "/flaky" and self.server.requests < 3
        self.send_response(404 if self.path == "/missing" else 503 if failing else 200)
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
