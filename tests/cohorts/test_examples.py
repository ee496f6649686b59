"""The examples, the TCGA download, restrictions, and real files."""

import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import explorer
from explorer import InputError
from explorer.cohorts.examples import tcga
from explorer.widgets.core.cohort_picker import CohortPicker
from tests.cohorts.files import CLEAN, read, reasons

TCIA = "tcia_liver/Colorectal-Liver-Metastases-Clinical-data-April-2023.xlsx"


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    """An empty cache, and a closed loopback port in place of the real host."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setattr(tcga, "HOST", f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("EXPLORER_DATA", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield


@pytest.fixture
def host(offline, monkeypatch, shared_data):
    """A loopback server with the four files. `faults` maps a file's name to "cut" or "wrong"."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            file = next(file for file in tcga.FILES if self.path == f"/{file.path}")
            server.asked.append(file.name)
            data, fault = (
                (shared_data / "tcga_thyroid" / file.name).read_bytes(),
                server.faults.get(file.name),
            )
            self.send_response(200)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write({None: data, "cut": data[:1000], "wrong": data[::-1]}[fault])

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.faults = [], {}
        monkeypatch.setattr(tcga, "HOST", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("id", "patients", "events", "competing"),
    [("rotterdam", 2982, 1713, 0), ("gbsg", 686, 299, 0), ("mgus2", 1384, 115, 860)],
)
def test_classic_examples(id, patients, events, competing):
    event = explorer.load_example(id).data["event"]
    assert (len(event), (event == 1).sum(), (event == 2).sum()) == (patients, events, competing)


def test_gbsg_is_in_years_and_cm():
    data = explorer.load_example("gbsg").data
    assert ((data["event"] == 1) & (data["time"] <= 5)).sum() == 285
    assert data["size_cm"].median() == 2.5


def test_simulated_examples_say_so():
    examples = explorer.list_examples().set_index("id")
    assert len(examples) == 8
    for id in examples.index.drop("tcga_thyroid"):
        cohort = explorer.load_example(id)
        assert bool(cohort.simulated_from) == examples["simulated"][id] == id.endswith("_simulated")
        assert list(cohort.data.columns[:2]) == ["time", "event"]
    with pytest.raises(InputError, match="Choose from"):
        explorer.load_example("lund")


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
    tcga.fetch()
    assert len(host.asked) == 4


@pytest.mark.parametrize(("fault", "cause"), [("cut", "cut off"), ("wrong", "hash check")])
def test_a_faulty_download_leaves_nothing_and_can_be_resumed(host, fault, cause):
    host.faults[tcga.OUTCOMES.name] = fault
    with pytest.raises(InputError, match=cause):
        tcga.fetch()
    assert [path.name for path in tcga.cache_folder().iterdir()] == [tcga.CLINICAL.name]
    host.faults.clear()
    tcga.fetch()
    assert tcga.is_cached()
    assert host.asked.count(tcga.CLINICAL.name) == 1


def test_offline_offers_the_simulated_cohort():
    with pytest.raises(InputError, match=r"offline.*thyroid_simulated"):
        explorer.load_example("tcga_thyroid")


def test_files_in_the_cache_are_used_only_if_sound(shared_data):
    shutil.copytree(shared_data / "tcga_thyroid", tcga.cache_folder(), copy_function=shutil.copyfile)
    assert tcga.fetch() == tcga.cache_folder()
    (tcga.cache_folder() / tcga.SEQUENCED.name).write_text("case_list_ids:")
    with pytest.raises(InputError, match="cache folder failed its hash check"):
        tcga.fetch()


def test_the_picker_downloads_only_on_request(host):
    picker = CohortPicker("gbsg")
    picker.example = "tcga_thyroid"
    picker.act("restrict", "grade")
    assert (picker.cohort.name, host.asked) == ("gbsg", [])
    assert "Download TCGA" in "".join(picker.messages.blocks)
    picker.act("download")
    picker.background.wait()
    assert picker.cohort.name == "tcga_thyroid"


def test_the_picker_offline():
    picker = CohortPicker("gbsg")
    picker.example = "tcga_thyroid"
    picker.act("download")
    picker.background.wait()
    assert "offline" in picker.background.errors.blocks[0]
    picker.act("example", "", "thyroid_simulated")
    assert picker.cohort.name == "thyroid_simulated"


def test_restrictions_join_the_exclusions():
    whole = read(CLEAN + "P4,,4,,deep,-1,dead\nP5,,4,,deep,1,dead\n")
    cohort = whole.where(necrosis="Yes").where({"size_cm": {"above": 8.5}}, depth=["deep"])
    assert cohort.rows.tolist() == [4]
    assert reasons(cohort) == {
        5: "follow-up is negative (event)",
        3: "restricted to necrosis = yes",
        6: "restricted to necrosis = yes; value unknown",
        2: "restricted to tumour size > 8.5 cm",
    }
    assert len(whole.data) == 4


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        ({"ward": 1}, "no column"),
        ({"id": "P9"}, "No patient"),
        ({"depth": "shallow"}, "cannot be"),
        ({"depth": {"above": 1}}, "not hold numbers"),
        ({"grade": {"over": 1}}, "at_least"),
    ],
)
def test_faulty_restrictions(test, cause):
    with pytest.raises(InputError, match=cause):
        read(CLEAN).where(test)


def test_the_tcia_workbook_gives_the_known_concordance(shared_data):
    cohort = explorer.read_cohort(
        shared_data / TCIA, time="months_to_DFS_progression", event="vital_status_DFS"
    )
    assert (len(cohort.data), cohort.disease) == (197, "liver")
    cohort = cohort.where(extrahepatic=False, clinrisk_score={"at_least": 0})
    assert len(cohort.data) == 155
    table = explorer.validate(cohort, [explorer.Column("clinrisk_score", kind="score")], resamples=0).table()
    assert table.set_index("measure")["estimate"]["harrell_c"] == pytest.approx(0.569, abs=5e-4)


def test_the_raw_tcga_file_keeps_none_as_a_level(shared_data):
    cohort = explorer.read_cohort(shared_data / "tcga_thyroid" / tcga.CLINICAL.name)
    assert (len(cohort.data), cohort.disease) == (507, "thyroid")
    assert (cohort.data["extension"] == "none").sum() == 336
    assert cohort.data["extension"].isna().sum() == 18
