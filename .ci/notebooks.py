"""Run chapters top to bottom with no screen: notebooks.py [--store] CHAPTER..."""

import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient


def run(path: Path, store: bool, allow_errors: bool = False) -> None:
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(
        notebook,
        timeout=600,
        allow_errors=allow_errors,
        coalesce_streams=True,
        record_timing=False,
        store_widget_state=False,
    )
    # Left to imitate a browser for the sliders, the client now and then misses the kernel's reply.
    client.comm_open_handlers = {"jupyter.widget": lambda _: None}
    client.execute()
    if store:
        for cell in notebook.cells:
            shown = [kind for output in cell.get("outputs", []) for kind in output.get("data", {})]
            if any("widget" in kind for kind in shown):
                cell.outputs = []  # a slider is dead without its kernel
        nbformat.write(notebook, path)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        if name != "--store":
            start = time.perf_counter()
            run(Path(name), store="--store" in sys.argv)
            print(f"{name} ran in {time.perf_counter() - start:.0f} s", flush=True)
