"""Runs one host against a model that follows a script. It refuses to run where there is any network but loopback.

    python scripted_model.py PLAN RESULT

PLAN is a JSON file with the host's `command`, `env` and `cwd`, the model's `port`, and the `steps`. A step either
makes the tool `call` that it names, or writes its `files` and ends the turn. RESULT gets the model's requests.
"""

import json
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

DONE = "It is done."


def anthropic(call, number):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": DONE}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["arguments"])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "m", "content": []}
    return [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(call, number):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": DONE}]}
    if call:
        item = {"type": "function_call", "call_id": f"call_{number}", **call}
        item["arguments"] = json.dumps(call["arguments"])
    return [
        {"type": "response.created", "response": {"id": f"response_{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"response_{number}"}},
    ]


def gemini(call, number):
    part = {"functionCall": {"name": call["name"], "args": call["arguments"]}} if call else {"text": DONE}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def chat(call, number):
    delta = {"role": "assistant", "content": DONE}
    if call:
        function = {"name": call["name"], "arguments": json.dumps(call["arguments"])}
        delta = {"tool_calls": [{"index": 0, "id": f"call_{number}", "type": "function", "function": function}]}
    ending = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    return [{"choices": [{"index": 0, "delta": delta}]}, {"choices": [ending]}]


APIS = {"/messages": anthropic, "/responses": responses, ":streamGenerateContent": gemini, "/completions": chat}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        api = next((api for ending, api in APIS.items() if self.path.partition("?")[0].endswith(ending)), None)
        if api is None:
            return self.send_error(404)
        steps, requests = self.server.steps, self.server.requests
        step = steps[len(requests)] if steps[len(requests) :] else {}
        requests.append(json.loads(body))
        for path, text in step.get("files", {}).items():
            Path(path).write_text(text)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in api(step.get("call"), len(requests)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        return None


def main(plan_file, result_file):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "This must run in a network namespace of its own."
    plan = json.loads(Path(plan_file).read_text())
    subprocess.run([plan["ip"], "link", "set", "lo", "up"], check=True)
    server = ThreadingHTTPServer(("127.0.0.1", plan["port"]), Model)
    server.steps, server.requests = plan["steps"], []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        status = subprocess.call(
            plan["command"], env=plan["env"], cwd=plan["cwd"], stdin=subprocess.DEVNULL, timeout=150
        )
    finally:
        Path(result_file).write_text(json.dumps(server.requests))
    sys.exit(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
