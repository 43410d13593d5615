"""Claude Code, Codex and Gemini CLI, each in a temporary home and pointed at the mock model."""

import json
import os
import re
import shlex
import signal
import socket
import subprocess
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mock_model import Call, MockModel

from memdeck.setup.connect.agents import Launcher

KEY = "a-made-up-key"
TIMEOUT_SECONDS = 120
ANSWER_AGAIN_SECONDS = 15
_BLANKS = r"\s\s+"
_BUSY = r"esc to (cancel|interrupt)|Executing Hook|Running hook"


def refuse_outside_the_namespace():
    """With a network, an agent could reach its vendor, update itself or spend someone's money."""
    interfaces = [name for _, name in socket.if_nameindex()]
    if interfaces != ["lo"] or not os.environ.get("AGENTS_FOLDER"):
        raise RuntimeError("Agents run only where loopback is the one interface: use `make check-agents`.")


class Turn(NamedTuple):
    seen: str
    """The last request to the model."""
    results: list[str]
    """What each scripted call returned."""
    shown: str
    """What the person saw."""


class Client:
    name = ""
    prefix = "/"

    def __init__(self, home):
        self.home, self.model = home, MockModel()
        self.programs = Path(os.environ["AGENTS_FOLDER"])
        self.environment = {
            "HOME": str(home.folder),
            "PATH": f"{self.programs}:/usr/bin:/bin",  # that folder has `node`, and no agent
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "SHELL": "/bin/bash",
            "LOGNAME": "agent-under-test",
            **{
                name: os.environ[name]
                for name in ("MEMDECK_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "TMPDIR")
            },
        }
        self.directory = home.folder / "work" / "blog"
        self.set_up()

    def _command(self, *arguments):
        refuse_outside_the_namespace()
        return [str(self.programs / "node_modules" / ".bin" / self.name), *arguments]

    def run(self, *arguments):
        done = subprocess.run(
            self._command(*arguments),
            cwd=self.directory,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    def turn(self, calls, act):
        """`act` gives the agent a prompt and returns what it showed."""
        model = self.model
        known, model.script[:] = set(model.results), calls
        model.last_words = f"Reply {len(model.requests)} ends here."
        shown = self.shown = act()
        assert not model.script, shown
        ours = (call for call in model.results if re.search(r"(call|toolu)_\d+$", call) and call not in known)
        results = [model.results[call] for call in ours]
        return Turn(model.requests[-1].text if model.requests else "", results, shown)

    def memdeck_line(self, *arguments):
        """As the pointer and the skills spell it."""
        return Launcher.of(self.home.vault).shell_line(*arguments)

    def _processes(self):
        """The command line of each process that this client has started, by its id."""
        found, marks = {}, {f"{name}={self.environment[name]}".encode() for name in ("HOME", "LOGNAME")}
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if marks <= set((folder / "environ").read_bytes().split(b"\0")):
                    found[int(folder.name)] = (folder / "cmdline").read_bytes()
        return found

    def close(self):
        """Codex leaves a daemon and an updater."""
        for process in self._processes():
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
        self.model.shutdown()
        self.model.server_close()


class Interactive(Client):
    """Typed into under a tmux of its own. Its dialogs are answered as a person would answer them."""

    is_open = False
    dialogs = {}
    """The keys to press for each text."""
    ready = ""

    def _tmux(self, *arguments):
        command = ["tmux", "-S", "tmux.socket", "-f", "/dev/null", *arguments]
        options = {"cwd": self.home.folder, "env": self.environment, "capture_output": True, "text": True}
        return subprocess.run(command, check=True, timeout=TIMEOUT_SECONDS, **options).stdout

    def open(self, *arguments):
        """In a new window, so that an earlier one goes on running."""
        start = ["new-window"] if self.is_open else ["new-session", "-d", "-x", "160", "-y", "200"]
        self._tmux(*start, "-c", str(self.directory), shlex.join(self._command(*arguments)))
        self.is_open = True
        self.wait_for(self.ready, steady=1)

    def screen(self):
        return self._tmux("capture-pane", "-p", "-J")

    def wait_for(self, text, steady=0.4, without=None):
        """Until the text has been on an idle screen for `steady` seconds."""
        began = since = answered = time.monotonic()
        answered_screen = None
        while time.monotonic() - since < steady:
            time.sleep(0.1)
            screen = self.screen()
            assert time.monotonic() - began < TIMEOUT_SECONDS, (
                f"No {text!r} in:\n{re.sub(_BLANKS, ' ', screen)}"
            )
            keys = next((keys for dialog, keys in self.dialogs.items() if dialog in screen), None)
            # If a dialog is slow to close, a second answer could be sent as a prompt.
            if keys and (screen != answered_screen or time.monotonic() - answered > ANSWER_AGAIN_SECONDS):
                time.sleep(0.5)  # Codex drops keys that come as a dialog opens
                self._tmux("send-keys", *keys)
                answered, answered_screen = time.monotonic(), screen
                time.sleep(0.5)
            is_stale = text not in screen or (without and without in screen)
            if keys or is_stale or re.search(_BUSY, screen) or self._is_running_a_hook():
                since = time.monotonic()
        return screen

    def type(self, line, then):
        """The space closes the menu of completions, which would take the Enter."""
        if not self.is_open:
            self.open()
        self._tmux("send-keys", "-l", f"{line} ")
        self.wait_for(line)
        self._tmux("send-keys", "Enter")
        return self.wait_for(then)

    def begin_anew(self):
        self.open()

    def say(self, prompt, *calls):
        return self.turn(calls, lambda: self.type(prompt, then=self.model.last_words))

    def _is_running_a_hook(self):
        """The screen does not always say so, and keys that are pressed meanwhile may be dropped."""
        return any(b"\0hook\0" in line for line in self._processes().values())


class Claude(Client):
    """Only `-p` runs offline, so each prompt is a process of its own that resumes the conversation."""

    name = "claude"

    def set_up(self):
        off = "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC DISABLE_TELEMETRY DISABLE_AUTOUPDATER"
        self.environment |= dict.fromkeys([*off.split(), "DISABLE_ERROR_REPORTING"], "1")
        self.environment |= {"ANTHROPIC_BASE_URL": self.model.url, "ANTHROPIC_API_KEY": KEY}
        self.settings = Path(self.environment["CLAUDE_CONFIG_DIR"]) / "settings.json"
        self.session, self.is_forking = None, False

    def say(self, prompt, *calls, allowed=("mcp__memdeck", "Write", "Bash")):
        """`allowed` stands for the person's answer to a permission prompt."""
        arguments = ["-p", prompt, "--output-format", "stream-json", "--verbose", "--include-hook-events"]
        arguments += ["--resume", self.session] if self.session else []
        if self.is_forking or not self.session:
            self.session = str(uuid.uuid4())
            arguments += ["--session-id", self.session, *(["--fork-session"] if self.is_forking else [])]
        self.is_forking = False
        arguments += ["--permission-mode", "default", *(["--allowedTools", *allowed] if allowed else [])]
        return self.turn(calls, lambda: self.run(*arguments))

    def wait_for(self, text):
        assert text in self.shown

    def compact(self):
        self.say("/compact")

    def fork(self):
        self.is_forking = True

    def begin_anew(self):
        self.session = None

    def turn_sandbox_on(self):
        settings = json.loads(self.settings.read_text()) | {"sandbox": {"enabled": True}}
        self.settings.write_text(json.dumps(settings))

    def tool(self, name, **arguments):
        return Call(f"mcp__memdeck__{name}", arguments)

    def shell(self, line):
        return Call("Bash", {"command": line})

    def write(self, name):
        return Call("Write", {"file_path": str(self.directory / name), "content": "Some work.\n"})


class Codex(Interactive):
    name = "codex"
    prefix = "$"
    dialogs = {"› 1. Review hooks": ["2", "Enter"]}  # 2 trusts them all
    ready = " · ~/work/"
    """The status line. The input box comes earlier, and drops an Enter as the dialog about hooks opens."""

    def set_up(self):
        self.environment["MOCK_KEY"] = KEY
        self.settings = Path(self.environment["CODEX_HOME"]) / "config.toml"
        self.settings.write_text(
            'model_provider = "mock"\ncheck_for_update_on_startup = false\n\n'
            f'[model_providers.mock]\nname = "mock"\nbase_url = "{self.model.url}/v1"\n'
            'env_key = "MOCK_KEY"\nwire_api = "responses"\n\n'
            "[analytics]\nenabled = false\n\n[feedback]\nenabled = false\n\n"
            # The temporary home lies in /tmp, which its sandbox would let it write.
            "[sandbox_workspace_write]\nexclude_slash_tmp = true\n"
            + "".join(
                f'\n[projects."{folder}"]\ntrust_level = "trusted"\n'
                for folder in self.directory.parent.iterdir()
            )
        )

    def exec(self, prompt, *calls):
        arguments = ("exec", "--skip-git-repo-check", "--sandbox", "workspace-write", prompt)
        return self.turn(calls, lambda: self.run(*arguments))

    def compact(self):
        self.type("/compact", then="Context compacted")

    def fork(self):
        self.type("/fork", then="Fork created")

    def turn_sandbox_on(self):
        """It is on unless it is turned off."""

    def tool(self, name, **arguments):
        return Call("exec", f"text(await tools.mcp__memdeck__{name}({json.dumps(arguments)}))")

    def shell(self, line):
        arguments = json.dumps({"cmd": line, "yield_time_ms": 30_000, "login": False})
        return Call("exec", f"text((await tools.exec_command({arguments})).output)")

    def write(self, name):
        patch = f"*** Begin Patch\n*** Add File: {name}\n+Some work.\n*** End Patch"
        return Call("exec", f"text(await tools.apply_patch({json.dumps(patch)}))")


class Gemini(Interactive):
    name = "gemini"
    dialogs = {"1. Allow once": ["Enter"]}
    ready = "Type your message"

    def set_up(self):
        self.environment["GEMINI_CLI_HOME"] = os.environ["GEMINI_CLI_HOME"]
        self.environment |= {"GOOGLE_GEMINI_BASE_URL": self.model.url, "GEMINI_API_KEY": KEY}
        self.settings = Path(os.environ["GEMINI_CLI_HOME"]) / ".gemini" / "settings.json"
        self.settings.parent.mkdir(parents=True)
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "model": {"name": "gemini-2.5-pro"},
        }
        self.settings.write_text(json.dumps(settings, indent=2) + "\n")
        trusted = {str(self.home.folder): "TRUST_FOLDER"}
        self.settings.with_name("trustedFolders.json").write_text(json.dumps(trusted))

    def compact(self):
        self.type("/compress", then="compressed from")

    def clear(self):
        """Until the old chat has left the screen, it would drop what is typed."""
        self.type("/clear", then=self.ready)
        self.wait_for(self.ready, steady=1.5, without=self.model.last_words)

    def tool(self, name, **arguments):
        return Call(f"mcp_memdeck_{name}", arguments)

    def shell(self, line):
        return Call("run_shell_command", {"command": line})

    def write(self, name):
        return Call("write_file", {"file_path": str(self.directory / name), "content": "Some work.\n"})
