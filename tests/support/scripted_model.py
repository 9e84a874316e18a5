"""A language model with scripted replies, behind a real OpenAI-compatible server on loopback.

    with ScriptedModel(Classification={...}, Reading=[first, second]) as model:
        client = ModelClient(model.settings(), folder)

Replies are chosen by the name of the reply's schema. A list is used up in order, and its last item repeats.
An item is a dict, a Pydantic model, raw text, a `Failure`, a `CutOff`, a `Garbled`, a `Choice`, or a function
from the prompt to one. Unless a `ProblemReply` is scripted, the request goes to the tutorial builder.
"""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from pydantic import BaseModel

from foam_agent.settings import Settings


@dataclass
class Failure:
    status: int
    message: str = "scripted failure"
    headers: dict = field(default_factory=dict)


@dataclass
class Choice:
    """A message with more than text in it, such as a refusal or reasoning."""

    message: dict
    finish_reason: str = "stop"


@dataclass
class CutOff:
    text: str


@dataclass
class Garbled:
    """The whole body of a response, such as a proxy's page. `missing` bytes are promised and never sent."""

    body: bytes
    missing: int = 0


@dataclass
class Call:
    schema: str
    prompt: str
    body: dict
    authorization: str | None


class ScriptedModel:
    name = "openai/scripted"

    def __init__(self, replies=None, *, structured=True, serves=None, **named):
        """Without `structured`, the server rejects any request that carries a schema.

        With `serves`, it knows no model of another name. `requests` has the path, headers and body of each.
        """
        self.serves, self.requests = serves, []
        self.replies = {"ProblemReply": {"for_tutorial": "leans on a known case"}, **(replies or {}), **named}
        self.structured = structured
        self.calls = []
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def settings(self, **overrides):
        return Settings(**{"model": self.name, "api_base": self.url, "api_key": "scripted-key"} | overrides)

    def prompts(self, schema):
        return [call.prompt for call in self.calls if call.schema == schema]

    def answer(self, body, authorization):
        if self.serves and body.get("model") != self.serves:
            return Failure(404, f"The model `{body.get('model')}` does not exist.")
        if "response_format" in body and not self.structured:
            return Failure(400, "this server does not take that parameter")
        prompt = "\n".join(message["content"] for message in body["messages"])
        schema = re.search(r"JSON object of type (\w+)", prompt)[1]
        with self._lock:
            earlier = len(self.prompts(schema))
            self.calls.append(Call(schema, prompt, body, authorization))
        reply = self.replies.get(schema, Failure(418, f"no reply is scripted for {schema}"))
        if isinstance(reply, list):
            reply = reply[min(earlier, len(reply) - 1)]
        reply = reply(prompt) if callable(reply) else reply
        if isinstance(reply, BaseModel):
            return reply.model_dump_json()
        return json.dumps(reply) if isinstance(reply, dict) else reply


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.model.requests.append((self.path, self.headers, body))
        if "messages" not in body or not re.search(r"/chat(/completions|$)", self.path):
            return self._send(404, {"error": "only chat is served"})
        reply = self.server.model.answer(body, self.headers["Authorization"])
        if isinstance(reply, Failure):
            return self._send(reply.status, {"error": {"message": reply.message}}, reply.headers)
        if isinstance(reply, Garbled):
            return self._send_bytes(200, reply.body, reply.missing)
        if isinstance(reply, CutOff):
            reply = Choice({"content": reply.text}, "length")
        choice = reply if isinstance(reply, Choice) else Choice({"content": reply})
        message, ending = {"role": "assistant", "content": None} | choice.message, choice.finish_reason
        sent, received = len(json.dumps(body)) // 4, len(message["content"] or "") // 4
        if self.path == "/api/chat":
            counts = {"prompt_eval_count": sent, "eval_count": received}
            return self._send(200, {"message": message, "done": True, "done_reason": ending} | counts)
        completion = {
            "id": "scripted",
            "object": "chat.completion",
            "created": 0,
            "model": body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": ending}],
            "usage": {"prompt_tokens": sent, "completion_tokens": received, "total_tokens": sent + received},
        }
        return self._send(200, completion)

    def _send(self, status, content, headers=None):
        self._send_bytes(status, json.dumps(content).encode(), headers=headers)

    def _send_bytes(self, status, data, missing=0, headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data) + missing))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
