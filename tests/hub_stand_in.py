"""Enough of the Hugging Face hub, on loopback, for the real client to push and load."""

import base64
import hashlib
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlparse


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos, self.private, self.uploaded, self.refuse_commits = {}, {}, [], False


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, body, status=200, **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {**headers, "Content_Length": len(body)}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def do_POST(self):
        hub, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/api/repos/create":
            asked = json.loads(body)
            repo = f"{asked['organization']}/{asked['name']}"
            hub.repos.setdefault(repo, {})
            hub.private.setdefault(
                repo, asked.get("private") or asked.get("visibility") == "private"
            )
            return self.reply({"url": f"{hub.url}/{repo}"})
        if "/preupload/" in self.path:
            files = json.loads(body)["files"]
            return self.reply(
                {
                    "files": [
                        {"path": f["path"], "uploadMode": "regular", "shouldIgnore": False}
                        for f in files
                    ]
                }
            )
        if commit := re.match(r"/api/models/(.+)/commit/", self.path):
            if hub.refuse_commits:
                return self.reply({"error": "over quota"}, 403)
            for line in map(json.loads, body.splitlines()):
                if line["key"] == "file":
                    content = base64.b64decode(line["value"]["content"])
                    hub.repos[commit[1]][line["value"]["path"]] = content
                    hub.uploaded.append((line["value"]["path"], content))
                elif line["key"] == "deletedFile":
                    del hub.repos[commit[1]][line["value"]["path"]]
            sha = self.sha(commit[1])
            return self.reply(
                {"commitUrl": f"{hub.url}/{commit[1]}/commit/{sha}", "commitOid": sha}
            )
        return self.reply({})

    def sha(self, repo):
        return hashlib.sha1(repr(self.server.repos[repo]).encode()).hexdigest()

    def do_GET(self):
        path = unquote(urlparse(self.path).path)
        found = re.match(r"(?:/api/models)?/([^/]+/[^/]+)(?:/(\w+)/[^/]+/?(.*))?", path)
        if not found or found[1] not in self.server.repos:
            return self.reply({}, 404, X_Error_Code="RepoNotFound")
        repo, action, name = found.groups()
        files, sha = self.server.repos[repo], self.sha(repo)
        if action == "resolve" and name in files:
            return self.reply(
                files[name], ETag=hashlib.sha1(files[name]).hexdigest(), X_Repo_Commit=sha
            )
        if action == "resolve" or name:
            return self.reply({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=sha)
        if action == "tree":
            return self.reply(
                [
                    {"type": "file", "path": n, "size": len(c), "oid": hashlib.sha1(c).hexdigest()}
                    for n, c in files.items()
                ]
            )
        siblings = [{"rfilename": name} for name in files]
        return self.reply(
            {"id": repo, "sha": sha, "private": self.server.private[repo], "siblings": siblings}
        )

    do_HEAD = do_GET
