"""`memdeck meaning`, against a hub on loopback that serves the tiny model."""

import hashlib
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from filelock import FileLock

from memdeck.search.meaning import settings
from memdeck.search.meaning.settings import DEFAULT_MODEL
from support import MEMDECK, files_under, memdeck, memdeck_json
from terminal import Terminal

AGENT = {"CLAUDE_CODE_SESSION_ID": "work-chat"}
WEIGHTS = "model.safetensors"
COMMIT = "1" * 40


class Hub(ThreadingHTTPServer):
    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files = files | {"modeling.py": b"raise SystemExit"}
        self.downloads, self.requests = [], 0
        self.status = 200
        self.takes_ranges = True
        self.tamper = lambda name, body: body
        self.hanging = threading.Event()
        """Is set when a body was cut short."""
        self.released = threading.Event()
        self.released.set()


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        hub, (model, _, rest) = self.server, self.path[1:].partition("/resolve/")
        hub.requests += 1
        name = rest.partition("/")[2]
        if hub.status != 200:
            return self.answer(hub.status, {})
        if model != DEFAULT_MODEL or name not in hub.files:
            code = "EntryNotFound" if model == DEFAULT_MODEL else "RepoNotFound"
            return self.answer(404, {"X-Error-Code": code})
        data = hub.files[name]
        digest = hashlib.sha256(data) if name == WEIGHTS else hashlib.sha1(b"blob %d\0" % len(data) + data)
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) * hub.takes_ranges
        headers = {"ETag": f'"{digest.hexdigest()}"', "X-Repo-Commit": COMMIT}
        self.answer(206 if start else 200, headers | {"Content-Length": len(data) - start})
        if self.command == "GET":
            hub.downloads.append((name, start))
            self.wfile.write(body := hub.tamper(name, data[start:]))
            if len(body) < len(data) - start:
                hub.hanging.set()
                hub.released.wait(120)
        return None

    do_GET = do_HEAD

    def answer(self, status, headers):
        self.send_response(status)
        for name, value in ({"Content-Length": 0} | headers).items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def source(tiny_model_folder):
    return tiny_model_folder.parent / "source"


@pytest.fixture
def home(plain_home):
    plain_home.write("Short-Term-Memory/Blog/Дела.md", "Прокрастинация мешает писать.\n")
    plain_home.write("Short-Term-Memory/Blog/Storage.md", "We keep orders in Postgres.\n")
    return plain_home


@pytest.fixture
def hub(source, home, monkeypatch):
    with Hub(files_under(source)) as server:
        for name in [name for name in os.environ if name.upper().endswith("_PROXY") or name[:3] == "HF_"]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


def enable(*options, **how):
    return memdeck("meaning", "enable", *options, **how)


def refusal(*options, **how):
    """Returns the message, having seen that meaning stayed off and that words are still found."""
    message = enable(*options, status=1, **how).stderr
    assert not memdeck_json("meaning", "status")["enabled"]
    assert "Storage" in memdeck("search", "orders").stdout
    return message


def stored():
    return sorted(path.name for path in settings.models_folder().iterdir() if path.is_dir())


def is_complete(status):
    return status["enabled"] and not status["problem"] and status["embedded"] == status["notes"] >= 2


def test_it_says_what_it_would_download_and_waits_for_a_yes(hub):
    message = refusal()
    for fact in (DEFAULT_MODEL, " MB", os.environ["HF_ENDPOINT"], str(settings.models_folder()), "--yes"):
        assert fact in message
    with Terminal([*MEMDECK, "meaning", "enable"], os.environ) as terminal:
        terminal.wait_for("Go ahead?")
        assert hub.downloads == []
        terminal.send("y\n")
        terminal.wait_for("Embedding notes")
        status, printed = terminal.wait_for_exit()
    assert status == 0 and "100%" in printed and "Search by meaning is on" in printed


