import json
import sys
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memdeck.capture.cursors import Cursor
from memdeck.capture.report import ReadCounts
from memdeck.capture.transcript_reader import CLAUDE_TYPES, CODEX_TYPES, read_messages
from memdeck.capture.transcripts import find_transcripts
from memdeck.errors import MemdeckError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SHIP, TABS, TAGS = "Never ship on Saturday.", "Always indent with tabs.", "Always sign the release tags."


def read(path, cursor=None, tally=None):
    (transcript,) = find_transcripts([path])
    return [message.text for message in read_messages(transcript, cursor or Cursor(), tally or ReadCounts())]


def test_only_typed_text_is_taken_from_claude_code(talks):
    def queued(prompt, **fields):
        attachment = {"type": "queued_command", "commandMode": "prompt", "prompt": prompt} | fields
        return {"type": "attachment", "attachment": attachment}

    flags = ("isMeta", "isCompactSummary", "isSidechain", "isVisibleInTranscriptOnly", "teamName")
    path = talks.write(
        {"type": "permission-mode"},
        talks.user(SHIP, origin={"kind": "human"}),
        *(talks.user(TABS, **{flag: True}) for flag in flags),
        talks.user(TABS, origin={"kind": "peer"}),
        talks.user(TABS, promptSource="system"),
        talks.user(TABS, toolUseResult={}),
        talks.user([{"type": "tool_result", "content": TABS}, {"type": "text", "text": TABS}]),
        talks.user("[Request interrupted by user]"),
        talks.user(TABS, type="assistant"),
        {"type": "queue-operation", "content": TABS},
        queued("And keep replies short."),
        queued(TABS, commandMode="task-notification"),
        queued(TABS, isMeta=True),
        talks.user("<command-name>/save</command-name>\n<command-args>refunds</command-args>"),
    )
    assert read(path) == [SHIP, "And keep replies short.", "refunds"]


def test_both_forms_of_a_rollout_are_read_and_injected_text_is_not(talks):
    injected = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": TAGS}]}
    item = {"type": "UserMessage", "content": [{"type": "text", "text": TABS}, {"type": "image"}]}
    talks.rollout(
        {"type": "response_item", "payload": injected},
        {"type": "compacted", "payload": {"replacement_history": [injected]}},
        f"Open tabs\n{TAGS}\n## My request for Codex:\n{SHIP}",
        {"type": "turn_context", "payload": {"cwd": talks.cwd("blog/drafts")}},
        talks.event({"type": "item_completed", "item": item}),
        f"<heartbeat>{TAGS}</heartbeat>",
    )
    talks.rollout(TAGS, thread="th2", source={"subagent": "review"})
    talks.append(talks.claude / "projects/-work/s1/subagents/agent-1.jsonl", talks.user(TAGS))
    talks.capture()
    found = {(item.text, item.context, item.quotes[0].attribution) for item in talks.items()}
    assert found == {(SHIP, "coaching", "2026-09-01, codex:th1"), (TABS, "blog", "2026-09-01, codex:th1")}


def test_broken_lines_and_unknown_records_are_counted(talks):
    talks.write(b"{oops\n", b"\xff\xfe\xfd\n", b"[1]\n", b"[" * 100_000 + b"\n", b"\r\n", {"type": "new"}, {})
    talks.say(SHIP)
    assert (
        talks.capture().lines[0]
        == "Read 1 message in 1 transcript; skipped 4 broken lines, 2 unknown records."
    )
    assert talks.waiting() == [SHIP]
    assert talks.capture().lines == ["Nothing new in the transcripts."]


def test_a_half_written_line_waits(talks):
    line = json.dumps(talks.user(TABS)).encode() + b"\n"
    talks.write(talks.user(SHIP), line[:90])
    assert vars(talks.capture().tally) == vars(ReadCounts(transcripts=1, messages=1))
    talks.write(line[90:])
    assert vars(talks.capture().tally) == vars(ReadCounts(transcripts=1, messages=1))
    assert talks.waiting() == [TABS, SHIP]


def test_a_rewritten_file_gives_only_what_is_new(talks):
    first = talks.user(SHIP)
    path = talks.write(talks.user("hello " * 500), first)
    talks.capture()
    talks.items()[0].path.unlink()
    path.unlink()
    talks.write(first, talks.user(TABS))
    assert talks.capture().delivery.found == 1
    path.unlink()
    talks.write(talks.user(TAGS), talks.user("hello " * 900), first)
    assert talks.capture().delivery.found == 1
    assert talks.waiting() == [TABS, TAGS]


def test_a_rollout_is_followed_into_the_archive_and_into_zst(talks):
    path = talks.rollout(SHIP)
    talks.capture()
    talks.rollout(TABS)
    (talks.codex / "archived_sessions").mkdir()
    path = path.rename(talks.codex / "archived_sessions" / path.name)
    assert talks.capture().tally.messages == 1
    talks.append(path, talks.event({"type": "user_message", "message": TAGS}))
    path.with_suffix(".jsonl.zst").write_bytes(zstd.compress(path.read_bytes()))
    path.unlink()
    assert talks.capture().tally.messages == 1
    assert talks.capture().tally.transcripts == 0
    assert [(item.context, len(item.quotes)) for item in talks.items()] == [("coaching", 1)] * 3


