"""Starts Django, renders the admin's index for the cookie given, and prints what that took."""

import io
import json
import sys
import time
from pathlib import Path

started = time.perf_counter()

from django.core.wsgi import get_wsgi_application  # noqa: E402

request = {
    "REQUEST_METHOD": "GET",
    "PATH_INFO": "/admin/",
    "HTTP_HOST": "localhost",
    "HTTP_COOKIE": sys.argv[1],
    "wsgi.url_scheme": "http",
    "wsgi.input": io.BytesIO(),
}
page = b"".join(get_wsgi_application()(request, lambda status, headers: None)).decode()
seconds = time.perf_counter() - started
status = Path("/proc/self/status").read_text()
print(json.dumps({"seconds": seconds, "status": status, "page": page}))