def test_only_data_is_downloaded_and_only_once(hub, home):
    before = home.files()
    assert is_complete(status := memdeck_json("meaning", "enable", "--yes"))
    assert status["model"] == DEFAULT_MODEL
    assert hub.downloads == [("config.json", 0), ("tokenizer.json", 0), (WEIGHTS, 0)]
    assert len(stored()) == 1
    hub.requests = 0
    assert "is off" in memdeck("meaning", "disable").stdout
    assert "is off" in memdeck("meaning").stdout
    assert "Embedding" not in enable().stderr
    assert is_complete(memdeck_json("meaning", "status"))
    assert (hub.requests, home.files()) == (0, before)


def test_a_folder_needs_no_yes_and_may_go_afterwards(hub, source, tmp_path):
    copy = shutil.copytree(source, tmp_path / "моя модель #1?")
    enable("--model", copy)
    shutil.rmtree(copy)
    assert is_complete(memdeck_json("meaning", "enable"))
    assert hub.requests == 0


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("someone/else", "has no model someone/else"),
        ("not a name", "neither a folder nor a model's name"),
        ("./gone", "is not a folder"),
        (".", "has no config.json"),
    ],
)
def test_a_wrong_name(hub, model, cause):
    assert cause in refusal("--yes", "--model", model)


def test_another_architecture_is_refused_before_its_weights_are_fetched(hub):
    hub.files["config.json"] = b'{"model_type": "bert", "auto_map": {"AutoModel": "modeling.Model"}}'
    assert "its model_type is 'bert'" in refusal("--yes")
    assert (hub.downloads, stored()) == ([("config.json", 0)], [])


def test_a_model_without_safetensors(hub):
    del hub.files[WEIGHTS]
    assert f"it has no {WEIGHTS}" in refusal("--yes")


def test_a_hub_that_fails_or_is_out_of_reach(hub):
    hub.status = 400
    assert "answered with HTTP 400" in refusal("--yes")
    assert "offline" in refusal("--yes", env={"HF_HUB_OFFLINE": "1"})
    hub.shutdown()
    hub.server_close()
    assert "could not be downloaded from http://127.0.0.1" in refusal("--yes")


@pytest.mark.parametrize("name", ["tokenizer.json", WEIGHTS])
def test_a_damaged_download_is_thrown_away(hub, name):
    hub.tamper = lambda asked, body: body[:-1] + b"?" if asked == name else body
    assert f"{name} arrived damaged" in refusal("--yes")
    hub.tamper = lambda _, body: body
    assert is_complete(memdeck_json("meaning", "enable", "--yes"))


@pytest.mark.parametrize("takes_ranges", [True, False])
def test_a_cut_download_goes_on(hub, takes_ranges):
    hub.tamper = lambda name, body: body[:500_000]
    assert f"{WEIGHTS} could not be downloaded" in refusal("--yes")
    hub.tamper, hub.downloads, hub.takes_ranges = lambda _, body: body, [], takes_ranges
    assert is_complete(memdeck_json("meaning", "enable"))  # without asking again
    assert hub.downloads == [(WEIGHTS, 500_000 * takes_ranges)]


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_command_goes_on(hub, blow):
    hub.tamper = lambda name, body: body[:500_000]
    hub.released.clear()
    with subprocess.Popen([*MEMDECK, "meaning", "enable", "-y"], stderr=subprocess.PIPE, text=True) as run:
        assert hub.hanging.wait(120)
        assert "Another memdeck" in enable("--yes", status=1).stderr
        run.send_signal(blow)
        message = run.communicate()[1]
    assert blow == signal.SIGKILL or (run.returncode == 130 and "goes on" in message)
    hub.tamper, hub.downloads = lambda _, body: body, []
    assert is_complete(memdeck_json("meaning", "enable", "--yes"))
    assert [name for name, _ in hub.downloads] == [WEIGHTS]
    assert len(stored()) == 1


