"""Which context the person has switched a conversation to."""

from memdeck.capture.cursors import Cursor
from memdeck.capture.reader import Message
from memdeck.capture.switches import after_switch, context_meant, goes_back
from memdeck.vault.active import remembered_context
from memdeck.vault.vault import Vault


def follow_switch(vault: Vault, message: Message, cursor: Cursor) -> Message:
    """Notes a `/w` on the cursor, and leaves of it only what the person added."""
    words = after_switch(message.text)
    if words is None:
        return message
    if goes_back(words):
        cursor.switched, cursor.switched_before = cursor.switched_before, cursor.switched
    else:
        context = context_meant(vault, words) or remembered_context(vault, next(iter(words.split()), None))
        if context and context.name != cursor.switched:
            cursor.switched, cursor.switched_before = context.name, cursor.switched
    return message._replace(text=words)


def switched_context(vault: Vault, cursor: Cursor) -> str:
    """Follows a rename. Empty once the context is removed: its words belong in no other."""
    context = remembered_context(vault, cursor.switched)
    return context.name if context else ""
