"""What tabs and widgets may ask of the application, so that none of them imports it."""

from collections.abc import Callable
from typing import Protocol, cast

from textual.dom import DOMNode

from pixrex.errors import PixrexError
from pixrex.settings.common import RunSettings
from pixrex_app.explorer.state.appearance import Appearance
from pixrex_app.explorer.state.bandwidth import Bandwidth
from pixrex_app.explorer.state.session import Session


class Host(Protocol):
    """`app.Explorer`, as its parts see it."""

    session: Session | None
    appearance: Appearance
    bandwidth: Bandwidth
    runs_folder: str | None

    def sync(self) -> None: ...

    def complain(self, error: PixrexError) -> None: ...

    def start(self, settings: RunSettings, *, ask: bool = True) -> None: ...

    def switch_run(
        self, opener: Callable[[], Session], *, ask: bool = True, stop: bool = True
    ) -> None: ...

    async def action_show(self, name: str) -> None: ...


def host_of(node: DOMNode) -> Host:
    return cast(Host, node.app)