def test_a_stopped_embedding_goes_on(home, source):
    for number in range(80):
        home.write(f"Short-Term-Memory/Blog/Note {number}.md", f"Text number {number}.\n")

    def stop(step, done, _):
        if step == "Embedding notes" and done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        home.memory().meaning.enable(source, stop)
    status = home.memory().meaning.status()
    assert 0 < status.embedded < status.notes
    assert "embeds the rest" in memdeck("meaning").stdout
    totals = set()
    home.memory().meaning.enable(on_progress=lambda _step, _done, total: totals.add(total))
    assert totals == {status.notes - status.embedded}


@pytest.mark.parametrize(("from_hub", "room"), [(True, 500_000), (False, 20_000), (False, 500_000)])
def test_a_full_disk(hub, source, from_hub, room):
    options = ["--yes"] if from_hub else ["--model", str(source)]
    done = subprocess.run(
        [*MEMDECK, "meaning", "enable", *options],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "Check the free space" in done.stderr, done.stderr
    assert "building" not in stored() and not memdeck_json("meaning")["enabled"]
    assert is_complete(memdeck_json("meaning", "enable", *options))


@pytest.mark.parametrize("package", ["numpy", "onnxruntime", "huggingface_hub"])
def test_a_missing_extra_is_named_before_any_download(hub, package):
    code = f"import sys; sys.modules['{package}'] = None; from memdeck.cli.entry import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", code, "meaning", "enable", "--yes"], capture_output=True, text=True
    )
    assert done.returncode == 1 and "pip install '.[meaning]'" in done.stderr, done.stderr
    assert hub.requests == 0


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: flip_a_bit(folder / "graph.onnx"),
        lambda folder: flip_a_bit(folder / "matrices.bin"),
        lambda folder: flip_a_bit(folder / "tokens.f16"),
        lambda folder: (folder / "vocabulary.sqlite").write_bytes(b""),
        lambda folder: (folder / "manifest.json").write_text("{"),
        shutil.rmtree,
    ],
    ids=["graph", "matrices", "tokens", "vocabulary", "manifest", "gone"],
)
def test_a_damaged_model_is_named_and_built_again(hub, home, damage):
    enable("--yes")
    damage(settings.model_folder(home.vault))
    assert "is damaged" in memdeck("meaning", "status", status=1).stdout
    report = memdeck("doctor", status=1).stdout
    assert "Search by meaning that does not work" in report and "memdeck meaning enable" in report
    assert "Storage" in memdeck("search", "orders").stdout
    assert is_complete(memdeck_json("meaning", "enable", "--yes"))


def test_an_agent_embeds_but_neither_downloads_nor_switches(hub, home, source):
    assert "Only the person" in refusal("--yes", env=AGENT)
    enable("--model", source)
    home.write("Short-Term-Memory/Coaching/Client.md")
    home.configure(private=["Short-Term-Memory/Coaching"])
    for_agent, for_person = memdeck_json("meaning", "enable", env=AGENT), memdeck_json("meaning")
    assert is_complete(for_agent) and for_agent["notes"] < for_person["notes"]
    for arguments in (["disable"], ["enable", "--yes", "--model", DEFAULT_MODEL]):
        assert "Only the person" in memdeck("meaning", *arguments, env=AGENT, status=1).stderr
    assert hub.requests == 0


def test_deleting_spares_a_model_that_another_vault_uses(home, source, tmp_path):
    shutil.copytree(home.config.parent, tmp_path / "other", ignore=shutil.ignore_patterns(".*"))
    other = ["--config", tmp_path / "other" / home.config.name]
    enable("--model", source)
    enable("--model", source, *other)
    memdeck("meaning", "disable", "--delete")
    assert not list(home.vault.cache_folder.glob("vectors-*"))
    assert is_complete(memdeck_json("meaning", "status", *other))
    with FileLock(settings.models_folder() / "lock"):
        assert "Another memdeck" in memdeck("meaning", "disable", "--delete", *other, status=1).stderr
    assert json.loads(memdeck("meaning", "disable", "--delete", "--json", *other).stdout)["deleted"]
    assert stored() == []


def test_a_dry_run_changes_nothing(home, source):
    assert not home.memory().with_options(dry_run=True).meaning.enable(source).enabled
    assert not settings.models_folder().exists()
