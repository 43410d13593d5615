"""Connecting an agent, or taking the connection out."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memdeck.setup.connect import skills
from memdeck.setup.connect.agents import AGENTS, Agent
from memdeck.setup.connect.edits import Edit, make_edit, plan_edit
from memdeck.setup.connect.hook_entries import hooks_part
from memdeck.setup.connect.launcher import Launcher
from memdeck.setup.connect.part import NotEditableError, Part
from memdeck.setup.connect.pointer import has_pointer, pointer_parts
from memdeck.setup.connect.receipts import Receipts
from memdeck.setup.connect.server_entry import server_part
from memdeck.wording import with_tilde


@dataclass
class Report:
    edits: list[Edit] = field(default_factory=list)
    left_alone: dict[Path, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return {
            "changed": [str(edit.path) for edit in self.edits],
            "edits": [{"path": str(e.path), "action": e.verb, "what": e.label} for e in self.edits],
            "left_alone": [{"path": str(path), "why": why} for path, why in self.left_alone.items()],
            "notices": self.notices,
        }


@dataclass(frozen=True)
class Connection:
    agent: Agent
    launcher: Launcher | None
    """None takes the connection out, which needs no vault."""
    keywords: bool | None = None
    shadows: bool = False

    @property
    def shadowable(self) -> Path | None:
        """The person's own /w, if they could choose to have memdeck's in its place."""
        own = self.launcher and skills.own_switch(self.agent)
        return own if own and skills.can_be_shadowed(self.agent, own) else None

    def preview(self) -> Report:
        return self._run(writes=False)

    def carry_out(self) -> Report:
        """Reads each file anew, since a running agent may have rewritten it during the preview."""
        return self._run(writes=True)

    def _run(self, *, writes: bool) -> Report:
        report, receipts = Report(), Receipts()
        by_file: dict[Path, list[Part]] = defaultdict(list)
        for part in self._parts(report.notices):
            by_file[part.path].append(part)
        for path, parts in by_file.items():
            try:
                if edit := plan_edit(path, parts, receipts):
                    if writes:
                        make_edit(edit, receipts)
                    report.edits.append(edit)
            except NotEditableError as error:
                report.left_alone[path] = str(error)
            except OSError as error:
                report.left_alone[path] = f"cannot be changed ({error.strerror}: {error.filename})"
        if writes:
            receipts.prune_folders()
            receipts.save()
        return report

    def _parts(self, notices: list[str]) -> list[Part]:
        agent, launcher = self.agent, self.launcher
        parts = [*pointer_parts(agent, launcher), server_part(agent, launcher)]
        if agent.hooks:
            parts.append(hooks_part(agent, agent.hooks, launcher, self.keywords))
        if agent.skills and not launcher and (sharer := self._sharer_of_skills()):
            notices.append(f"The skills in {with_tilde(agent.skills)} stay, as {sharer.title} uses them too.")
        elif agent.skills:
            parts += skills.skill_parts(agent, agent.skills, launcher, self._switch_name(notices))
        return parts

    def _sharer_of_skills(self) -> Agent | None:
        others = (make() for name, make in AGENTS.items() if name != self.agent.name)
        return next((o for o in others if o.skills == self.agent.skills and has_pointer(o)), None)

    def _switch_name(self, notices: list[str]) -> str:
        own = self.launcher and skills.own_switch(self.agent)
        if not own or (self.shadows and self.shadowable):
            return skills.SWITCH
        offer = " Add --shadow to have it as /w." if self.shadowable else ""
        notices.append(
            f"Your own /w ({with_tilde(own)}) stays, so memdeck's is /{skills.SPARE_SWITCH}.{offer}"
        )
        return skills.SPARE_SWITCH
