"""Looks at every frame of one page."""

import json
import secrets
from collections import Counter
from contextlib import suppress
from typing import Any, Self
from urllib.parse import urlsplit

from playwright.async_api import CDPSession, Page

from gameeval.browser.cdp.connection import (
    CdpSession,
    Connection,
    PageHung,
    ScriptError,
    as_argument,
    attempt,
    with_deadline,
)
from gameeval.browser.launch.process import BrowserProcess
from gameeval.scan.json_data import FetchedJson
from gameeval.scan.probe import Argument, FrameProbe, probe_source, value
from gameeval.scan.snapshots import LoadSeed, Root, RootKey, Snapshot
from gameeval.scan.state import ScanState
from gameeval_projections.errors import EnvError

MAX_FRAMES = 30
_MAX_LOGS_PER_LINE = 50
_MAX_LOGS = 1000
_IN_DOM = ("dom-text", "attribute", "accessibility", "title")
_TREE = "Accessibility.getFullAXTree /* in the DevTools protocol */"


class _Process:
    """The frames that one DevTools session reaches. A frame from another site may need its own."""

    def __init__(self, connection: Connection, state: ScanState, token: str) -> None:
        self.connection = connection
        self.frames: dict[int, str] = {}
        self.probes: dict[int, FrameProbe] = {}
        self.modules: dict[int, dict[str, None]] = {}
        self.logs: dict[int, list[Argument]] = {}
        self.thrown: list[str] = []
        self.wants_anonymous_scripts = True
        self._state, self._token = state, token
        self._logged: Counter[str] = Counter()
        on = connection.session.on
        on("Runtime.executionContextCreated", self._created)
        on("Runtime.executionContextDestroyed", self._destroyed)
        on("Runtime.executionContextsCleared", lambda _: self.frames.clear())
        on("Runtime.consoleAPICalled", self._log)
        on("Runtime.exceptionThrown", self._throw)
        on("Debugger.scriptParsed", self._parsed)

    async def start(self) -> None:
        await self.connection.send("Runtime.enable")
        await self.connection.send("Debugger.enable")
        await self.connection.send("Debugger.setSkipAllPauses", skip=True)

    def _created(self, event: dict[str, Any]) -> None:
        context = event["context"]
        # Another process counts its contexts from 1 again.
        for earlier in self.probes, self.modules, self.logs:
            earlier.pop(context["id"], None)
        if context.get("auxData", {}).get("isDefault"):
            self.frames[context["id"]] = context["auxData"]["frameId"]

    def _destroyed(self, event: dict[str, Any]) -> None:
        self.frames.pop(event["executionContextId"], None)

    def _log(self, event: dict[str, Any]) -> None:
        context, arguments = event["executionContextId"], event["args"]
        if arguments and arguments[0].get("value") == self._token:
            object_id = arguments[1]["objectId"]
            self.probes[context] = FrameProbe(self.connection, context, object_id, recorded=True)
            return
        caller = (event.get("stackTrace", {}).get("callFrames") or [{"url": "", "lineNumber": 0}])[0]
        place = f"{urlsplit(caller['url']).path.replace('*', '')}:{caller['lineNumber'] + 1}"
        path = f"console.{event['type']} /* called at {place} */"
        self._logged[path] += 1
        if self._logged[path] > _MAX_LOGS_PER_LINE or len(self._logged) > _MAX_LOGS:
            return
        # The objects of an isolated world cannot be handed to the page's, so their previews stand in.
        own = context in self.frames
        log = self.logs.setdefault(context if own else min(self.frames, default=0), [])
        for argument in arguments[:10]:
            can_pass, preview = own or "objectId" not in argument, json.dumps(argument.get("preview"))
            log += value(path), as_argument(argument) if can_pass else value(preview)

    def _throw(self, event: dict[str, Any]) -> None:
        details = event["exceptionDetails"]
        if len(self.thrown) < 10:
            text = str(details.get("exception", {}).get("description") or details["text"])
            self.thrown.append(text.split("\n")[0])

    def _parsed(self, event: dict[str, Any]) -> None:
        if not event.get("executionContextAuxData", {}).get("isDefault"):
            return
        if event["url"] or self.wants_anonymous_scripts:
            self._state.scripts.announce(self.connection, event)
        is_inline = event["startLine"] or event["startColumn"] or event.get("hasSourceURL")
        if event.get("isModule") and event["url"] and not is_inline:
            self.modules.setdefault(event["executionContextId"], {})[event["url"]] = None

    async def probe(self, context: int) -> FrameProbe:
        if context not in self.probes:
            remote = await self.connection.evaluate_in(context, f"{probe_source()}.attach()")
            self.probes[context] = FrameProbe(self.connection, context, remote["objectId"], recorded=False)
        return self.probes[context]


