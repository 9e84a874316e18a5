"""Time the dashboard with 1,000 runs, and watch its memory while it serves a 500 MB log.

    python benchmarks/dashboard.py RUN

RUN is any finished run's folder, whose record is copied. The figures go to benchmarks/results/dashboard.json.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import psutil
from playwright.sync_api import sync_playwright

from foam_agent.report.page import write_report
from foam_agent.runs.folder import RunFolder
from foam_agent.runs.registry import Registry

RUNS, LOG_BYTES, REPEATS = 1000, 500_000_000, 5


def fill(root, source):
    """Returns the registry, and the key of the run that has the long log."""
    registry, record = Registry(root / "registry"), source.load()
    whole = RunFolder(root=shutil.copytree(source.root, root / "whole"))
    registry.note_run(whole, record)
    key = registry.runs()[0].key
    for number in range(RUNS - 1):
        registry.note_run(RunFolder.create(root / str(number), record), record)
    text = (whole.case / record.verdict.solver_log).read_bytes()
    with (whole.case / "log.long").open("wb") as log:
        while log.tell() < LOG_BYTES:
            log.write(text)
    started = time.process_time()
    write_report(whole, record)
    return registry, key, time.process_time() - started


def page_times(url, token, paths, server):
    """Seconds from the request to Chromium's load event, and the server's processor time for each."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page, found = browser.new_page(extra_http_headers={"Authorization": f"Bearer {token}"}), {}
        for name, path in paths.items():
            times, spent = [], sum(server.cpu_times()[:2])
            for _ in range(REPEATS):
                assert page.goto(url + path).ok
                times.append(
                    page.evaluate("performance.getEntriesByType('navigation')[0].loadEventStart") / 1000
                )
            found[name] = {"first": round(times[0], 2), "median": round(statistics.median(times), 2)}
            found[name]["server_cpu"] = round((sum(server.cpu_times()[:2]) - spent) / REPEATS, 3)
        return found


def download(url, server):
    """The bytes received, and the server's largest resident size meanwhile."""
    received = peak = 0
    with httpx.stream("GET", url, trust_env=False, timeout=60) as response:
        for chunk in response.iter_bytes(4 * 2**20):
            received, peak = received + len(chunk), max(peak, server.memory_info().rss)
    return received, peak


def main(source):
    with tempfile.TemporaryDirectory() as scratch:
        registry, key, report_seconds = fill(Path(scratch), RunFolder(root=Path(source)))
        command = [Path(sys.executable).with_name("foam-agent"), "dashboard", "--port", "0"]
        variables = os.environ | {"FOAM_AGENT_REGISTRY": str(registry.folder)}
        server = psutil.Popen(command, env=variables, stdout=subprocess.PIPE, text=True)
        try:
            url, token = re.search(r"(http://[\d.]+:\d+)/\?token=(\w+)", server.stdout.readline()).groups()
            pages = {
                "list": "/",
                "search": "/?search=flow",
                "run": f"/runs/{key}",
                "log": f"/runs/{key}/logs/case/log.long",
            }
            seconds = page_times(url, token, pages, server)
            before = server.memory_info().rss
            received, peak = download(f"{url}/runs/{key}/files/case/log.long?token={token}", server)
        finally:
            server.terminate()
    figures = {
        "runs": RUNS,
        "cores": os.cpu_count(),
        "load_average": round(os.getloadavg()[0], 1),
        "page_seconds": seconds,
        "log_megabytes": round(received / 1e6),
        "server_megabytes": {"before": round(before / 1e6), "during_download": round(peak / 1e6)},
        "report_cpu_seconds": round(report_seconds, 2),
    }
    (Path(__file__).parent / "results" / "dashboard.json").write_text(json.dumps(figures, indent=1) + "\n")
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
