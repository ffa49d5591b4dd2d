"""A "people you may know" endpoint: GET /suggestions?person=Lily

    uv run python examples/web_endpoint.py 8000

It is plain WSGI, so gunicorn or waitress can serve `app` too. Put your own sign-in before it:
suggestions reveal who is friends with whom.
"""

import json
import sys
from socketserver import ThreadingMixIn
from urllib.parse import parse_qs
from wsgiref.simple_server import WSGIServer, make_server

from graphfriends import BadInput, DatabaseError, FriendGraph, QueryTimeout, UnknownPerson

FIELDS = ("name", "mutual", "via", "score")

graph = FriendGraph.open(timeout=10)  # one for all threads


def answer(path, query):
    if path != "/suggestions":
        return "404 Not Found", {"error": "try /suggestions?person=NAME"}
    try:
        found = graph.suggest(parse_qs(query).get("person", [""])[0], limit=10)
    except UnknownPerson:
        return "404 Not Found", {"error": "no such person"}
    except BadInput as error:
        return "400 Bad Request", {"error": str(error)}
    except QueryTimeout:
        return "504 Gateway Timeout", {"error": "that took too long"}
    except DatabaseError:
        return "503 Service Unavailable", {"error": "try again later"}
    return "200 OK", [{field: getattr(one, field) for field in FIELDS} for one in found]


def app(environ, start_response):
    status, body = answer(environ["PATH_INFO"], environ.get("QUERY_STRING", ""))
    start_response(status, [("Content-Type", "application/json")])
    return [json.dumps(body).encode()]


class Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True
    request_queue_size = 128


if __name__ == "__main__":
    with make_server("127.0.0.1", int(sys.argv[1]), app, Server) as server:
        print(f"http://127.0.0.1:{server.server_port}/suggestions", flush=True)
        server.serve_forever()
