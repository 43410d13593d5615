"""An agent's conversation, as its hooks and its MCP connection report it."""

import os
import time
from contextlib import suppress
from pathlib import Path

from memdeck.api.memory import Memory
from memdeck.conversations.given import forget_given
from memdeck.errors import MemdeckError
from memdeck.vault.active import BACK, context_at, remembered_context, switch, terminal_state, update_terminal
from memdeck.vault.caller import Caller, hook_stamp
from memdeck.vault.config import find_config, load_vault
from memdeck.vault.privacy import has_private, open_for, open_previous, start_in
from memdeck.vault.vault import Vault

_KEEPING_SECONDS = 2
"""Of a long transcript that was never kept, the rest waits for the next reply."""


class Conversation:
    """It decides which private contexts its `memory` may see, and whether it may see the inbox."""

    def __init__(
        self,
        memory: Memory,
        directory: Path,
        agent: str = "",
        session_id: str = "",
        transcript: Path | None = None,
    ) -> None:
        self.memory, self.directory = memory, directory
        self.agent, self.session_id, self.transcript = agent, session_id, transcript

    @classmethod
    def of_hook(
        cls, config: str | None, agent: str, session_id: str, directory: Path, transcript: Path | None
    ) -> "Conversation":
        caller = Caller.of_conversation(session_id) if session_id else Caller.of_this_shell()
        if not caller.is_agent:  # without a session's id there is no conversation to remember anything for
            caller = Caller.new("hook", is_agent=True)
        return cls(Memory(find_config(config), caller, directory), directory, agent, session_id, transcript)

    @classmethod
    def of_connection(cls, config: str | None, directory: Path, confined_to: str | None) -> "Conversation":
        """A conversation of its own, for the calls that cannot be traced to one of the agent's."""
        from memdeck.projects.state import NO_STATE, read_state, remember_revision

        memory = Memory(find_config(config), Caller.new("mcp", is_agent=True), directory, confined_to)
        vault = memory.vault
        # The agent may get its brief from a hook, and then save here without ever asking for one.
        for context in vault.contexts:
            state = read_state(vault, context)
            remember_revision(vault, memory.caller, context, state.revision if state else NO_STATE)
        return cls(memory, directory)

    def memory_for_call(self, thread_id: str) -> Memory:
        """A connection outlives a conversation, and Codex shares one among all of its threads.

        Codex names the thread in each call. For the others, the hooks have said what the parent is in.
        """
        from memdeck.projects.state import remember_revision, seen_revision

        caller = Caller.of_conversation(thread_id) if thread_id else Caller.of_agent_process(os.getppid())
        memory = self.memory
        if caller:
            whole = self._whole_vault()
            directory = Path(terminal_state(whole, caller).get("directory") or self.directory)
            memory = Memory(memory.config, caller, directory, memory.confined_to)
            Conversation(memory, directory)._follow_fork(whole)
            for context in whole.contexts:
                if seen_revision(whole, caller, context) is None:
                    remember_revision(
                        whole, caller, context, seen_revision(whole, self.memory.caller, context)
                    )
        memory.reload()
        return memory

    def _whole_vault(self) -> Vault:
        """Not through `memory`, whose first reading would record where the conversation started."""
        return load_vault(self.memory.config)

    def record_hook(self, hook: str) -> None:
        """For `doctor`, and so that the agent's MCP server and shell can tell their conversation."""
        if not (self.agent.isalpha() and self.session_id):
            return
        with suppress(OSError, ValueError):
            if self.agent in ("claude", "gemini") and hook != "stop":
                process = (self.agent == "claude" and os.environ.get("CLAUDE_PID")) or os.getppid()
                self.memory.caller.record_process(int(process), is_starting=hook == "start")
            stamp = hook_stamp(self.agent, hook)
            stamp.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            stamp.touch()

    def start(self, source: str) -> str:
        """The brief. `source` is the agent's word for the occasion: startup, resume, compact, clear, fork."""
        from memdeck.conversations.save_reminder import start_counting

        vault, caller = self._whole_vault(), self.memory.caller
        with suppress(OSError):
            # By the time of a compaction, the directory is wherever the agent has gone by itself.
            start_in(vault, caller, None if source == "compact" else context_at(vault, self.directory))
            start_counting(vault, caller, self.transcript)
            if source in ("compact", "clear"):
                forget_given(vault, caller)
            update_terminal(vault, caller, directory=str(self.directory))
            if source == "fork":
                fork, lost = str(self.transcript or ""), has_private(vault)
                update_terminal(vault, caller, fork=fork, lost=lost, forked_at=time.time())
            if not self._follow_fork(vault):
                return ""  # it has its parent's brief
            if (self.agent, source) == ("gemini", "clear"):
                update_terminal(vault, caller, needs_brief=True)
                return ""
        return self.memory.opening()

    def _follow_fork(self, vault: Vault) -> bool:
        """Puts a fork in its parent's context. False while its transcript is not written yet."""
        caller = self.memory.caller
        path = terminal_state(vault, caller).get("fork")
        if not path:
            return True

        from memdeck.capture.following import cursor_after
        from memdeck.capture.transcripts import find_transcripts

        found = find_transcripts([Path(path)])
        if not found:
            return False
        update_terminal(vault, caller, fork=None)  # first, so that a hook which times out does so only once
        cursor = cursor_after(vault, found[0])
        if not cursor.conversation:
            update_terminal(vault, caller, fork=path)
            return False
        if context := remembered_context(vault, cursor.switched):
            open_for(vault, caller, context)
            switch(vault, caller, context.name, cwd=self.directory)
        elif not cursor.switched:
            update_terminal(vault, caller, lost=False)
        return True

    def prompt(self, typed: str, *, matches_keywords: bool, by_person: bool = True) -> str:
        """What to add to the prompt. Only here can a skill that the person typed be told from the agent's."""
        vault, caller, parts = self._whole_vault(), self.memory.caller, []
        lacks_brief = False
        if self.agent == "gemini":
            from memdeck.conversations import gemini

            typed = gemini.as_typed(typed, self.session_id, self.transcript)
            lacks_brief = gemini.catch_up(vault, caller, self.transcript)
        self._follow_fork(vault)
        is_command = by_person and self._obey(vault, typed)
        if lacks_brief:
            forget_given(vault, caller)
            parts.append(self.memory.opening())
        if matches_keywords and typed.strip() and not is_command:
            parts.append(self.memory.recall(typed, once=by_person).text)  # a subagent has had nothing
        return "\n\n".join(filter(None, parts))

    def _obey(self, vault: Vault, typed: str) -> bool:
        """Whether the prompt is `/w` or the review skill. The skill itself reports a wrong name."""
        from memdeck.capture.switches import after_switch, context_meant, goes_back, is_review

        caller, words = self.memory.caller, after_switch(vault, typed)
        if terminal_state(vault, caller).get("went_back"):
            update_terminal(vault, caller, went_back=False)
        if is_review(typed):
            update_terminal(vault, caller, reviews_inbox=True)
        if words is None:
            return is_review(typed)
        if goes_back(words):
            open_previous(vault, caller)
            with suppress(MemdeckError):
                switch(vault, caller, BACK, cwd=self.directory)
                update_terminal(vault, caller, went_back=True, fork=None)
        elif context := context_meant(vault, words):
            open_for(vault, caller, context)
            switch(vault, caller, context.name, cwd=self.directory)
            update_terminal(vault, caller, fork=None)
        return True

    def keep(self, last_reply: str = "") -> list[str]:
        """After a reply, if the person has enabled it. Returns the problems."""
        from memdeck.conversations.store import is_enabled

        if not (self.transcript and os.path.isfile(self.transcript) and is_enabled(self.memory.vault)):
            return []
        from memdeck.capture.transcripts import find_transcripts
        from memdeck.conversations.keep import keep

        vault, transcripts = self.memory.vault, find_transcripts([self.transcript])
        has_switched = terminal_state(vault, self.memory.caller).get("context")
        active = self.memory.active_context() if has_switched else None
        return keep(vault, transcripts, active=active, last_reply=last_reply, seconds=_KEEPING_SECONDS)[1]

    def count_file_reads(self) -> None:
        """After a reply: counts the notes that the agent has read with its own tools."""
        from memdeck.conversations.file_reads import count_file_reads

        count_file_reads(self.memory.vault, self.memory.caller, self.directory, self.transcript)

    def unsaved_context(self) -> str | None:
        """After a reply: the context to remind the person of, at most once and only after real work."""
        from memdeck.conversations.save_reminder import needs_reminder

        self._follow_fork(self._whole_vault())
        memory, context = self.memory, self.memory.active_context()
        if context and needs_reminder(memory.vault, memory.caller, context, self.directory, self.transcript):
            return context.name
        return None
