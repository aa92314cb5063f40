"""Run the real server for a test."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import httpx


@contextmanager
def running_server(scratch, *flags, **environment):
    """Yield its `url`, `port`, printed `link`, a `client`, its folder `scratch`, and `stop`."""
    command = [sys.executable, "-m", "unshade", "serve", "--port", "0", *flags]
    environment = os.environ | dict.fromkeys(("TMPDIR", "TEMP"), str(scratch)) | environment
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            link, port = re.search(r"http://\S+:(\d+)/\S*", process.stderr.readline()).group(0, 1)
            log = ThreadPoolExecutor(1).submit(process.stderr.read)  # a full pipe would block it
            url = f"http://127.0.0.1:{port}"
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                yield SimpleNamespace(
                    url=url,
                    port=int(port),
                    link=link,
                    client=client,
                    scratch=scratch,
                    stop=process.terminate,
                )
        finally:
            process.terminate()
        assert "Traceback" not in log.result(), log.result()
