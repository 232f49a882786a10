"""Just enough of a W&B server, on loopback, to accept a run."""

import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self._body())
        if self.server.silent.is_set():
            self.server.asked.set()
            self.rfile.read()
            self.server.hung_up.set()
        elif self.path.endswith("file_stream"):
            self.server.streamed.append(request | {"run": self.path.split("/")[-2]})
            self._answer({"exitcode": None, "limits": {}})
        else:
            self._answer({"data": self._graphql(request["query"], request.get("variables") or {})})

    def do_PUT(self):
        self.server.files[self.path.removeprefix("/upload/")] = self._body()
        self._answer({})

    def _graphql(self, query, variables):
        if "upsertBucket" in query:
            self.server.upserts.append(variables)
            project = {"id": "p", "name": "playout", "entity": {"id": "e", "name": "tester"}}
            bucket = {"id": "b", "name": variables.get("name"), "displayName": "run", "project": project}
            return {"upsertBucket": {"bucket": bucket, "inserted": True}}
        if "RunResumeStatus" in query:
            return {"model": {"id": "p", "name": "playout", "bucket": self._stored(variables["name"])}}
        if "createRunFiles" in query:
            files = [
                {"name": name, "uploadUrl": f"{self.server.url}/upload/{name}"} for name in variables["files"]
            ]
            return {"createRunFiles": {"runID": "b", "uploadHeaders": [], "files": files}}
        return {"viewer": {"id": "v", "entity": "tester", "username": "tester", "flags": "{}"}}

    def _stored(self, run):
        if run not in self.server.runs():
            return None
        history = [json.dumps(row) for row in self.server.lines("wandb-history.jsonl", run)]
        counts = {"historyLineCount": len(history), "eventsLineCount": 0, "logLineCount": 0}
        tails = {"historyTail": json.dumps(history[-1:]), "eventsTail": "[]"}
        summary = json.dumps([{}, *self.server.lines("wandb-summary.json", run)][-1])
        settings = {"config": "{}", "summaryMetrics": summary, "wandbConfig": '{"t": 1}', "tags": []}
        return {"id": "b", "name": run, **counts, **tails, **settings}

    def _body(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        return gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body

    def _answer(self, content):
        body = json.dumps(content).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class WandbServer(ThreadingHTTPServer):
    """Set `silent` to have it take requests and never answer."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.upserts, self.streamed, self.files = [], [], {}
        self.silent, self.asked, self.hung_up = threading.Event(), threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def runs(self):
        return {upsert["name"] for upsert in self.upserts if upsert.get("name")}

    def lines(self, name, run=None):
        """Each chunk of a file says at which line it starts."""
        lines = {}
        for request in self.streamed:
            if run in (None, request["run"]) and (chunk := request.get("files", {}).get(name)):
                lines.update(enumerate(chunk["content"], chunk["offset"]))
        return [json.loads(lines[number]) for number in sorted(lines)]
