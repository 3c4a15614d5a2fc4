"""The deployment page's nginx example, run as it is written, but on a socket of the test's own."""

import re
import shutil
import subprocess
import time

import httpx
import pytest

from tests.service.test_docs import blocks


@pytest.mark.skipif(not shutil.which("nginx"), reason="needs nginx")
def test_nginx_logs_no_name_while_the_service_is_down(tmp_path):
    server = re.sub(r"\s+ssl_certificate.*", "", blocks("deployment.md", "nginx"))
    server = server.replace("443 ssl", f"unix:{tmp_path}/socket")
    server = server.replace("127.0.0.1:8000", f"unix:{tmp_path}/absent")
    folders = [
        f"{each}_temp_path {each};" for each in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    ]
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid pid; error_log error.log; events {}\n"
        f"http {{ access_log access.log; {' '.join(folders)}\n{server} }}"
    )
    with subprocess.Popen(
        ["nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "error.log"]
    ) as nginx:
        try:
            while nginx.poll() is None and not (tmp_path / "pid").exists():
                time.sleep(0.02)
            with httpx.Client(transport=httpx.HTTPTransport(uds=f"{tmp_path}/socket")) as client:
                url = "http://voice.example.org/v1/speakers/ana/enrollments?consent=signed"
                assert client.post(url).status_code == 502
        finally:
            nginx.terminate()
    logged = "".join(each.read_text() for each in tmp_path.glob("*.log"))
    assert "speakers/ana" not in logged
