// A click anywhere on a row follows its link. To stretch the link over the row would keep its text from being selected.
export function makeRowsClickable() {
  addEventListener("click", (event) => {
    const link = event.target.closest("[data-row]")?.querySelector("a[data-step]");
    if (!link || event.target.closest("a, button, summary") || !getSelection().isCollapsed) return;
    if (event.ctrlKey || event.metaKey) open(link.href);
    else link.click();
  });
}
