"""The tools. Their docstrings are what an agent reads."""

from typing import Literal

from memdeck import api
from memdeck.api import Candidate, Context, Memory, WriteResult, format_results
from memdeck.errors import MemdeckError
from memdeck.hints import Action, joined
from memdeck.wording import one_line, shorten, with_tilde

PAGE_CHARACTERS = 12_000
WORDING = {
    Action.FINISH_EMBEDDING: "that goes on in the background",
    Action.MORE_HITS: "raise `limit` for more",
    Action.SEARCH_ARCHIVE: "set `archive`",
    Action.SEARCH_CONVERSATIONS: "set `conversations`",
    Action.READ_EXCHANGE: "`read` gives one whole, as conversation:ID#N",
    Action.SAVE_AGAIN: "by calling `save` once more: a plain retry does it",
    Action.TASKS: "`tasks`",
}
_MOST_HITS = 25
_MOST_TASKS, _MOST_TASKS_OF_EACH = 60, 8
Origin = Literal["stated", "inferred", "observation"]


class Tools:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory

    def contexts(self) -> str:
        """List the contexts (projects and areas of life), each with its working directory."""
        active = self.memory.active_context()
        return "\n".join(_line(context, is_active=context == active) for context in self.memory.contexts)

    def switch(self, context: str) -> str:
        """Make a context the active one, and get its brief. Use it when the person turns to other work."""
        return self.brief(self.memory.switch(context).name)

    def brief(self, context: str | None = None) -> str:
        """Where work stopped in a context, by default the active one: next steps, blockers, state,
        instructions and recent notes. Read it before starting work."""
        memory = self.memory
        if not (context or memory.active_context()):
            return memory.opening()
        return joined([memory.brief(context).text, *memory.warnings()], "\n\n")

    def today(self) -> str:
        """Every context's next step and blocker, and what is due."""
        return api.format_today(self.memory.today())

    def tasks(self, context: str | None = None) -> str:
        """Open tasks, with their ids."""
        most = _MOST_TASKS if context else _MOST_TASKS_OF_EACH
        listed = api.format_tasks(self.memory.vault, self.memory.tasks(context), most=most)
        return "\n".join([listed, *self.memory.task_warnings(context)])

    def week(self, context: str | None = None) -> str:
        """What was written, decided and finished in the last 7 days."""
        return api.format_week(self.memory.week(context))

    def search(
        self,
        query: str,
        context: str | None = None,
        limit: int = 5,
        archive: bool = False,
        conversations: bool = False,
        words_only: bool = False,
    ) -> str:
        """Search the notes of every context, or of one, in English and Russian word forms. Give a few words
        or a whole question; "a phrase", -word, tag:x, tier:x, path:x and since:2w work too.
        Each hit has path:line, for `read`. `words_only` leaves out hits by meaning.
        `conversations` searches what the person and their agents said earlier, in place of the notes."""
        limit = min(max(limit, 1), _MOST_HITS)
        if conversations:
            said = self.memory.conversations.search(query, context=context, limit=limit)
            return joined([said.formatted(), *said.notices])
        results = self.memory.search(
            query, context=context, archive=archive, limit=limit, words_only=words_only
        )
        if results.unembedded:
            self.memory.embed_in_background()
        return joined([format_results(self.memory.vault, results), *results.notices])

    def read(self, path: str, offset: int | None = None) -> str:
        """Read a note, by a path from a brief or a search. A long one comes in parts, and says which
        `offset` reads on. conversation:ID is a kept conversation."""
        if path.startswith("conversation:"):
            found = self.memory.conversations.read(path.removeprefix("conversation:"))
            return _page("\n\n".join(kept.quoted(said) for kept, said in found), 1, offset, quoted=True)
        name, _, line = path.rpartition(":")
        if not (line.isdecimal() and len(line) < 10):
            name, line = path, "1"
        note = self.memory.read(name, notes_only=True)
        self.memory.count_use(note.path)
        return _page(note.text, int(line), offset)

    def note(
        self, context: str, title: str, body: str, tags: list[str] | None = None, append: bool = False
    ) -> str:
        """Add a short-term note in Markdown: a finding, a meeting, an idea. Search first, so as not to
        repeat one: `append` adds to the one with that title. The context "shared" is for what belongs to
        no other."""
        if append and tags:
            raise MemdeckError("`append` takes no tags.", "Write them in the body, as #tag.")
        if append:
            return _told(self.memory.append(title, body, context=self._name(context)))
        return _told(self.memory.note(title, body=body, tags=tags or (), context=self._name(context)))

    def backlog(self, context: str, text: str, due: str | None = None) -> str:
        """Add one task or idea to a context's backlog, as soon as it comes up. `due` is a day."""
        return _told(self.memory.backlog(text, context=self._name(context), due=due or None))

    def done(self, context: str, task: str) -> str:
        """Tick a finished task, by its id or its words."""
        return _told(self.memory.done(task, context=self._name(context)))

    def decide(self, context: str, title: str, why: str, rejected: list[str] | None = None) -> str:
        """Record a decision that the person made or agreed to: what, why, and each rejected alternative
        with its reason."""
        return _told(self.memory.decide(title, why, rejected=rejected or (), context=self._name(context)))

    def save(
        self,
        context: str,
        now: str | None = None,
        next_steps: list[str] | None = None,
        blockers: list[str] | None = None,
        log: str = "",
    ) -> str:
        """Save where work stopped, for an agent that has not seen this conversation. `now` (how things
        stand), `next_steps` and `blockers` each replace that part of the state; one left out stays, and an
        empty list clears it. `log` adds a session log. If someone has saved since your last brief, this
        fails and shows their state: merge it with yours, and save again. Tell the person what it reports."""
        result = self.memory.save(
            self._name(context), now=now, next_steps=next_steps, blockers=blockers, log=log, allow_retry=True
        )
        return joined([*result.report, *result.notices])

    def propose(self, context: str, title: str, body: str, origin: Origin = "inferred") -> str:
        """Propose a rule, lesson or fact for long-term memory. It waits in the inbox until the person takes
        it. `origin` is "stated" if they said it (quote them), "inferred" if you concluded it, and
        "observation" for something seen once."""
        card_type = "observation" if origin == "observation" else "rule"
        return _told(
            self.memory.cards.propose(Candidate(title, body, card_type, origin, self._name(context)))
        )

    def _name(self, context: str) -> str:
        """An empty name is refused, where Memory would take the active context."""
        return self.memory.contexts[context].name


def _told(result: WriteResult) -> str:
    return joined([*result.report, *(f"Committed as {sha[:7]}." for sha in result.commits), *result.notices])


def _page(text: str, line: int, offset: int | None, *, quoted: bool = False) -> str:
    """A part that an agent can afford. Without an offset, a long note opens at the line of a search hit."""
    if offset is None:
        lines_above = text.split("\n")[: max(line - 1, 0)] if len(text) > PAGE_CHARACTERS else []
        offset = sum(len(above) + 1 for above in lines_above)
    start = min(max(offset, 0), len(text))
    end = min(start + PAGE_CHARACTERS, len(text))
    if end - start == len(text):
        return text
    rest = f"; offset={end} reads on" if end < len(text) else ""
    mark = "> " if quoted and start else ""
    return f"{mark}{text[start:end]}\n\n(characters {start} to {end} of {len(text)}{rest})"


def _line(context: Context, *, is_active: bool) -> str:
    details = [shorten(one_line(context.description), 100), with_tilde(context.directory or "")]
    return " · ".join(filter(None, [context.name + (" (active)" if is_active else ""), *details]))
