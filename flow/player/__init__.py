"""The player of the RTL's own trace: as a page of its own, and as a part of the report."""

import base64
import hashlib
from collections.abc import Mapping

import jinja2
from markupsafe import Markup

from codonmesh.flow.player.pictures import shortened
from codonmesh.flow.player.playback import Playback
from codonmesh.hdl.common.templates import template_text
from codonmesh.model.files import PathLike, check_replaceable, write_marked
from codonmesh.model.metadata import metadata_of
from codonmesh.model.network import Network
from codonmesh.model.tasks.bits import Bits

MARK = b'<meta name="generator" content="codonmesh player">'


def _render(template: str, **values: object) -> str:
    loader = jinja2.FunctionLoader(lambda name: template_text(__name__, name))
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    return environment.get_template(template).render(values)


def _script() -> str:
    return template_text(__name__, "player.js")


def security_policy() -> str:
    """A page may load nothing, and run no script but the player's."""
    digest = base64.b64encode(hashlib.sha256(_script().encode()).digest()).decode()
    nothing = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    return f"{nothing}; script-src 'sha256-{digest}'"


def player(playback: Playback, autoplay: bool = False) -> Markup:
    """The player, with its style and script, for a page that has the `security_policy`."""
    values = playback.values() | {"autoplay": autoplay}
    return Markup(_render("player.html.j2", run=values, playback=playback, script=_script()))


def purpose(network: Network, learns: bool = False) -> str:
    """What a chip with this network does, for a title."""
    metadata = metadata_of(network)
    task, encoder = metadata.task, metadata.encoder
    if isinstance(task, Bits):
        verb = "recall" if network.levels[-1].preload else "compute"
        what = f"patterns of {network.outputs:,} bits"
        if verb == "recall" and metadata.memory and metadata.memory.picture:
            what = "{} × {} pictures".format(*metadata.memory.picture)
    elif metadata.label:
        verb, what = "predict", shortened(metadata.label)
    else:
        rows = "pictures" if encoder and encoder.image.size else "rows"
        verb, what = "sort", f"{rows} into {task.title}"
    return f"A chip that {f'learns to {verb}' if learns else f'{verb}s'} {what}"


def check_watch_path(path: PathLike) -> None:
    check_replaceable(path, MARK)


def save_watch(
    path: PathLike, playback: Playback, facts: Mapping[str, str], fault: str | None
) -> None:
    """Write the page of `--watch`, on a run with these `facts` and perhaps a `fault`."""
    page = _render(
        "watch.html.j2",
        title=purpose(playback.network, playback.updated is not None),
        facts=facts,
        fault=fault,
        is_located=playback.mismatch and playback.clips,
        policy=security_policy(),
        player=player(playback, autoplay=not fault) if playback.clips else None,
    )
    write_marked(path, page.encode(errors="replace"), MARK)