def test_a_damaged_zst_is_named_and_a_plain_twin_wins(talks):
    path = talks.rollout(SHIP)
    path.with_suffix(".jsonl.zst").write_bytes(zstd.compress(path.read_bytes())[:30])
    assert talks.capture().delivery.notices == []
    path.unlink()
    (notice,) = talks.capture().delivery.notices
    assert notice.endswith("th1.jsonl.zst cannot be read: the compressed data is damaged or unfinished.")


def test_a_huge_line_takes_little_memory_and_words_beside_a_screenshot_are_kept(talks):
    image = {"type": "image", "source": {"data": "iVBORw0K" * 2_000_000}}
    path = talks.say([image, {"type": "text", "text": SHIP}], "word " * 8_000_000, TABS)
    tally = ReadCounts()
    tracemalloc.start()
    messages = read(path, tally=tally)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (messages, tally.oversized_lines) == ([SHIP, TABS], 1)
    assert peak < 16_000_000


def test_the_cursor_stays_when_candidates_cannot_be_written(talks):
    talks.say(SHIP)
    in_the_way = talks.home.write("Inbox")
    with pytest.raises(MemdeckError):
        talks.capture()
    in_the_way.unlink()
    assert talks.capture(dry_run=True).delivery.boxes == {"inbox": 1}
    assert talks.waiting() == []
    talks.capture()
    assert talks.waiting() == [SHIP]


@pytest.mark.parametrize("damage", ["{", '{"a": 1}', '{"a": {"offset": "x"}}'])
def test_damaged_cursors_cost_a_reading_and_no_repeat(talks, damage):
    talks.say(SHIP)
    talks.capture()
    (talks.home.vault.state_folder / "capture/cursors.json").write_text(damage)
    report = talks.capture()
    assert (report.tally.messages, report.delivery.found) == (1, 0)


@settings(max_examples=60)
@given(st.lists(st.text(min_size=1).map("a{}".format), max_size=6), st.lists(st.floats(0, 1), max_size=5))
def test_a_file_read_as_it_grows_gives_each_message_once(talks, messages, cuts):
    whole = "".join(json.dumps(talks.user(each), ensure_ascii=False) + "\n" for each in messages).encode()
    path, cursor, tally, found = talks.claude / "growing.jsonl", Cursor(), ReadCounts(), []
    for cut in [*sorted(cuts), 1]:
        path.write_bytes(whole[: int(cut * len(whole))])
        found += read(path, cursor, tally)
    assert (found, tally.broken_lines) == (messages, 0)


KEYS = (
    "type message content text payload item attachment prompt origin cwd timestamp source forkedFrom".split()
)
WORDS = st.sampled_from(
    ["text", "user_message", "item_completed", "UserMessage", "queued_command", "/\0", SHIP]
)
VALUES = st.recursive(
    st.none() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=8,
)
RECORDS = st.tuples(
    st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=5),
    st.sampled_from(sorted(CLAUDE_TYPES | CODEX_TYPES)),
).map(lambda pair: pair[0] | {"type": pair[1]})


@settings(max_examples=60)
@given(st.lists(RECORDS | st.binary().map(lambda data: data + b"\n"), max_size=4))
def test_nothing_before_a_message_hides_it(talks, records):
    path = talks.claude / "odd.jsonl"
    path.unlink(missing_ok=True)
    assert read(talks.append(path, *records, talks.user(TABS)))[-1] == TABS


def test_new_bookkeeping_in_an_agents_own_envelope_is_not_unknown(talks):
    talks.write({"type": "api-request", "sessionId": "s1"}, talks.user("hello"))
    talks.rollout({"type": "token_usage_record", "payload": {"total": 1}}, "hello")
    assert talks.capture().lines[0] == "Read 2 messages in 2 transcripts."


def test_gemini_is_read_without_its_own_text_and_what_it_repeats(talks):
    def user(text, **fields):
        return {"type": "user", "timestamp": "2026-05-04T11:00:00Z", "content": [{"text": text}]} | fields

    folder = talks.home.folder / ".gemini/tmp/blog"
    talks.append(folder / ".project_root", talks.cwd("blog").encode())
    talks.append(
        folder / "chats/session-1.jsonl",
        {"sessionId": "g1", "projectHash": "0f", "kind": "main"},
        user("<session_context>\nNever mention the weather.</session_context>"),
        user("<hook_context>Never skip the brief.</hook_context>\n\nNever deploy on Fridays."),
        user("coaching", displayContent=[{"text": "/w coaching"}]),
        {"type": "gemini", "content": "Never trust a model."},
        user("Never interrupt a client."),
        user("archlint", displayContent=[{"text": "/w archlint"}]),
        user("<state_snapshot>Never forget the summary.</state_snapshot>"),
        user("Never interrupt a client.", timestamp="2026-05-04T12:00:00Z"),
        {"$patch": {"removeIds": []}},
        user("Never merge without tests."),
    )
    assert talks.capture().lines[0] == "Read 5 messages in 1 transcript."
    assert sorted((item.context, item.text) for item in talks.items()) == [
        ("archlint", "Never merge without tests."),
        ("blog", "Never deploy on Fridays."),
        ("coaching", "Never interrupt a client."),
    ]
