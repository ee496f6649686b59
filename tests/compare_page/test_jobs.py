import asyncio
import threading
import time

from explorer import InputError
from explorer.widgets.core.jobs import Jobs
from tests.dashboards.reading import text


def test_superseded_jobs_stop_and_never_run_side_by_side():
    jobs, delivered, running, most = Jobs(), [], [], []
    started = threading.Event()

    def endless(progress):
        running.append(1)
        most.append(len(running))
        started.set()
        try:
            while True:
                progress(0, 1)
                time.sleep(0.001)
        finally:
            running.pop()

    jobs.run("fit", endless, delivered.append)
    started.wait()
    for _ in range(5):
        jobs.run("fit", endless, delivered.append)
    jobs.run("fit", lambda progress: len(running), delivered.append)
    jobs.wait()
    assert (delivered, most) == ([0], [1])


def test_other_keys_queue_and_a_cancelled_job_is_not_delivered():
    jobs, delivered = Jobs(), []
    for key in "abcd":
        jobs.run(key, lambda progress, key=key: key, delivered.append)
    jobs.cancel("a")
    jobs.cancel("c")
    assert jobs.pending("b")
    assert not jobs.pending("a")
    jobs.wait()
    assert delivered == ["b", "d"]
    assert not jobs.pending()


def test_a_failure_is_shown_until_its_key_runs_again():
    def fail(progress):
        raise InputError("No events.")

    jobs = Jobs()
    jobs.run("fit", fail, print)
    jobs.run("other", lambda progress: 1, str)
    jobs.wait()
    assert text(jobs.errors) == "No events."
    jobs.run("fit", lambda progress: 1, str)
    assert text(jobs.errors) == ""


def test_in_a_kernel_results_arrive_unasked_on_the_thread_of_the_controls():
    async def page():
        delivered = asyncio.get_running_loop().create_future()
        Jobs().run("fit", lambda progress: 1, lambda _: delivered.set_result(threading.current_thread()))
        return await asyncio.wait_for(delivered, 30) is threading.current_thread()

    answers = []
    kernel = threading.Thread(target=lambda: answers.append(asyncio.run(page())))
    kernel.start()
    kernel.join()
    assert answers == [True]
