"""The adapter for OpenCode. Its events come from `templates/integrations/opencode.js`."""

from pensieve.integrations.hooks import event, patches
from pensieve.integrations.hooks.event import Edit, Event, Message, Reply


class Adapter(Message):
    instructions = ("AGENTS.md",)

    def event(self) -> Event | None:
        match self.name:
            case event.START | event.STOP:
                return Event(self.name)
            case event.PROMPT | event.FAILURE:
                return Event(self.name, self.text("text").strip())
            case event.EDIT if patch := self.argument("patchText"):
                return Event(event.EDIT, edits=patches.edits(patch, self.cwd))
            case event.EDIT:
                path = self.path(self.argument("filePath"))
                edit = Edit(path, [self.argument("oldString")], written=self.whole_text())
                return Event(event.EDIT, edits=[edit])
        return None

    def reply(self, text: str) -> Reply:
        return {"text": text}
