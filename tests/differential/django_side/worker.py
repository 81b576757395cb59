"""Serves a Django site, and runs the tests' calls inside it: a line of JSON in, a line out.

A process holds one Django configuration, and the tests need several.
"""

import json
import sys
import threading
import traceback
from wsgiref.simple_server import WSGIRequestHandler, make_server

from django.core.wsgi import get_wsgi_application
from django.utils.module_loading import import_string


class QuietHandler(WSGIRequestHandler):
    def log_message(self, *arguments):
        pass


def main():
    replies, sys.stdout = sys.stdout, sys.stderr
    server = make_server("127.0.0.1", 0, get_wsgi_application(), handler_class=QuietHandler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, file=replies, flush=True)
    for line in sys.stdin:
        function, *arguments = json.loads(line)
        try:
            reply = json.dumps({"result": import_string(function)(*arguments)})
        except Exception:
            reply = json.dumps({"error": traceback.format_exc()})
        print(reply, file=replies, flush=True)


if __name__ == "__main__":
    main()
