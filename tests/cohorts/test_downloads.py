"""The examples that are downloaded. Every request goes to a loopback port."""

import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import urlsplit

import pooch
import pytest

import explorer
from explorer import InputError
from explorer.cohorts.examples import tcga
from explorer.cohorts.examples.catalog import examples, find_example
from explorer.cohorts.examples.downloads import cache_folder, download_size, fetch

TCGA = find_example("tcga_thyroid")
NAMES = {urlsplit(file.url).path: file.name for example in examples().values() for file in example.downloads}


@pytest.fixture(autouse=True)
def loopback(monkeypatch, tmp_path):
    """An empty cache, and in place of the real host a loopback port, which at first is closed."""
    retrieve = pooch.retrieve

    def from_loopback(url, *arguments, **keywords):
        return retrieve(f"http://127.0.0.1:{address.port}{urlsplit(url).path}", *arguments, **keywords)

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = SimpleNamespace(port=closed.getsockname()[1])
        monkeypatch.setattr(pooch, "retrieve", from_loopback)
        monkeypatch.setenv("EXPLORER_DATA", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield address


@pytest.fixture
def host(loopback, shared_data):
    """A server with the examples' files. `faults` maps a file's name to "cut" or "wrong"."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name = NAMES[self.path]
            server.asked.append(name)
            data = next(shared_data.glob(f"*/{name}")).read_bytes()
            self.send_response(200)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write({None: data, "cut": data[:1000], "wrong": data[::-1]}[server.faults.get(name)])

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.faults = [], {}
        loopback.port = server.server_port
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_tcga_is_downloaded_once_and_has_the_papers_counts(host):
    shares = []
    cohort = explorer.load_example("tcga_thyroid", shares.append)
    assert shares == sorted(shares)
    assert shares[0] < 0.1
    assert shares[-1] == 1
    data = cohort.data
    flags = [data["event"], data["sex"] == "male", data["size_cm"] > 2, data["extension"] != "none"]
    flags += [data["braf"], data["tert"], data["nodes"] != "n0", data["distant_metastasis"]]
    assert [len(data), *(flag.sum() for flag in flags)] == [365, 32, 93, 224, 96, 210, 1, 149, 6]
    assert sorted(cohort.excluded["reason"].value_counts()) == [1, 1, 9, 26, 105]
    fetch(TCGA)
    assert len(host.asked) == 4


@pytest.mark.parametrize(("fault", "cause"), [("cut", "cut off"), ("wrong", "hash check")])
def test_a_faulty_download_leaves_nothing_and_can_be_resumed(host, fault, cause):
    host.faults[tcga.OUTCOMES] = fault
    with pytest.raises(InputError, match=cause):
        fetch(TCGA)
    assert [path.name for path in cache_folder().iterdir()] == [tcga.CLINICAL]
    host.faults.clear()
    fetch(TCGA)
    assert download_size("tcga_thyroid") == 0
    assert host.asked.count(tcga.CLINICAL) == 1


def test_offline_offers_the_simulated_cohort():
    with pytest.raises(InputError, match=r"offline.*thyroid_simulated"):
        explorer.load_example("tcga_thyroid")


def test_files_in_the_cache_are_used_only_if_sound(shared_data):
    shutil.copytree(shared_data / "tcga_thyroid", cache_folder(), copy_function=shutil.copyfile)
    assert fetch(TCGA) == cache_folder()
    (cache_folder() / tcga.SEQUENCED).write_text("case_list_ids:")
    with pytest.raises(InputError, match="cache folder failed its hash check"):
        fetch(TCGA)


def test_metabric_is_one_download_with_two_endpoints(host):
    specific, overall = explorer.load_example("metabric"), explorer.load_example("metabric_any_death")
    assert len(host.asked) == 1
    assert specific.data["event"].value_counts().to_dict() == {0: 771, 1: 582, 2: 415}
    assert overall.data["event"].value_counts().to_dict() == {0: 771, 1: 997}
    assert len(specific.data) + len(specific.excluded) == 2509
    assert (specific.is_any_death, overall.is_any_death) == (False, True)
    assert overall.shared_with(specific).all()
    assert (specific.restrictions, specific.unclear, specific.not_inputs) == ((), {}, frozenset())


@pytest.mark.parametrize(
    ("id", "expected", "observed"), [("metabric", 0.228, 0.277), ("metabric_any_death", 0.356, 0.399)]
)
def test_predict_on_metabric_at_ten_years(host, id, expected, observed):
    cohort = explorer.load_example(id)
    causes = ["risk", "competing_risk"] if cohort.is_any_death else ["risk"]
    risk = explorer.load_model("predict21").predict(cohort.data, 10)[causes].sum(axis=1)
    assert risk.mean() == pytest.approx(expected, abs=5e-4)
    judged = explorer.Cohort(cohort.data.assign(p=risk))
    report = explorer.validate(judged, [explorer.Column("p", kind="risk")], horizon=10, resamples=0)
    assert report.table().set_index("measure")["estimate"]["oe"] * risk.mean() == pytest.approx(
        observed, abs=5e-4
    )
