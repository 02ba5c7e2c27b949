"""A running `twinbit serve` on loopback, for the tests of the API and of the page."""

from __future__ import annotations

import http.client
import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from support import COMMAND, PATIENCE


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)

    def refuses(self, status: int, cause: str) -> bool:
        return self.status == status and cause in self.json()["error"]


class Server(NamedTuple):
    url: str

    def send(self, method: str, path: str, body: Any = None, **headers: str) -> Answer:
        """`body` is sent as JSON unless it is bytes. A `_` in a header's name stands for `-`."""
        content = body if body is None or isinstance(body, bytes) else json.dumps(body)
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        address = urlsplit(self.url).netloc
        with closing(http.client.HTTPConnection(address, timeout=PATIENCE)) as connection:
            connection.request(method, path, content, named)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())

    def get(self, path: str) -> Any:
        answer = self.send("GET", path)
        assert answer.status == 200, answer.body
        return answer.json()

    def keys(self) -> dict[str, int]:
        return {item["path"]: item["key"] for item in self.get("/api/items?k=1000")["items"]}

    def wait_until_idle(self) -> None:
        deadline = time.monotonic() + PATIENCE
        while self.get("/api/status")["activity"]["job"]:
            assert time.monotonic() < deadline
            time.sleep(0.02)


@contextmanager
def serve(folder: Path, *options: str | Path, token: str | None = None) -> Iterator[Server]:
    command = [*COMMAND, "serve", folder, "--port", "0", *options]
    environment = os.environ | ({"TWINBIT_TOKEN": token} if token else {})
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            assert process.stdout
            server = Server(process.stdout.readline().strip())
            assert server.url.startswith("http://127.0.0.1:")
            if not token:
                server.wait_until_idle()
            yield server
        finally:
            process.kill()
