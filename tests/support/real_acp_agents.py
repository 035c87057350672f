"""The real OpenCode, Gemini CLI and Codex, as `make opencode gemini codex` installs them.

Each gets a scripted model, and has its updates and telemetry off.
"""

import json
import os
import shlex
from pathlib import Path

from tests.support.model import Call, Model, bash, call
from tests.support.world import ROOT


class OpenCode:
    name = "opencode"
    folder = ROOT / ".tools/opencode/bin"

    class Model(Model):
        def step_for(self, request):
            return super().step_for(request) if request.get("tools") else "A title"

    def set_up(self, model, monkeypatch):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": model.url, "apiKey": "dummy"},
            "models": {"m": {}},
        }
        settings = {
            "provider": {"mock": provider},
            "model": "mock/m",
            "autoupdate": False,
            "share": "disabled",
            "permission": {"edit": "ask", "bash": "ask"},
        }
        _write_settings(".config/opencode/opencode.json", settings)
        for part in ("MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE"):
            monkeypatch.setenv(f"OPENCODE_DISABLE_{part}", "1")
        monkeypatch.setenv("PATH", f"{self.folder}{os.pathsep}{os.environ['PATH']}")

    def write(self, path, text):
        return call("write", filePath=str(path), content=text)

    def shell(self, command):
        return bash(command)

    def garnish_tool(self, name, **arguments):
        return call(f"garnish_{name}", **arguments)


class Gemini:
    name = "gemini"
    folder = ROOT / ".tools/gemini/node_modules/.bin"

    class Model(Model):
        @property
        def heard(self):
            return [json.dumps(request["contents"][-1]) for request in self.requests]

        def stream(self, step):
            is_call = isinstance(step, Call)
            part = (
                {"functionCall": {"name": step.tool, "args": step.arguments}}
                if is_call
                else {"text": step}
            )
            answer = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
            return f"data: {json.dumps({'candidates': [answer]})}\n\n"

    def set_up(self, model, monkeypatch):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-flash"},
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
        }
        _write_settings(".gemini/settings.json", settings)
        # It starts no MCP server in a folder that the user has not trusted.
        _write_settings(".gemini/trustedFolders.json", {os.environ["TMPDIR"]: "TRUST_FOLDER"})
        monkeypatch.setenv("GEMINI_API_KEY", "dummy")
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", model.url.removesuffix("/v1"))
        monkeypatch.setenv("PATH", f"{self.folder}{os.pathsep}{os.environ['PATH']}")

    def write(self, path, text):
        return call("write_file", file_path=str(path), content=text)

    def shell(self, command):
        return call("run_shell_command", command=command)

    def garnish_tool(self, name, **arguments):
        return call(f"mcp_garnish_{name}", **arguments)


class Codex:
    name = "codex"
    folder = ROOT / ".tools/codex/node_modules/.bin"

    class Model(Model):
        @property
        def heard(self):
            return [json.dumps(request["input"][-1]) for request in self.requests]

        def step_for(self, request):
            if "format" in (request.get("text") or {}):
                return '{"title": "A title"}'
            # It begins the turn while its MCP servers are still starting.
            if not any(tool.get("name") == "mcp__garnish" for tool in request["tools"]):
                return Codex().shell("sleep 0.5")
            return super().step_for(request)

        def stream(self, step):
            name = f"id_{os.urandom(4).hex()}"
            if isinstance(step, Call):
                space, _, tool = step.tool.rpartition(".")
                item = {"type": "function_call", "call_id": name, "name": tool}
                item |= {"arguments": json.dumps(step.arguments), "namespace": space or None}
            else:
                content = [{"type": "output_text", "text": step}]
                item = {"type": "message", "role": "assistant", "id": name, "content": content}
            events = [
                {"type": "response.created", "response": {"id": name}},
                {"type": "response.output_item.done", "item": item},
                {"type": "response.completed", "response": {"id": name}},
            ]
            return "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)

    def set_up(self, model, monkeypatch):
        settings = f"""
            model = "m"
            model_provider = "mock"
            check_for_update_on_startup = false
            analytics.enabled = false
            features.plugins = false
            features.apps = false
            [model_providers.mock]
            name = "mock"
            base_url = "{model.url}"
            wire_api = "responses"
            env_key = "OPENAI_API_KEY"
        """
        (Path.home() / ".codex").mkdir()
        (Path.home() / ".codex/config.toml").write_text(settings)
        monkeypatch.setenv("OPENAI_API_KEY", "dummy")
        monkeypatch.setenv("PATH", f"{self.folder}{os.pathsep}{os.environ['PATH']}")

    def write(self, path, text):
        return self.shell(f"printf %s {shlex.quote(text)} > {shlex.quote(str(path))}")

    def shell(self, command):
        return call("exec_command", cmd=command, login=False, yield_time_ms=30_000)

    def garnish_tool(self, name, **arguments):
        return call(f"mcp__garnish.{name}", **arguments)


def _write_settings(name, settings):
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(settings))
