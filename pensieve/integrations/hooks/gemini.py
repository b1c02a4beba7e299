"""The adapter for Gemini CLI, which has no event for a subagent's start or for a compaction."""

import mmap
import os
import re
from contextlib import suppress
from pathlib import Path

from pensieve.integrations.hooks import event
from pensieve.integrations.hooks.event import Edit, Event, Message, Reply

_FROM_A_HOOK = r"(?s)<hook_context>.*?</hook_context>"
_EXIT_CODE = r"\nExit Code: -?[1-9]\d*(?:\n[A-Z][\w ]+: .*)*(?:\n</\w+>)?\s*\Z"
_DELEGATE = "invoke_agent"
_BUILT_IN_SUBAGENTS = ("generalist", "codebase_investigator")
# The turn that the client itself writes after a summary.
_AFTER_A_SUMMARY = b'"content":[{"text":"Got it. Thanks for the additional context!"}]'


class Adapter(Message):
    instructions = ("GEMINI.md",)
    takes_long_replies = True

    def event(self) -> Event | None:
        match self.name:
            case "SessionStart":
                return Event(event.START, hands_over_to="")
            case "BeforeAgent":
                prompt = re.sub(_FROM_A_HOOK, "", self.text("prompt")).strip()
                return Event(event.PROMPT, prompt, hands_over_to="")
            case "BeforeTool" if self.tool == _DELEGATE and self._is_subagent_local():
                return Event(event.START, hands_over_to=os.urandom(6).hex())
            case "AfterTool":
                return self._after_a_tool()
            case "AfterAgent" if self.may_go_on:
                return Event(event.STOP, hands_over_to="")
        return None

    def reply(self, text: str) -> Reply:
        marked = f"<hook_context>{text}</hook_context>"
        if self.name == "AfterAgent":  # The reason becomes a prompt.
            return {"decision": "deny", "reason": marked}
        if self.name == "BeforeTool":  # Only the subagent sees its task so changed.
            task = {"prompt": f"{marked}\n\n{self.argument('prompt')}"}
            return self.with_output(tool_input=self.fields["tool_input"] | task)
        return super().reply(text)

    def last_compaction(self) -> str:
        """Return where the transcript has its last summary, or ""."""
        with (
            suppress(OSError, ValueError),
            open(self.text("transcript_path"), "rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as transcript,
        ):
            if (place := transcript.rfind(_AFTER_A_SUMMARY)) >= 0:
                return str(place)
        return ""

    def _after_a_tool(self) -> Event:
        if self.tool == _DELEGATE:
            return Event(event.CALL, hands_over_to="")
        if self.tool in ("replace", "write_file"):  # No text can be added before a tool runs.
            path = self.path(self.argument("file_path"))
            edit = Edit(
                path, [self.argument("new_string")], is_done=True, written=self.whole_text()
            )
            return Event(event.EDIT, edits=[edit])
        report = self.text("tool_response", "llmContent")
        # The closing fields of the shell's report have the exit code, unless that is 0.
        if self.tool == "run_shell_command" and (closing := re.search(_EXIT_CODE, report)):
            return Event(event.FAILURE, report[: closing.start()].partition("Output: ")[2])
        return Event(event.CALL)

    def _is_subagent_local(self) -> bool:
        """Whether a subagent is known to run here. A remote one is a service, and gets no notes."""
        name = self.argument("agent_name")
        naming = rf"""(?m)^[\s-]*name:\s*["']?{re.escape(name)}["']?\s*$"""
        definitions = []
        for folder in (Path(self.cwd), Path.home()):
            for path in folder.glob(".gemini/agents/*.md"):
                text = path.read_text(encoding="utf-8", errors="replace")
                if re.search(naming, text):
                    definitions.append(text)
        if not definitions:
            return name in _BUILT_IN_SUBAGENTS
        return not any("agent_card_" in text for text in definitions)