class Inspector:
    """The scanner's view of one page, which takes snapshots of all its frames."""

    def __init__(self, page: Page, state: ScanState, deadline: float) -> None:
        self.page = page
        # The secret of the canary to plant in the next snapshot.
        self.canary: int | None = None
        # The frames of the last snapshot.
        self.probes: list[FrameProbe] = []
        self._fetched: FetchedJson | None = None
        self._state = state
        self._deadline = deadline
        self._token = secrets.token_hex(16)
        self._processes: list[_Process] = []

    @classmethod
    async def open(
        cls, page: Page, state: ScanState, deadline: float, process: BrowserProcess | None = None
    ) -> Self:
        """An inspector of `page`. `process` is the page's browser, if we started it."""
        inspector = cls(page, state, deadline)
        connecting = process.connect(page) if process else page.context.new_cdp_session(page)
        await inspector._add(await with_deadline(connecting, deadline))
        return inspector

    @property
    def connection(self) -> Connection:
        return self._processes[0].connection

    @property
    def thrown(self) -> list[str]:
        """The first exceptions that the page did not catch."""
        return self._processes[0].thrown

    async def _add(self, session: CdpSession) -> None:
        process = _Process(Connection(session, self._deadline, recovers=True), self._state, self._token)
        self._processes.append(process)
        await process.start()

    async def install(self, seed: LoadSeed) -> None:
        """Have the scanner's chance, clock and recorder in each document from now on."""
        seeds, epoch = seed.seeds.model_dump(), round(seed.start.timestamp() * 1000)
        settings = {"seeds": seeds, "shifted": seed.shifted, "epoch": epoch, "password": self._token}
        self._processes[0].wants_anonymous_scripts = False
        await self.connection.send("Page.enable")
        source = f"{probe_source()}.install({json.dumps(settings)})"
        await self.connection.send("Page.addScriptToEvaluateOnNewDocument", source=source)

    def keep_fetched_json(self) -> None:
        """Have the JSON that the page fetches from now on in each snapshot."""
        self._fetched = FetchedJson(self.page, self._state, self._deadline)

    async def top(self) -> FrameProbe:
        process = self._processes[0]
        if not process.frames:
            await self.connection.send("Runtime.evaluate", expression="0")
        if not process.frames:
            raise EnvError("The page has no document in which script can run.")
        return await process.probe(next(iter(process.frames)))

    async def call_in_each_frame(self, method: str, *arguments: Argument) -> list[object]:
        """Call a method of the clock in each frame that has one."""
        process, answers = self._processes[0], []
        for context in list(process.frames):
            if (probe := process.probes.get(context)) and probe.recorded:
                try:
                    answers.append((await probe.hold(method, *arguments, awaitPromise=True)).get("value"))
                except EnvError as error:
                    if isinstance(error, PageHung) or await self._is_alive(process, context):
                        raise
        return answers

    async def _is_alive(self, process: _Process, context: int) -> bool:
        with suppress(EnvError):
            await process.connection.send("Runtime.evaluate", expression="0")
        return context in process.frames

    async def _reach_other_processes(self) -> None:
        if len(self._processes) == 1 and len(self._processes[0].frames) < len(self.page.frames):
            for frame in self.page.frames[1:MAX_FRAMES]:
                with suppress(EnvError):  # It has no process of its own.
                    session = await with_deadline(self.page.context.new_cdp_session(frame), self._deadline)
                    await self._add(session)

    async def describe_blank(self) -> str:
        # By its answer, the news of a navigation has come.
        await self.connection.send("Runtime.evaluate", expression="0")
        text: str = (await (await self.top()).hold("describeBlankPage"))["value"]
        return text

    async def detach(self) -> None:
        for process in self._processes:
            if isinstance(session := process.connection.session, CDPSession):
                await attempt(session.detach(), 5)

    async def snapshot(self, side_channels: bool = True, with_tree: bool = True) -> Snapshot:
        await self.top()
        await self._reach_other_processes()
        frames = [(process, context) for process in self._processes for context in process.frames]
        if len(frames) > MAX_FRAMES:
            self._state.add_gap(f"The page has more than {MAX_FRAMES} frames.")
        whole, self.probes = Snapshot(), []
        for index, (process, context) in enumerate(frames[:MAX_FRAMES]):
            try:
                probe = await process.probe(context)
                if side_channels:
                    await self._gather(process, probe)
                part = await probe.snapshot(self._state, side_channels, None if index else self.canary)
            except EnvError:
                if index == 0 or await self._is_alive(process, context):
                    raise
            else:
                self.probes.append(probe)
                whole.roots |= part.roots
                whole.subjects += part.subjects
                whole.shown += f" {part.shown}"
                whole.looks += part.looks
                whole.choices += f" {part.choices}"
        if self._fetched:
            whole.roots |= await self._fetched.roots()
        if side_channels and with_tree:
            await self._add_accessible_names(whole)
        return whole

    async def _gather(self, process: _Process, probe: FrameProbe) -> None:
        try:
            await probe.ask("gather", value(list(process.modules.get(probe.context_id, {}))))
        except (ScriptError, PageHung) as error:
            self._state.add_gap(f"Modules and databases could not be read: {str(error).splitlines()[0]}")
        if logged := process.logs.pop(probe.context_id, None):
            with suppress(EnvError):  # `console.clear()` has let go of them.
                await probe.ask("addLogged", *logged)

    async def _add_accessible_names(self, snapshot: Snapshot) -> None:
        """Add the names that the DOM does not show, as from a closed shadow root or `ElementInternals`."""
        if len(snapshot.roots) > 10_000:
            return
        nodes = (await self.connection.send("Accessibility.getFullAXTree"))["nodes"]
        parts = (node[part] for node in nodes for part in ("name", "description") if part in node)
        names = [str(part.get("value", "")) for part in parts]
        in_dom = (root for key, root in snapshot.roots.items() if key.surface in _IN_DOM)
        texts = (text for root in in_dom for text in root.leaves.values())
        seen = set(" ".join(texts).replace('"', " ").replace("\\n", " ").split())
        if extra := [name for name in names if not seen.issuperset(name.replace('"', " ").split())]:
            root = Root({_TREE: json.dumps(extra)[:5000]}, drawn=True)
            snapshot.roots[RootKey("", "accessibility", _TREE)] = root
