import threading

from explorer import InputError
from explorer.widgets.core.jobs import Background
from tests.dashboards.reading import text


def test_only_the_newest_job_is_delivered():
    jobs, delivered, release, threads = Background(), [], threading.Event(), []

    def slow(progress):
        threads.append(threading.current_thread())
        release.wait(30)
        return "stale"

    jobs.run(slow, delivered.append)
    jobs.run(lambda progress: "fresh", delivered.append)
    jobs.wait()
    release.set()
    threads[0].join()
    assert delivered == ["fresh"]


def test_a_failed_job_shows_its_cause():
    def fail(progress):
        raise InputError("No events.")

    jobs = Background()
    jobs.run(fail, print)
    jobs.wait()
    assert text(jobs.errors) == "No events."
