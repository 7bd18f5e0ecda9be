"""What a progress bar shows in a real kernel, and what it leaves in the saved notebook."""

import nbformat
from nbclient import NotebookClient

SLOW_STEP = """
import time
from wordplus.storage import progress
with progress.bar("quick", 2, " steps") as bar:
    bar.update()
with progress.bar("compiling", 2, " steps") as bar:
    while bar.last_print_t == bar.start_t:  # until it is drawn, though nothing has been counted
        time.sleep(0.05)
"""


def test_a_bar_shows_while_nothing_is_counted_and_leaves_nothing(monkeypatch):
    monkeypatch.delenv("WORDPLUS_QUIET", raising=False)
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(SLOW_STEP)])
    shown = []

    class Watcher(NotebookClient):
        def process_message(self, message, *arguments):
            if message["msg_type"] == "display_data":
                shown.append(message["content"]["data"]["text/plain"])
            return super().process_message(message, *arguments)

    Watcher(notebook, timeout=120).execute()
    assert [line.partition(":")[0] for line in shown] == ["compiling"]
    assert [output.get("data") for output in notebook.cells[0].outputs] == [{}]
    assert "widgets" not in notebook.metadata
    nbformat.validate(notebook)
