"""Finds the heading by which a facet says what it is."""

from supervisor.files.markdown import Document


def main_heading(document: Document) -> str:
    """The first top-level heading outside code blocks, with its `# `. Empty if there is none."""
    for _, line in document.prose():
        if line.startswith("# "):
            return line
    return ""
